import type { Note } from '../../notes/note.js';
import type { Statement } from '../proposal.js';
import type { FindByMeaning } from './by-meaning.js';
import { claimOfNote, indexOfNotes } from './claim-index.js';
import type { Judge, Pair, Verdict } from './judge.js';
import { verdictByWords } from './words.js';

/** What has been decided about each pair, with nothing left to wait for. */
export interface Verdicts {
  of(pair: Pair): Verdict;
  /** Whether the words left it open, and a judge found that both hold. */
  wasCleared(pair: Pair): boolean;
  /** The ids of notes that a judge has compared with a statement, though their words may be far apart. */
  alsoNear(statement: Statement): string[];
}

export const BY_WORDS: Verdicts = { of: verdictByWords, wasCleared: () => false, alsoNear: () => [] };

const keyOf = ({ newer, older }: Pair): string => JSON.stringify([newer.body, older.body]);

export const pairOf = (statement: Statement, note: Note): Pair =>
  note.saidAt > statement.at ? { newer: note, older: statement } : { newer: statement, older: note };

/**
 * Asks the judge about the pairs whose words leave doubt, and about those that are near only in meaning. Its verdicts
 * are kept by the two texts, so one on a note that is edited in the meantime does not apply.
 */
export async function compare(
  statements: Statement[],
  notes: () => Note[],
  judge: Judge,
  byMeaning?: FindByMeaning,
): Promise<Verdicts> {
  const rules = statements.filter(({ op, certainty }) => op === 'add' && certainty === 'rule');
  if (rules.length === 0) return BY_WORDS;
  const served = notes().filter((note) => !note.pending && note.author !== 'agent');
  const index = indexOfNotes(served);
  const doubtful = rules
    .flatMap((statement) => index.near(claimOfNote(statement)).map((note) => pairOf(statement, note)))
    .filter((pair) => verdictByWords(pair) === 'unsure');
  const alike =
    (await byMeaning?.(
      rules.map(({ body }) => body),
      served,
    )) ?? [];
  const candidates = rules
    .flatMap((statement, at) => (alike[at] ?? []).map((note) => ({ statement, note, pair: pairOf(statement, note) })))
    .filter(({ pair }) => verdictByWords(pair) === 'both');
  const pairs = [...doubtful, ...candidates.map(({ pair }) => pair)];
  if (pairs.length === 0) return BY_WORDS;
  const verdicts = await judge.compare(pairs);
  // Nearness alone is no reason for doubt, so such a pair counts only if the judge finds that the two are related.
  const counts = (verdict: Verdict | undefined, at: number): boolean =>
    at < doubtful.length || verdict === 'same' || verdict === 'replaces';
  const judged = new Map(pairs.flatMap((pair, at) => (counts(verdicts[at], at) ? [[keyOf(pair), verdicts[at]]] : [])));
  return {
    of: (pair) => judged.get(keyOf(pair)) ?? verdictByWords(pair),
    wasCleared: (pair) => judged.get(keyOf(pair)) === 'both',
    alsoNear: (statement) =>
      candidates.flatMap((each) => (each.statement === statement && judged.has(keyOf(each.pair)) ? each.note.id : [])),
  };
}
