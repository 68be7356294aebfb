import type { Database } from './database.js';

/** Deletes the search terms by which a note was found. */
export function deleteRecallsOf(db: Database, memory: string): void {
  db.run('DELETE FROM recalls WHERE memory = ?', memory);
}
