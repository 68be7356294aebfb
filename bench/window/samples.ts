import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { type ApiMessage, blocksOf, isToolCall, isToolResult } from '../../src/compaction/conversation.js';
import { claudeCode } from '../../src/ingest/formats/claude-code.js';
import type { Sink } from '../../src/ingest/formats/format.js';
import { asObject, asText } from '../../src/util/json.js';

/** One request that the session made: its first `length` messages, at the time `at`. */
export interface ModelCall {
  length: number;
  at: number;
  /** All that the person had typed by then. */
  typed: string[];
}

export interface Sample {
  name: string;
  messages: ApiMessage[];
  calls: ModelCall[];
}

/** Gives each tool call a result, before any text. A transcript may lack one, or have a skill's text between two. */
function pairUp(messages: ApiMessage[]): void {
  for (const [at, message] of messages.entries()) {
    if (message.role !== 'user') continue;
    const calls = blocksOf(messages[at - 1] ?? {}).filter(isToolCall);
    const results = blocksOf(message).filter(isToolResult);
    message.content = [
      ...calls.map(
        ({ id }) =>
          results.find((result) => result.tool_use_id === id) ?? { type: 'tool_result', tool_use_id: id, content: '' },
      ),
      ...blocksOf(message).filter((block) => !isToolResult(block)),
    ];
  }
}

/** The main thread of a Claude Code transcript as Messages API requests, with the records of one role joined. */
function readSample(path: string): Sample {
  const messages: ApiMessage[] = [];
  const calls: ModelCall[] = [];
  const typed: string[] = [];
  const sink: Sink = {
    facts: {},
    add: ({ origin, text }) => void (origin === 'human' && typed.push(text)),
    skip: () => undefined,
    countUnknown: () => undefined,
  };
  const reader = claudeCode.open(sink);
  for (const line of readFileSync(path, 'utf8').split('\n').filter(Boolean)) {
    const record = asObject(JSON.parse(line));
    const role = record.type;
    if ((role !== 'user' && role !== 'assistant') || record.isSidechain) continue;
    reader.read(record, 0);
    const last = messages.at(-1);
    const blocks = blocksOf(asObject(record.message));
    if (last?.role === role) last.content = [...blocksOf(last), ...blocks];
    else messages.push({ role, content: blocks });
    if (role !== 'user') continue;
    if (last?.role === role) calls.pop();
    calls.push({ length: messages.length, at: Date.parse(asText(record.timestamp) ?? ''), typed: [...typed] });
  }
  pairUp(messages);
  return { name: basename(path, '.jsonl'), messages, calls };
}

export const readSamples = (folder: string): Sample[] =>
  readdirSync(folder)
    .filter((name) => name.endsWith('.jsonl'))
    .sort()
    .map((name) => readSample(join(folder, name)));
