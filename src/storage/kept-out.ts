import type { Database } from './database.js';

// The session ids and transcript paths of runs with DREAMD_DISABLE=1.

export function keepOut(db: Database, name: string): void {
  db.run('INSERT OR IGNORE INTO kept_out VALUES (?)', name);
}

export const isAnyKeptOut = (db: Database, names: (string | undefined)[]): boolean =>
  db.value('SELECT 1 FROM kept_out WHERE name IN (SELECT value FROM json_each(?))', JSON.stringify(names)) !==
  undefined;
