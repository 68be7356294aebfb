import Sqlite from 'better-sqlite3';
import { type ApiMessage, blocksOf, isText, isToolResult, resultText } from '../../src/compaction/conversation.js';
import { groupMessages } from '../../src/compaction/message-groups.js';
import { estimateTokens, usableWindow } from '../../src/compaction/tokens.js';
import type { Home } from '../../src/config/home.js';
import { HOUR } from '../../src/util/time.js';
import { withDaemon } from '../daemon.js';
import type { ModelCall, Sample } from './samples.js';

/** Totals over the calls of a replay. */
export interface Score {
  sent: number;
  cached: number;
  modelCalls: number;
  /** The person's messages so far, summed over the calls, and those that were there word for word. */
  typed: number;
  present: number;
  typedChars: number;
  presentChars: number;
}

export const noScore = (): Score => ({
  sent: 0,
  cached: 0,
  modelCalls: 0,
  typed: 0,
  present: 0,
  typedChars: 0,
  presentChars: 0,
});

export const tokensOf = (messages: ApiMessage[]): number =>
  messages.reduce((sum, message) => sum + estimateTokens(message), 0);

/** Where a person's words can stand: in text under the user role, and in the refusal of a tool call. */
const userText = (messages: ApiMessage[]): string =>
  messages
    .filter(({ role }) => role === 'user')
    .flatMap(blocksOf)
    .map((block) => {
      if (isText(block)) return block.text;
      return isToolResult(block) && block.is_error ? resultText(block) : '';
    })
    .join('\n\n');

/** The cache serves the messages with which a request opens as the last one did, for an hour. */
async function replay(sample: Sample, shorten: (history: ApiMessage[], call: ModelCall) => Promise<ApiMessage[]>) {
  const score = noScore();
  let previous: string[] = [];
  let previousAt = 0;
  for (const call of sample.calls) {
    const messages = await shorten(sample.messages.slice(0, call.length), call);
    const bytes = messages.map((message) => JSON.stringify(message));
    const firstChange = call.at - previousAt > HOUR ? 0 : bytes.findIndex((json, at) => json !== previous[at]);
    score.sent += tokensOf(messages);
    score.cached += tokensOf(firstChange === -1 ? messages : messages.slice(0, firstChange));
    const text = userText(messages);
    const present = call.typed.filter((said) => text.includes(said.trim()));
    score.typed += call.typed.length;
    score.present += present.length;
    score.typedChars += call.typed.join('').length;
    score.presentChars += present.join('').length;
    previous = bytes;
    previousAt = call.at;
  }
  return score;
}

/** The daemon records each call before it makes it. */
function modelCallsIn(home: Home): number {
  const db = new Sqlite(home.database, { readonly: true });
  try {
    return Number(db.prepare('SELECT count(*) FROM model_calls').pluck().get());
  } finally {
    db.close();
  }
}

export function replayWithFit(sample: Sample, window: number): Promise<Score> {
  let now = sample.calls[0]?.at ?? 0;
  return withDaemon(
    () => now,
    async (client, home) => {
      const score = await replay(sample, async (messages, { at }) => {
        now = at;
        return (await client.fit({ id: sample.name, project: 'bench', window, messages })).messages;
      });
      return { ...score, modelCalls: modelCallsIn(home) };
    },
  );
}

/** Drops the oldest whole turns until the rest fits. Of a turn that is too long alone, it keeps the request and the newest tool calls. */
export function replayWithDropping(sample: Sample, window: number): Promise<Score> {
  const fits = (messages: ApiMessage[]): boolean => tokensOf(messages) <= usableWindow(window);
  return replay(sample, async (history) => {
    const groups = groupMessages(history);
    const turn = groups.find(({ opensTurn, start }) => opensTurn && fits(history.slice(start)));
    if (turn) return history.slice(turn.start);
    const { start, end } = groups.findLast(({ opensTurn }) => opensTurn) ?? { start: 0, end: 0 };
    const from = (at: number): ApiMessage[] => [...history.slice(start, end), ...history.slice(at)];
    return from((groups.find((group) => group.start >= end && fits(from(group.start))) ?? groups.at(-1))?.start ?? end);
  });
}
