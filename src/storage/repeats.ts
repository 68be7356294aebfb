import type { Database } from './database.js';

export interface Repeat {
  memory: string;
  at: string;
  /** Whether the session had been given the note. Undefined if none of its hooks is on record. */
  wasServed: boolean | undefined;
  /** A hash of the note's words and triggers at that time. */
  wording: string;
}

/** A note counts once for each session. */
export function addRepeat(db: Database, session: string, { memory, at, wasServed, wording }: Repeat): void {
  const served = wasServed === undefined ? null : Number(wasServed);
  db.run(
    'INSERT OR IGNORE INTO repeats SELECT ?, pk, ?, ?, ? FROM sessions WHERE id = ?',
    memory,
    at,
    served,
    wording,
    session,
  );
}

/** Changes with each new repeat. */
export const repeatsVersion = (db: Database): number => db.value('SELECT max(rowid) FROM repeats') ?? 0;

/** For each note: its last repeat in a session that had been given it, and its last in one that had not. */
export const lastRepeats = (db: Database): (Omit<Repeat, 'wasServed'> & { wasServed: 0 | 1 })[] =>
  db.all(
    'SELECT memory, max(at) AS at, wording, wasServed FROM repeats WHERE wasServed IS NOT NULL GROUP BY memory, wasServed',
  );

export type RepeatCounts = Record<'served' | 'unserved' | 'unknown', number>;

const COUNTS =
  'total(wasServed IS 1) AS served, total(wasServed IS 0) AS unserved, total(wasServed IS NULL) AS unknown';

/** A week goes by the date of its Monday. */
export const repeatsByWeek = (db: Database, since: string): (RepeatCounts & { week: string })[] =>
  db.all(`SELECT date(at, '-6 days', 'weekday 1') AS week, ${COUNTS} FROM repeats WHERE at >= ? GROUP BY week`, since);

/** Most repeated first. */
export const repeatsByNote = (db: Database, since: string): (RepeatCounts & { memory: string; last: string })[] =>
  db.all(
    `SELECT memory, max(at) AS last, ${COUNTS} FROM repeats WHERE at >= ? GROUP BY memory ORDER BY count(*) DESC, last DESC`,
    since,
  );
