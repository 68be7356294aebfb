import type { Database } from '../database.js';

export interface FileEdit {
  op: string;
  path: string;
  after: string | null;
}

/** Newest first. */
export const fileEditsOfNote = (db: Database, id: string): FileEdit[] =>
  db.all('SELECT op, path, after FROM edits WHERE memory = ? ORDER BY pk DESC', id);

/** Newest first. */
export const fileEditsAtPath = (db: Database, path: string): FileEdit[] =>
  db.all('SELECT op, path, after FROM edits WHERE path = ? ORDER BY pk DESC', path);
