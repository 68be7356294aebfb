import type { Database } from './database.js';

// How often memory is read, and by which terms each note was found.

/** `scope` is a project's id, or '' for the user's scope. */
export function addScopeReads(db: Database, scope: string, count: number): void {
  db.run(
    'INSERT INTO scope_activity (scope, reads) VALUES (?, ?) ON CONFLICT DO UPDATE SET reads = reads + excluded.reads',
    scope,
    count,
  );
}

export function addDayReads(db: Database, day: string, count: number): void {
  db.run(
    'INSERT INTO recall_days VALUES (?, ?) ON CONFLICT DO UPDATE SET recalls = recalls + excluded.recalls',
    day,
    count,
  );
}

export const readsOfDay = (db: Database, day: string): number =>
  db.value('SELECT recalls FROM recall_days WHERE day = ?', day) ?? 0;

/** Only the latest `kept` stay for each note. */
export function addRecall(db: Database, memory: string, terms: string, kept: number): void {
  db.run('INSERT OR REPLACE INTO recalls VALUES (?, ?)', memory, terms);
  db.run(
    'DELETE FROM recalls WHERE rowid IN (SELECT rowid FROM recalls WHERE memory = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)',
    memory,
    kept,
  );
}

export const recallsOf = (db: Database, memory: string): string[] =>
  db.all<{ terms: string }>('SELECT terms FROM recalls WHERE memory = ?', memory).map(({ terms }) => terms);

export function deleteRecallsOf(db: Database, memory: string): void {
  db.run('DELETE FROM recalls WHERE memory = ?', memory);
}
