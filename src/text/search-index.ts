import type { Database } from '../base/database.js';
import { digest } from '../base/ids.js';
import { indexable } from './words.js';

/** The single word that stands for a project, or for the user's scope, in the index's `scope` column. */
export const scopeWord = (project: string | null): string => `s${digest(project ?? '', 16)}0`;

export function addToIndex(db: Database, rowid: number, text: string, scope: string): void {
  db.run('INSERT OR REPLACE INTO search (rowid, words, scope) VALUES (?, ?, ?)', rowid, indexable(text), scope);
}

export function removeFromIndex(db: Database, rowid: number): void {
  db.run('DELETE FROM search WHERE rowid = ?', rowid);
}

/** FTS5 only marks rows as deleted. This rewrites the index without their words, and empties the log. */
export function eraseDeleted(db: Database): void {
  db.run("INSERT INTO search (search) VALUES ('optimize')");
  db.shrinkLog();
}
