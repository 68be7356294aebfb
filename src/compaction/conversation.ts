import { DreamdError } from '../util/errors.js';
import { isObject, type JsonObject } from '../util/json.js';

export type Block = JsonObject;

/** A message of the Messages API. Fields and blocks that dreamd does not know pass through untouched. */
export interface ApiMessage {
  role: 'user' | 'assistant' | 'system';
  content: string | Block[];
}

export function blocksOf({ content }: ApiMessage | Block): Block[] {
  if (typeof content === 'string') return [{ type: 'text', text: content }];
  return Array.isArray(content) ? content : [];
}

export const isText = (block: unknown): block is Block & { text: string } =>
  isObject(block) && block.type === 'text' && typeof block.text === 'string';
export const isToolCall = (block: Block): block is Block & { id: string } => block.type === 'tool_use';
export const isToolResult = (block: Block): block is Block & { tool_use_id: string } => block.type === 'tool_result';
export const isThinking = (block: Block | undefined): boolean =>
  block?.type === 'thinking' || block?.type === 'redacted_thinking';
export const hasThinking = ({ content }: ApiMessage): boolean =>
  typeof content !== 'string' && content.some(isThinking);

/** The text of a tool result, without its images and documents. */
export const resultText = (result: Block): string =>
  typeof result.content === 'string'
    ? result.content
    : blocksOf(result)
        .filter(isText)
        .map((block) => block.text)
        .join('\n');

const invalid = (path: string, fault: string): DreamdError =>
  new DreamdError('invalid_request', `${path}: ${fault}.`, 'Send the `messages` that you would send to the model.');

function faultOfBlock(block: unknown, role: unknown): string | undefined {
  if (!isObject(block) || typeof block.type !== 'string') return 'must be an object with a `type`';
  if (block.type === 'text' && !isText(block)) return 'a text block needs `text`';
  if (isToolCall(block) && (role !== 'assistant' || !block.id || typeof block.id !== 'string'))
    return 'a tool_use needs an `id`, and belongs in an assistant message';
  if (!isToolResult(block)) return undefined;
  if (role !== 'user' || typeof block.tool_use_id !== 'string')
    return 'a tool_result needs a `tool_use_id`, and belongs in a user message';
  const { content = '' } = block;
  const isList = Array.isArray(content) && content.every(isObject);
  return isList || content === null || typeof content === 'string'
    ? undefined
    : 'the content of a tool_result must be a string or a list of blocks';
}

function checkMessage(message: unknown, index: number): asserts message is ApiMessage {
  if (!isObject(message)) throw invalid(`messages[${index}]`, 'must be an object');
  const { role, content } = message;
  if (role !== 'user' && role !== 'assistant' && role !== 'system')
    throw invalid(`messages[${index}].role`, 'must be "user", "assistant" or "system"');
  if (typeof content === 'string') return;
  if (!Array.isArray(content)) throw invalid(`messages[${index}].content`, 'must be a string or a list of blocks');
  for (let at = 0; at < content.length; at++) {
    const fault = faultOfBlock(content[at], role);
    if (fault) throw invalid(`messages[${index}].content[${at}]`, fault);
  }
}

/**
 * Refuses what no layer could make into a valid request. Like the API, it reads neighbours of one role as one message.
 * A schema would copy every block and reorder its keys, so the check is by hand.
 */
export function checkConversation(messages: unknown[]): asserts messages is ApiMessage[] {
  const unanswered = new Map<string, number>();
  const assertAllAnswered = (): void => {
    for (const [id, index] of unanswered)
      throw invalid(`messages[${index}]`, `tool_use "${id}" has no tool_result in the next message`);
  };
  let lastRole = '';
  for (const [index, message] of messages.entries()) {
    checkMessage(message, index);
    if (message.role === 'assistant' && lastRole !== 'assistant') assertAllAnswered();
    lastRole = message.role;
    if (typeof message.content === 'string') continue;
    for (const block of message.content) {
      if (isToolCall(block)) unanswered.set(block.id, index);
      else if (isToolResult(block) && !unanswered.delete(block.tool_use_id))
        throw invalid(`messages[${index}]`, `tool_result "${block.tool_use_id}" answers no tool_use just before it`);
    }
  }
  assertAllAnswered();
}
