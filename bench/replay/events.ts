// The events that an agent's hooks would have sent, worked out from its transcript.
import type { HookEvent } from '../../src/agents/hook-events.js';
import { parseIfJsonObject, textOf } from '../../src/ingest/formats/content.js';
import { splitUserText } from '../../src/ingest/origin.js';
import { asArray, asObject, asText, type JsonObject } from '../../src/util/json.js';

export type Replayed = Pick<HookEvent, 'event' | 'prompt' | 'source' | 'tool'> & {
  cwd?: string | undefined;
  /** A call of a tool that has no hook. It counts as a call, and is not sent. */
  isUnhooked?: boolean;
};

const COMPACTION: Replayed = { event: 'SessionStart', source: 'compact' };
const UNHOOKED: Replayed = { event: 'PostToolUse', isUnhooked: true };
const CLAUDE_CODE_TOOLS = /^(?:Bash|Read|Edit|MultiEdit|Write|NotebookEdit)$/;

/** Only a prompt in which a person typed something counts as one. */
const promptOf = (prompt: string): Replayed[] =>
  splitUserText(prompt).some(({ origin, text }) => origin === 'human' && text.trim())
    ? [{ event: 'UserPromptSubmit', prompt }]
    : [];

function claudeCodeEvents(record: JsonObject, calls: Map<unknown, JsonObject>): Replayed[] {
  if (record.subtype === 'compact_boundary') return [COMPACTION];
  if (record.isSidechain || record.isMeta || record.isCompactSummary) return [];
  const { content } = asObject(record.message);
  const blocks = asArray(content).map(asObject);
  for (const block of blocks) if (block.type === 'tool_use') calls.set(block.id, block);
  if (record.type !== 'user') return [];
  const results = blocks.filter(({ type }) => type === 'tool_result');
  if (results.length === 0) return promptOf(textOf(content));
  return results.map(({ tool_use_id: id, content: output, is_error: failed }) => {
    const call = calls.get(id);
    if (!CLAUDE_CODE_TOOLS.test(String(call?.name))) return UNHOOKED;
    const result = failed ? textOf(output) : { stdout: textOf(output) };
    return {
      event: failed ? 'PostToolUseFailure' : 'PostToolUse',
      tool: { name: String(call?.name), input: asObject(call?.input), result },
    };
  });
}

function codexEvents({ type, payload }: JsonObject, calls: Map<unknown, JsonObject>): Replayed[] {
  const item = asObject(payload);
  if (type === 'compacted') return [COMPACTION];
  if (item.type === 'user_message') return promptOf(textOf(item.message));
  if (item.type === 'function_call' || item.type === 'custom_tool_call') calls.set(item.call_id, item);
  if (item.type !== 'function_call_output' && item.type !== 'custom_tool_call_output') return [];
  let call = calls.get(item.call_id);
  const output = textOf(item.output);
  // A long command is polled, and its hook fires with the poll that sees it end.
  if (call?.name === 'write_stdin')
    call = calls.get(`process ${asObject(parseIfJsonObject(call.arguments)).session_id}`);
  const running = /^Process running with session ID (\d+)/m.exec(output)?.[1];
  if (call && running) calls.set(`process ${running}`, call);
  if (running || (call?.name !== 'exec_command' && call?.name !== 'apply_patch')) return [UNHOOKED];
  const [name, command] =
    call.name === 'apply_patch'
      ? ['apply_patch', call.input]
      : ['Bash', asObject(parseIfJsonObject(call.arguments)).cmd];
  return [
    { event: 'PostToolUse', tool: { name, input: { command }, result: output.replace(/^[\s\S]*?\nOutput:\n/, '') } },
  ];
}

export function eventsOf(transcript: string): { agent: string; events: Replayed[] } {
  const records = transcript.split('\n').map((line) => asObject(parseIfJsonObject(line)));
  const isCodex = records.some(({ type }) => type === 'session_meta');
  const calls = new Map<unknown, JsonObject>();
  const cwdOf = (record: JsonObject): string | undefined => asText(record.cwd ?? asObject(record.payload).cwd);
  // The folders are not on this machine, so only the first can stand for the checkout.
  const cwd = records.map(cwdOf).find(Boolean);
  const events = records.flatMap((record) => (isCodex ? codexEvents : claudeCodeEvents)(record, calls));
  return {
    agent: isCodex ? 'codex' : 'claude-code',
    events: [{ event: 'SessionStart', source: 'startup' }, ...events].map((event) => ({ ...event, cwd })),
  };
}
