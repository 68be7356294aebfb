import type { Note } from '../../notes/note.js';
import type { Statement } from '../proposal.js';
import type { FindByMeaning } from './by-meaning.js';
import { claimOfNote, indexOfNotes } from './claim-index.js';
import type { Judge, Pair, Verdict } from './judge.js';
import { verdictByWords } from './word-judge.js';

/** The verdict on each pair. They can be read synchronously, since the judge has already answered. */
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

interface Candidate {
  statement: Statement;
  note: Note;
  pair: Pair;
}

const candidatesOf = (statement: Statement, notes: Note[]): Candidate[] =>
  notes.map((note) => ({ statement, note, pair: pairOf(statement, note) }));

/** The pairs that share words, and whose words leave doubt. */
function doubtfulByWords(rules: Statement[], notes: Note[]): Candidate[] {
  const index = indexOfNotes(notes);
  return rules
    .flatMap((rule) => candidatesOf(rule, index.near(claimOfNote(rule))))
    .filter(({ pair }) => verdictByWords(pair) === 'unsure');
}

/** The pairs that are near in meaning, though by their words both would hold. */
async function nearOnlyInMeaning(rules: Statement[], notes: Note[], byMeaning: FindByMeaning): Promise<Candidate[]> {
  const bodies = rules.map(({ body }) => body);
  const nearest = await byMeaning(bodies, notes);
  return rules
    .flatMap((rule, at) => candidatesOf(rule, nearest[at] ?? []))
    .filter(({ pair }) => verdictByWords(pair) === 'both');
}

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
  const doubtful = doubtfulByWords(rules, served);
  const similar = byMeaning ? await nearOnlyInMeaning(rules, served, byMeaning) : [];
  const pairs = [...doubtful, ...similar].map(({ pair }) => pair);
  if (pairs.length === 0) return BY_WORDS;

  const verdicts = await judge.compare(pairs);
  const judged = new Map<string, Verdict | undefined>();
  for (const [at, pair] of pairs.entries()) {
    const verdict = verdicts[at];
    // Nearness alone is no reason for doubt, so such a pair counts only if the judge finds that the two are related.
    if (at < doubtful.length || verdict === 'same' || verdict === 'replaces') judged.set(keyOf(pair), verdict);
  }
  const related = similar.filter(({ pair }) => judged.has(keyOf(pair)));
  return {
    of: (pair) => judged.get(keyOf(pair)) ?? verdictByWords(pair),
    wasCleared: (pair) => judged.get(keyOf(pair)) === 'both',
    alsoNear: (statement) => related.filter((each) => each.statement === statement).map(({ note }) => note.id),
  };
}
