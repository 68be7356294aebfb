import type { IncomingMessage, Origin, Part, Role } from '../../storage/messages/types.js';
import { compare, groupBy } from '../../util/collections.js';
import { digest } from '../../util/ids.js';
import { asArray, asObject, asText, isObject, type JsonObject } from '../../util/json.js';
import { splitUserText } from '../origin.js';
import { joinToolUse, reportsFailure } from '../tool-use.js';
import type { Sink } from './format.js';

const REFUSAL = "The user doesn't want to proceed";
const REFUSAL_FEEDBACK = 'the user said:\n';
const REFUSAL_FOOTER = /\n\nNote: The user's next message[\s\S]*$/;
const MAIN_ORIGIN_FIRST: Origin[] = ['human', 'assistant', 'tool', 'harness'];

/** The text of a field, or '' if it is no string. `String` would throw on an object such as `{"toString": 1}`. */
export const textOrEmpty = (value: unknown): string => asText(value) ?? '';

const isTextBlock = (block: JsonObject): boolean =>
  typeof block.text === 'string' || /text$/i.test(textOrEmpty(block.type));

/** The text of a string or of a list of blocks, with a placeholder for each attachment. */
export function textOf(content: unknown): string {
  if (typeof content === 'string') return content;
  if (Array.isArray(content)) return content.map(textOf).filter(Boolean).join('\n');
  if (!isObject(content)) return content == null ? '' : String(content);
  if (isTextBlock(content)) return asText(content.text) ?? '';
  const attachment = /image|audio|document|file/.exec(asText(content.type) ?? '');
  return attachment ? `[${attachment[0]}]` : JSON.stringify(content);
}

/** Some formats hold an object as a string of JSON. Anything else stays as it is. */
export function parseIfJsonObject(value: unknown): unknown {
  if (typeof value !== 'string' || !value.startsWith('{')) return value;
  try {
    return JSON.parse(value);
  } catch {
    return value;
  }
}

/** Ids and names are stored unredacted, so only what has their shape is taken. */
const identifier = (value: unknown): string | undefined => asText(value)?.match(/^[\w.:|/-]{1,200}$/)?.[0];

/** A tool call as readable text: its name, then a line for each argument, in an order that a reformatted file keeps. */
export function toolCall(name: unknown, input: unknown, id?: unknown): Part {
  const values = parseIfJsonObject(input);
  const lines = isObject(values)
    ? Object.entries(values)
        .sort(([a], [b]) => compare(a, b))
        .map(([key, value]) => `${key}: ${typeof value === 'string' ? value : JSON.stringify(value)}`)
    : [textOf(values)];
  return {
    origin: 'tool',
    text: [`[call ${asText(name) ?? 'tool'}]`, ...lines].join('\n'),
    tools: { calls: [{ id: identifier(id), name: identifier(name) ?? 'tool' }] },
  };
}

/** The heading of the notes that a hook serves after a tool call. */
export const STEP_HEADING = 'Recalled for this step; it may be out of date.';

/** Some agents append those notes to the tool's result. Left there, a served lesson would look like a new occurrence. */
function withoutRecalled(result: string): string {
  const start = result.lastIndexOf(`\n${STEP_HEADING}\n`);
  const opening = /(?:<hook_context>)?(?:<|&lt;)dreamd-memory(?:>|&gt;)$/.exec(
    result.slice(Math.max(0, start - 40), Math.max(0, start)),
  );
  return opening ? result.slice(0, start - opening[0].length).trimEnd() : result;
}

/** `isError` is the format's own flag, where it has one. */
export function toolResult(content: unknown, call?: unknown, isError?: boolean): Part {
  const text = withoutRecalled(textOf(content));
  return {
    origin: 'tool',
    text,
    tools: { results: [{ call: identifier(call), failed: isError || reportsFailure(text) }] },
  };
}

/** A result that reports a refusal ends with what the person typed as their reason. */
function resultBlock(block: JsonObject): Part[] {
  const isError = block.is_error === true;
  const result = toolResult(block.content, block.tool_use_id, isError);
  const { text } = result;
  const at = isError && text.startsWith(REFUSAL) ? text.indexOf(REFUSAL_FEEDBACK) : -1;
  if (at === -1) return [result];
  const end = at + REFUSAL_FEEDBACK.length;
  return [{ ...result, text: text.slice(0, end) }, ...splitUserText(text.slice(end).replace(REFUSAL_FOOTER, ''))];
}

function textParts(role: Role, text: string): Part[] {
  return role === 'user' ? splitUserText(text) : [{ origin: role === 'system' ? 'harness' : role, text }];
}

/** Reads a string or content blocks, in the shapes of Anthropic's and OpenAI's APIs. Reasoning is not kept. */
export function partsOf(role: Role, content: unknown): Part[] {
  return (Array.isArray(content) ? content : [content]).flatMap((block): Part[] => {
    if (!isObject(block)) return textParts(role, textOf(block));
    const type = asText(block.type) ?? '';
    if (/thinking|reasoning/.test(type)) return [];
    if (type.endsWith('tool_use')) return [toolCall(block.name, block.input, block.id)];
    if (type.endsWith('tool_result')) return resultBlock(block);
    if (isTextBlock(block)) return textParts(role, textOf(block));
    return [{ origin: role === 'user' || role === 'system' ? 'harness' : 'tool', text: textOf(block) }];
  });
}

/**
 * Adds one message for each origin in a record. The most important one gets the record's id, the others
 * `<id>#<origin>`. Returns whether there was any text.
 */
export function addParts(sink: Sink, record: Omit<IncomingMessage, keyof Part>, parts: Part[]): boolean {
  const { role, line, speaker, timestamp, copied = false } = record;
  const byOrigin = groupBy(
    parts.filter((part) => /\S/.test(part.text)),
    (part) => part.origin,
  );
  const main = MAIN_ORIGIN_FIRST.find((origin) => byOrigin.has(origin));
  for (const [origin, group] of byOrigin) {
    const id = origin === main ? record.id : `${record.id}#${origin}`;
    const text = group.map((part) => part.text).join('\n\n');
    const parents = origin === 'human' ? record.parents : undefined;
    sink.add({ id, role, origin, line, speaker, timestamp, copied, parents, text, tools: joinToolUse(group) });
  }
  return main !== undefined;
}

/** The id of a message that has none: the same place and content give the same id. */
export const derivedId = (place: string | number, role: Role, parts: Part[]): string =>
  `${place}-${digest(role + parts.map((part) => part.text).join('\n'), 8)}`;

export const messagesOf = (document: unknown): unknown[] =>
  Array.isArray(document) ? document : asArray(asObject(document).messages);
