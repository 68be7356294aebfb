import type { Database } from '../../storage/database.js';
import { type Turn, turnsOfMessages } from '../../storage/search-index/turns.js';
import { unique } from '../../util/collections.js';
import { type Answer, rankAnswers, repliesAfter } from '../lexical/answers.js';
import { readTurns } from '../lexical/candidates.js';
import { collapseCopies } from '../lexical/copies.js';
import type { Corpus } from '../lexical/corpus.js';
import { workSessionTest } from '../lexical/exchanges.js';
import type { Findings } from '../lexical/findings.js';
import type { Nearest } from './protocol.js';
import { LEAST_SIMILARITY, type PassageSimilarity, similaritiesOfMessages } from './similarity.js';

/** How many messages come from words and from vectors, and how many of the nearest bring their replies along. */
export const CANDIDATES = { byWords: 50, byMeaning: 50, withReplies: 10 };

export interface Candidate {
  item: Turn;
  isWork: boolean;
  copies: number;
  /** Its position among the lexical hits, from 0. Infinity if it is not one of them. */
  lexicalRank: number;
}

/** The messages that a fusion ranks. */
export interface Pool {
  /** `findings.candidates` is widened by the pool's own candidates and their neighbours. */
  findings: Findings;
  lexical: Answer[];
  candidates: Candidate[];
  /** By turn, of the candidates and their neighbours. */
  similarities: Map<number, PassageSimilarity>;
}

const byTurn = (turns: Turn[]): Map<number, Turn> => new Map(turns.map((item) => [item.turn, item]));

/** The nearest messages that are similar enough, and are within the dates asked for. Nearest first. */
function nearTurnsOf(corpus: Corpus, { messages }: Nearest, byMessage: Map<number, PassageSimilarity>): Turn[] {
  const similarEnough = messages.filter((message) => (byMessage.get(message)?.similarity ?? 0) >= LEAST_SIMILARITY);
  const turns = turnsOfMessages(corpus.db, similarEnough);
  const found = byTurn(readTurns(corpus, turns));
  return turns.flatMap((turn) => found.get(turn) ?? []);
}

/** By turn. It reads the vectors of only those messages that are not `known`. */
function similaritiesOfTurns(
  db: Database,
  query: Float32Array,
  turns: Turn[],
  known: Map<number, PassageSimilarity>,
): Map<number, PassageSimilarity> {
  const missing = turns.map(({ message }) => message).filter((message) => !known.has(message));
  const byMessage = new Map([...known, ...similaritiesOfMessages(db, query, missing)]);
  const similarities = new Map<number, PassageSimilarity>();
  for (const { turn, message } of turns) {
    const found = byMessage.get(message);
    if (found) similarities.set(turn, found);
  }
  return similarities;
}

/** Joins the best lexical hits, the nearest messages and the replies to those, without copies. */
export function poolOf(findings: Findings, nearest: Nearest, limit: number): Pool {
  const { corpus, query } = findings;
  const { db } = corpus;
  const isWork = workSessionTest(db);

  const lexical = rankAnswers(findings);
  const byMessage = similaritiesOfMessages(db, nearest.query, nearest.messages);
  const near = nearTurnsOf(corpus, nearest, byMessage);
  const withReplies = query.isSentence ? near.slice(0, CANDIDATES.withReplies) : [];
  const replies = withReplies.flatMap((item) => (isWork(item) ? repliesAfter(findings, item) : item.turn + 1));
  const items = byTurn([
    ...lexical.slice(0, Math.max(CANDIDATES.byWords, limit)).map(({ item }) => item),
    ...near,
    ...readTurns(corpus, unique(replies)),
  ]);

  const lexicalRanks = new Map(lexical.map(({ item }, rank) => [item.turn, rank]));
  const listed = [...items.values()].map((item) => ({ item }));
  const candidates = collapseCopies(db, listed, isWork).map(({ item, copies }) => {
    const lexicalRank = lexicalRanks.get(item.turn) ?? Infinity;
    return { item, isWork: isWork(item), lexicalRank, copies: Math.max(copies, lexical[lexicalRank]?.copies ?? 0) };
  });
  const around = readTurns(corpus, unique(candidates.flatMap(({ item: { turn } }) => [turn - 1, turn, turn + 1])));
  return {
    findings: { ...findings, candidates: [...byTurn([...findings.candidates, ...around]).values()] },
    lexical,
    candidates,
    similarities: similaritiesOfTurns(db, nearest.query, around, byMessage),
  };
}
