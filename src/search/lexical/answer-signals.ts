import { isCall } from '../../ingest/tool-use.js';
import type { FoundMessage } from '../../storage/messages/search-hits.js';
import { isToolTurn } from '../../storage/search-index/keys.js';
import type { Turn } from '../../storage/search-index/turns.js';
import { fold } from '../../text/fold.js';
import { hasTrait } from '../../text/traits.js';
import { sum } from '../../util/numbers.js';
import type { Passage } from '../passage.js';
import { exchangeAt } from './exchanges.js';
import type { Findings } from './findings.js';
import { signalsFor } from './signals.js';

/** A candidate whose text has been read. */
export interface Reading {
  item: Turn;
  message: FoundMessage;
  passage: Passage;
}

const ASKS_WHY = /\b(?:why|reason|cause)\b|为什么|为何|原因|なぜ|どうして/;

/** Returns the function that measures how well a message answers. The weights are in answer-weights.ts. */
export function answerSignalsFor(findings: Findings) {
  const { corpus, query, matches, scores } = findings;
  const signalsOf = signalsFor(findings);
  const total = sum(matches, ({ weight }) => weight) || 1;
  const asksWhy = ASKS_WHY.test(fold(query.text));
  const heldBetween = (first: number, last: number): number =>
    sum(matches, ({ weight, postings }) => (postings.turnAt(postings.indexFrom(first)) <= last ? weight : 0)) / total;

  return ({ item, message, passage }: Reading) => {
    const { turn, byPerson, length, traits } = item;
    const { match, leadUp, sessionBest } = signalsOf(item);
    const isTool = isToolTurn(turn);
    const { first, last } = (isTool ? undefined : exchangeAt(corpus.db, turn)) ?? { first: turn, last: turn };
    const isReply = !isTool && !byPerson;
    return {
      // As in signals.ts.
      match,
      leadUp,
      sessionBest,
      // The share of the query that its passage holds, and that its request and all replies to that hold.
      held: passage.held,
      exchangeHolds: heldBetween(first, last),
      requestMatches: isReply ? scores.of(first) : 0,
      byPerson: Number(byPerson),
      toolCall: Number(isCall(message)),
      toolResult: Number(isTool && !isCall(message)),
      // It is the agent's last word before the person speaks again.
      closes: Number(isReply && turn === last),
      // It says more than "let me look", and is not a whole document.
      length: Math.min(1, Math.log(1 + length) / Math.log(100)),
      overlong: Math.min(1, Math.max(0, Math.log10(length / 100))),
      givesReason: Number(passage.givesReason),
      tellsWhy: Number(asksWhy && passage.givesReason),
      tellsHow: Number(!asksWhy && passage.givesOutcome),
      asks: Number(byPerson && hasTrait(traits, 'endsAsking')),
    };
  };
}

export type AnswerSignals = ReturnType<ReturnType<typeof answerSignalsFor>>;
