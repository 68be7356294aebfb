import { partsOf } from '../ingest/formats/content.js';
import type { TrackedMessage } from './align.js';
import { type ApiMessage, blocksOf, isToolResult } from './conversation.js';

/** Messages that must stay or go together: a tool call and its result, or an answer in several pieces. */
export interface MessageGroup {
  start: number;
  /** Exclusive. */
  end: number;
  /** It begins with a user message that answers no tool call. */
  opensTurn: boolean;
}

export function groupMessages(messages: ApiMessage[]): MessageGroup[] {
  // For each message, the index of the last one that must stay with it.
  const lastPartner = messages.map((_, at) => at);
  const calls = new Map<unknown, number>();
  for (const [at, message] of messages.entries()) {
    const continues = message.role === 'assistant' && messages[at - 1]?.role === 'assistant';
    if (at > 0 && (continues || message.role === 'system')) lastPartner[at - 1] = at;
    for (const block of blocksOf(message)) {
      if (String(block.type).endsWith('tool_use')) calls.set(block.id, at);
      const call = block.tool_use_id === undefined ? undefined : calls.get(block.tool_use_id);
      if (call !== undefined) lastPartner[call] = at;
    }
  }
  const groups: MessageGroup[] = [];
  let start = 0;
  let last = 0;
  for (const [at, partner] of lastPartner.entries()) {
    last = Math.max(last, partner);
    if (last > at) continue;
    groups.push({ start, end: at + 1, opensTurn: messages[start]?.role === 'user' });
    start = at + 1;
  }
  return groups;
}

/** These entry ids, and those of the messages that are in a group with one of them. */
export function idsWithTheirGroups(messages: TrackedMessage[], ids: Set<number>): number[] {
  if (ids.size === 0) return [];
  return groupMessages(messages.map(({ message }) => message))
    .map(({ start, end }) => messages.slice(start, end).map(({ id }) => id))
    .filter((group) => group.some((id) => ids.has(id)))
    .flat();
}

export const hasUserText = ({ role, content }: ApiMessage): boolean =>
  role === 'user' && partsOf(role, content).some(({ origin, text }) => origin === 'human' && /\S/.test(text));

/**
 * The indexes of the latest request: the message that opened the current turn, and the last one with text that the
 * person typed. They differ if the person typed beside a tool result, or before a message from the harness.
 */
export const latestRequests = (messages: ApiMessage[]): number[] =>
  [
    messages.findLastIndex((message) => message.role === 'user' && !blocksOf(message).some(isToolResult)),
    messages.findLastIndex(hasUserText),
  ].filter((at) => at !== -1);
