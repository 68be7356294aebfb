import { indexedTerms } from '../../text/search-terms.js';
import { traitsOf } from '../../text/traits.js';
import { groupBy } from '../../util/collections.js';
import { digest } from '../../util/ids.js';
import type { Database } from '../database.js';
import { firstTurn, keyOf, lastTurn } from './keys.js';

export interface Indexable {
  pk: number;
  session: number;
  project: string | null;
  origin: string;
  speaker: string | null;
  timestamp: string;
  text: string;
}

/** Stands for a project, or for the user's scope, in the index. */
export const scopeTag = (project: string | null): string => digest(project ?? '', 8);

/** The first and last index entry of a term: in one scope, or in all. */
export const entryRangeOf = (term: string, scope: string | undefined): [string, string] =>
  scope === undefined ? [`${term}|`, `${term}|~`] : [`${term}|${scope}`, `${term}|${scope}`];

/** The turn after the last one of its kind in the session. */
function nextTurn(db: Database, session: number, isTool: boolean): number {
  const first = firstTurn(session, isTool);
  const last = db.value<number>(
    'SELECT turn FROM turns WHERE turn BETWEEN ? AND ? ORDER BY turn DESC LIMIT 1',
    first,
    lastTurn(session, isTool),
  );
  return last === undefined ? first : last + 1;
}

const SECTION_CHARS = 256 * 1024;

/** A section ends after its last space, or else after its last line break. */
const sectionLength = (text: string): number => text.lastIndexOf(' ') + 1 || text.lastIndexOf('\n') + 1 || text.length;

/** The entries of a long text take many times its size, so they are made in sections and kept outside the heap. */
function entriesFor(text: string, suffix: string): { entries: string | Buffer; length: number } {
  if (text.length <= SECTION_CHARS) {
    const { terms, length } = indexedTerms(text);
    return { entries: terms.length > 0 ? `${terms.join(`${suffix} `)}${suffix} ` : '', length };
  }
  const sections: Buffer[] = [];
  let length = 0;
  for (let start = 0; start < text.length; ) {
    const end = start + sectionLength(text.slice(start, start + SECTION_CHARS));
    const section = entriesFor(text.slice(start, end), suffix);
    sections.push(Buffer.from(section.entries));
    length += section.length;
    start = end;
  }
  return { entries: Buffer.concat(sections), length };
}

/** Indexes messages of one project as the turns from `first` on. */
export function addTurns(db: Database, messages: Indexable[], first: number): void {
  const scope = scopeTag(messages[0]?.project ?? null);
  const suffix = `|${scope}`;
  const turns = messages.map((message, nth) => {
    const speaker = message.speaker ?? '';
    const { entries, length } = entriesFor(speaker ? `${speaker}: ${message.text}` : message.text, suffix);
    return { message, speaker, turn: first + nth, entries, length };
  });
  for (const { message, speaker, turn, length } of turns)
    db.run(
      'INSERT INTO turns (turn, message, scope, saidAt, speaker, byPerson, length, traits) VALUES (?, ?, ?, ?, ?, ?, ?, ?)',
      turn,
      message.pk,
      scope,
      Date.parse(message.timestamp),
      speaker,
      Number(message.origin === 'human'),
      length,
      traitsOf(message.text),
    );
  for (const [speaker, own] of groupBy(turns, (turn) => turn.speaker))
    db.run(
      `INSERT INTO speakers (scope, speaker, turns, length) VALUES (?, ?, ?, ?)
       ON CONFLICT DO UPDATE SET turns = turns + excluded.turns, length = length + excluded.length`,
      scope,
      speaker,
      own.length,
      own.reduce((total, { length }) => total + length, 0),
    );
  for (const { turn, entries, length } of turns)
    db.run('INSERT OR REPLACE INTO search (rowid, entries) VALUES (?, CAST(? AS TEXT))', keyOf(turn, length), entries);
}

/** Indexes new messages of one session. They go in by rising key, since FTS5 writes a segment each time the key falls. */
export function addToIndex(db: Database, messages: Indexable[]): void {
  for (const isTool of [false, true]) {
    const ofKind = messages.filter(({ origin }) => origin !== 'harness' && (origin === 'tool') === isTool);
    if (ofKind[0]) addTurns(db, ofKind, nextTurn(db, ofKind[0].session, isTool));
  }
}

/** Removes the turns from `first` to `last`. */
export function removeFromIndex(db: Database, first: number, last: number): void {
  // Numbers are bound as reals, by which FTS5 does not seek.
  db.run(
    'DELETE FROM search WHERE rowid >= CAST(? AS INTEGER) AND rowid < CAST(? AS INTEGER)',
    keyOf(first, 0),
    keyOf(last + 1, 0),
  );
  db.run(
    `UPDATE speakers SET turns = speakers.turns - gone.turns, length = speakers.length - gone.length
     FROM (SELECT scope, speaker, count(*) AS turns, sum(length) AS length FROM turns WHERE turn BETWEEN ? AND ? GROUP BY 1, 2) gone
     WHERE speakers.scope = gone.scope AND speakers.speaker = gone.speaker`,
    first,
    last,
  );
  db.run('DELETE FROM turns WHERE turn BETWEEN ? AND ?', first, last);
  db.run('DELETE FROM speakers WHERE turns <= 0');
}

/** Replaces the entries of a message whose text has changed, if it is in the index. */
export function reindexMessage(db: Database, message: Indexable): void {
  const turn = db.value<number>(
    'SELECT turn FROM turns WHERE turn BETWEEN ? AND ? AND message = ?',
    firstTurn(message.session, false),
    lastTurn(message.session, true),
    message.pk,
  );
  if (turn === undefined) return;
  removeFromIndex(db, turn, turn);
  addTurns(db, [message], turn);
}

/** FTS5 only marks rows as deleted. This rewrites the index without their words, and empties the log. */
export function eraseDeleted(db: Database): void {
  db.run("INSERT INTO search (search) VALUES ('optimize')");
  db.shrinkLog();
}
