import { type Turn, turnsOfMessages } from '../../storage/search-index/turns.js';
import { unique } from '../../util/collections.js';
import { type Answer, rankAnswers, repliesAfter } from '../lexical/answers.js';
import { readTurns } from '../lexical/candidates.js';
import { collapseCopies } from '../lexical/copies.js';
import { workSessionTest } from '../lexical/exchanges.js';
import type { Findings } from '../lexical/findings.js';
import { LEAST_SIMILARITY, type Likeness, likenessOfMessages } from './likeness.js';
import type { Nearest } from './protocol.js';

/** How many messages come from words and from vectors, and how many of the nearest bring their replies along. */
export const CANDIDATES = { byWords: 50, byMeaning: 50, withReplies: 10 };

export interface Candidate {
  item: Turn;
  isWork: boolean;
  copies: number;
  /** Its place in the lexical answer, from 0. Infinity if it has none. */
  place: number;
}

/** The messages that a fusion ranks. */
export interface Pool {
  /** Its candidates are the lexical ones, those below, and their neighbours. */
  findings: Findings;
  lexical: Answer[];
  candidates: Candidate[];
  /** By turn, of the candidates and their neighbours. */
  likeness: Map<number, Likeness>;
}

const byTurn = (turns: Turn[]): Map<number, Turn> => new Map(turns.map((item) => [item.turn, item]));

export function poolOf(findings: Findings, nearest: Nearest, limit: number): Pool {
  const { corpus, query } = findings;
  const { db } = corpus;
  const isWork = workSessionTest(db);
  const lexical = rankAnswers(findings);
  const own = likenessOfMessages(db, nearest.query, nearest.messages);
  const nearTurns = turnsOfMessages(
    db,
    nearest.messages.filter((message) => (own.get(message)?.similarity ?? 0) >= LEAST_SIMILARITY),
  );
  const read = byTurn(readTurns(corpus, nearTurns));
  const near = nearTurns.flatMap((turn) => read.get(turn) ?? []);
  const leads = query.isSentence ? near.slice(0, CANDIDATES.withReplies) : [];
  const following = leads.flatMap((item) => (isWork(item) ? repliesAfter(findings, item) : item.turn + 1));
  const items = byTurn([
    ...lexical.slice(0, Math.max(CANDIDATES.byWords, limit)).map(({ item }) => item),
    ...near,
    ...readTurns(corpus, unique(following)),
  ]);

  const places = new Map(lexical.map(({ item }, place) => [item.turn, place]));
  const listed = [...items.values()].map((item) => ({ item }));
  const candidates = collapseCopies(db, listed, isWork).map(({ item, copies }) => {
    const place = places.get(item.turn) ?? Infinity;
    return { item, isWork: isWork(item), place, copies: Math.max(copies, lexical[place]?.copies ?? 0) };
  });
  const around = readTurns(corpus, unique(candidates.flatMap(({ item: { turn } }) => [turn - 1, turn, turn + 1])));
  const others = around.flatMap(({ message }) => (own.has(message) ? [] : message));
  const byMessage = new Map([...own, ...likenessOfMessages(db, nearest.query, others)]);
  const likeness = new Map<number, Likeness>();
  for (const { turn, message } of around) {
    const found = byMessage.get(message);
    if (found) likeness.set(turn, found);
  }
  const widened = { ...findings, candidates: [...byTurn([...findings.candidates, ...around]).values()] };
  return { findings: widened, lexical, candidates, likeness };
}
