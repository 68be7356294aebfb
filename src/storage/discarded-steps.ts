import type { Database } from './database.js';

// The steps of dreams that a person has discarded, by hashed key.

/** For each key, when its step was discarded. */
export const discardedSteps = (db: Database): Map<string, string> =>
  new Map(db.all<{ key: string; at: string }>('SELECT key, at FROM discarded_steps').map(({ key, at }) => [key, at]));

export function addDiscardedSteps(db: Database, keys: string[], at: string): void {
  for (const key of keys) db.run('INSERT OR REPLACE INTO discarded_steps VALUES (?, ?)', key, at);
}

export function deleteDiscardedSteps(db: Database, keys: string[]): void {
  for (const key of keys) db.run('DELETE FROM discarded_steps WHERE key = ?', key);
}
