import type { Role } from '../../storage/messages/types.js';
import { asArray, asObject, asText, isObject, type JsonObject } from '../../util/json.js';
import { readTime } from '../../util/time.js';
import { addParts, derivedId, messagesOf, partsOf, textOrEmpty, toolCall, toolResult } from './content.js';
import { readSessionFields } from './dreamd.js';
import type { DocumentFormat, Sink } from './format.js';

// Anthropic's and OpenAI's message arrays differ only in their blocks and tool calls, so one reader serves both.
const ROLE_OF = new Map<unknown, Role>([
  ['user', 'user'],
  ['assistant', 'assistant'],
  ['tool', 'tool'],
  ['function', 'tool'],
  ['system', 'system'],
  ['developer', 'system'],
]);

function readMessage(message: JsonObject, line: number, sink: Sink): void {
  const role = ROLE_OF.get(message.role);
  if (!role) {
    sink.skip(line, 'a message whose role is missing or unknown');
    return;
  }
  const calls = [...asArray(message.tool_calls).map(asObject), { function: message.function_call }].flatMap(
    ({ id, function: called }: JsonObject) => (isObject(called) ? toolCall(called.name, called.arguments, id) : []),
  );
  const said = partsOf(role, message.content);
  const parts = [
    ...(role === 'tool' ? said.map(({ text }) => toolResult(text, message.tool_call_id)) : said),
    ...calls,
  ];
  const id = asText(message.id) ?? derivedId(line, role, parts);
  addParts(sink, { id, role, line, timestamp: readTime(message.timestamp) }, parts);
}

function read(document: unknown, sink: Sink, before: number): void {
  readSessionFields(document, sink);
  const system = before === 0 ? partsOf('system', asObject(document).system) : [];
  addParts(sink, { id: derivedId(0, 'system', system), role: 'system', line: 0 }, system);
  for (const [index, message] of messagesOf(document).entries())
    readMessage(asObject(message), before + index + 1, sink);
}

export const isChatMessage = (value: unknown): value is JsonObject =>
  isObject(value) && ROLE_OF.has(value.role) && ('content' in value || 'tool_calls' in value);

const hasAnthropicBlock = (message: unknown): boolean =>
  asArray(asObject(message).content).some((block) =>
    /^(tool_use|tool_result|thinking|image)$/.test(textOrEmpty(asObject(block).type)),
  );

export const anthropic: DocumentFormat = {
  name: 'anthropic',
  recognises: (document) =>
    messagesOf(document).some(isChatMessage) &&
    ('system' in asObject(document) || messagesOf(document).some(hasAnthropicBlock)),
  read,
};

export const openai: DocumentFormat = {
  name: 'openai',
  recognises: (document) => messagesOf(document).some(isChatMessage),
  read,
};
