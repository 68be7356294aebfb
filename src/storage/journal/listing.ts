import type { Database } from '../database.js';
import type { Change } from './changes.js';
import type { JournalEdit } from './edits.js';

// The queries behind the history that a person reads. `change` is a changeset's pk, and `memory` a note's id.

/** One page of changesets, newest first. With `memory`, only those that touched that note. */
export const changesBefore = (db: Database, memory: string | undefined, pk: number, limit: number): Change[] =>
  db.all(
    `SELECT * FROM changes WHERE pk < :pk
     AND (:memory IS NULL OR pk IN (SELECT change FROM edits WHERE memory = :memory)) ORDER BY pk DESC LIMIT :limit`,
    { pk, limit, memory: memory ?? null },
  );

/** Which edits of a changeset to read. By default, those of all notes and pages. */
export interface Excerpt {
  /** At most this many notes. */
  maxEdits?: number | undefined;
  /** How many notes to skip. */
  skipEdits?: number | undefined;
  maxPages?: number | undefined;
  /** The note that counts as the first, so that `maxEdits` leaves it out last. */
  memory?: string | undefined;
}

const NO_LIMIT = -1;

/** An import is one changeset of many thousand files, so only the wanted ones are read. */
export function editsInExcerpt(db: Database, change: number, excerpt: Excerpt): JournalEdit[] {
  const { maxEdits = NO_LIMIT, skipEdits = 0, maxPages = NO_LIMIT, memory: first = null } = excerpt;
  return db.all(
    `SELECT * FROM edits WHERE change = :change AND (
       memory IN (SELECT memory FROM edits WHERE change = :change AND memory IS NOT NULL GROUP BY memory
         ORDER BY memory IS NOT :first, min(pk) LIMIT :maxEdits OFFSET :skipEdits)
       OR pk IN (SELECT pk FROM edits WHERE change = :change AND memory IS NULL AND path GLOB '*/wiki/*.md'
         ORDER BY pk LIMIT :maxPages)) ORDER BY pk`,
    { change, first, maxEdits, skipEdits, maxPages },
  );
}

export const countNotesInChange = (db: Database, change: number): number =>
  db.value('SELECT count(DISTINCT memory) FROM edits WHERE change = ?', change) ?? 0;

/** The last text that the note's file had, up to and including this changeset. */
export const noteContentAsOf = (db: Database, memory: string, change: number): string | undefined =>
  db.value(
    'SELECT after FROM edits WHERE memory = ? AND change <= ? AND after IS NOT NULL ORDER BY pk DESC LIMIT 1',
    memory,
    change,
  );
