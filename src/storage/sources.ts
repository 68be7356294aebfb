import type { Database } from './database.js';

/** How far a transcript file on this machine has been read. */
export interface Source {
  path: string;
  /** The file's size and time when it was read. */
  stamp: string;
  format: string | null;
  session: string | null;
  offset: number;
  /** A hash of the bytes at the start and before `offset`, to notice a file that was rewritten. */
  anchor: string;
  error: string | null;
}

export const sourceOf = (db: Database, path: string): Source | undefined =>
  db.get('SELECT * FROM sources WHERE path = ?', path);

export function saveSource(db: Database, source: Source): void {
  db.run('INSERT OR REPLACE INTO sources VALUES (:path, :stamp, :format, :session, :offset, :anchor, :error)', {
    ...source,
  });
}
