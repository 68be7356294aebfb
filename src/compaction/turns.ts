import { partsOf } from '../ingest/formats/content.js';
import { type ApiMessage, blocksOf, isResult } from './conversation.js';

/** Messages from `start` up to `end` that stay or go together: a tool call and its result, or an answer in pieces. */
export interface Step {
  start: number;
  end: number;
  /** It is a user message that answers no tool call. */
  opensTurn: boolean;
}

export function stepsOf(messages: ApiMessage[]): Step[] {
  // For each message, the last one that must stay with it.
  const reach = messages.map((_, at) => at);
  const calls = new Map<unknown, number>();
  for (const [at, message] of messages.entries()) {
    const continues = message.role === 'assistant' && messages[at - 1]?.role === 'assistant';
    if (at > 0 && (continues || message.role === 'system')) reach[at - 1] = at;
    for (const block of blocksOf(message)) {
      if (String(block.type).endsWith('tool_use')) calls.set(block.id, at);
      const call = block.tool_use_id === undefined ? undefined : calls.get(block.tool_use_id);
      if (call !== undefined) reach[call] = at;
    }
  }
  const steps: Step[] = [];
  let [start, last] = [0, 0];
  for (const [at, reached] of reach.entries()) {
    last = Math.max(last, reached);
    if (last > at) continue;
    steps.push({ start, end: at + 1, opensTurn: messages[start]?.role === 'user' });
    start = at + 1;
  }
  return steps;
}

export const hasPersonsWords = ({ role, content }: ApiMessage): boolean =>
  role === 'user' && partsOf(role, content).some(({ origin, text }) => origin === 'human' && /\S/.test(text));

/**
 * Where the latest request is: the message that opened the current turn, and the last words of the person, who may
 * have spoken beside a tool result or before a harness's message.
 */
export const latestRequests = (messages: ApiMessage[]): number[] =>
  [
    messages.findLastIndex((message) => message.role === 'user' && !blocksOf(message).some(isResult)),
    messages.findLastIndex(hasPersonsWords),
  ].filter((at) => at !== -1);
