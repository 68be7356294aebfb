import type Sqlite from 'better-sqlite3';

// What a backup asks of the journal, through a connection of its own.

export interface JournalPosition {
  /** The pk of the last changeset, or 0. */
  last: number;
  /** A JSON list of the pks of the changesets whose files were not all in place. */
  unwritten: string;
}

export const journalPosition = (sqlite: Sqlite.Database): JournalPosition =>
  sqlite
    .prepare(
      `SELECT (SELECT coalesce(max(pk), 0) FROM changes) AS last,
         (SELECT json_group_array(pk) FROM changes WHERE written = 0) AS unwritten`,
    )
    .get() as JournalPosition;

export interface ChangedFile {
  path: string;
  /** Null if it was removed. */
  content: string | null;
}

export const filesChangedSince = (sqlite: Sqlite.Database, { last }: JournalPosition): ChangedFile[] =>
  sqlite
    .prepare<[number], ChangedFile>(
      'SELECT DISTINCT path, content FROM edits LEFT JOIN files USING (path) WHERE change > ?',
    )
    .all(last);

/** Marks the changesets after the position as written, and those that were unwritten at it as unwritten again. */
export function resetWrittenFlags(sqlite: Sqlite.Database, { last, unwritten }: JournalPosition): void {
  sqlite.prepare('UPDATE changes SET written = 1 WHERE pk > ?').run(last);
  sqlite.prepare('UPDATE changes SET written = 0 WHERE pk IN (SELECT value FROM json_each(?))').run(unwritten);
}
