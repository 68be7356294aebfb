import type { Database } from '../base/database.js';
import { digest } from '../base/ids.js';
import { isFunctionTerm, searchTerms } from './search-terms.js';
import { traitsOf } from './traits.js';
import { firstTurn, keyOf, lastTurn } from './turn-key.js';

export interface Indexable {
  pk: number;
  session: number;
  project: string | null;
  origin: string;
  speaker: string | null;
  timestamp: string;
  text: string;
}

/** BM25 gains next to nothing from more, and a log can repeat a word thousands of times. */
const MAX_REPEATS = 8;

/** Stands for a project, or for the user's scope, in the index. */
export const scopeMark = (project: string | null): string => digest(project ?? '', 8);

/** The first and last index entry of a term: in one scope, or in all. */
export const entriesOf = (term: string, scope: string | undefined): [string, string] =>
  scope === undefined ? [`${term}|`, `${term}|~`] : [`${term}|${scope}`, `${term}|${scope}`];

/** Function words go last and once, so that they do not come between the words that they join. */
function indexedTerms(text: string): { terms: string[]; length: number } {
  const counts = new Map<string, number>();
  const functionTerms = new Set<string>();
  const terms: string[] = [];
  let length = 0;
  for (const term of searchTerms(text)) {
    if (isFunctionTerm(term)) {
      functionTerms.add(term);
      continue;
    }
    const count = (counts.get(term) ?? 0) + 1;
    counts.set(term, count);
    if (count <= MAX_REPEATS) terms.push(term);
    length++;
  }
  return { terms: terms.concat([...functionTerms]), length };
}

/** The turn after the last one of its kind in the session. */
function nextTurn(db: Database, { session, origin }: Indexable): number {
  const isTool = origin === 'tool';
  const first = firstTurn(session, isTool);
  const last = db.value<number>(
    'SELECT turn FROM turns WHERE turn BETWEEN ? AND ? ORDER BY turn DESC LIMIT 1',
    ...[first, lastTurn(session, isTool)],
  );
  return last === undefined ? first : last + 1;
}

export function addToIndex(db: Database, message: Indexable, turn = nextTurn(db, message)): void {
  const { pk, speaker, text } = message;
  const scope = scopeMark(message.project);
  const { terms, length } = indexedTerms(speaker ? `${speaker}: ${text}` : text);
  const entries = terms.map((term) => entriesOf(term, scope)[0]).join(' ');
  db.run('INSERT OR REPLACE INTO search (rowid, entries) VALUES (?, ?)', keyOf(turn, length), entries);
  db.run(
    'INSERT INTO turns (turn, message, scope, saidAt, speaker, byPerson, length, traits) VALUES (?, ?, ?, ?, ?, ?, ?, ?)',
    ...[turn, pk, scope, Date.parse(message.timestamp), speaker ?? '', Number(message.origin === 'human'), length],
    traitsOf(text),
  );
  db.run(
    `INSERT INTO speakers (scope, speaker, turns, length) VALUES (?, ?, 1, ?)
     ON CONFLICT DO UPDATE SET turns = turns + 1, length = length + excluded.length`,
    ...[scope, speaker ?? '', length],
  );
}

/** Removes the turns from `first` to `last`. */
export function removeFromIndex(db: Database, first: number, last: number): void {
  // Numbers are bound as reals, by which FTS5 does not seek.
  db.run(
    'DELETE FROM search WHERE rowid >= CAST(? AS INTEGER) AND rowid < CAST(? AS INTEGER)',
    ...[keyOf(first, 0), keyOf(last + 1, 0)],
  );
  db.run(
    `UPDATE speakers SET turns = speakers.turns - gone.turns, length = speakers.length - gone.length
     FROM (SELECT scope, speaker, count(*) AS turns, sum(length) AS length FROM turns WHERE turn BETWEEN ? AND ? GROUP BY 1, 2) gone
     WHERE speakers.scope = gone.scope AND speakers.speaker = gone.speaker`,
    ...[first, last],
  );
  db.run('DELETE FROM turns WHERE turn BETWEEN ? AND ?', first, last);
  db.run('DELETE FROM speakers WHERE turns <= 0');
}

/** FTS5 only marks rows as deleted. This rewrites the index without their words, and empties the log. */
export function eraseDeleted(db: Database): void {
  db.run("INSERT INTO search (search) VALUES ('optimize')");
  db.shrinkLog();
}
