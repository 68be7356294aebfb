import type { Database } from '../base/database.js';
import { DAY, iso } from '../base/time.js';

/** What hooks have given one live session. */
export interface Served {
  memories: string[];
  started: boolean;
  prompted: boolean;
}

const KEPT_MS = 30 * DAY;

export function servedTo(db: Database, session: string): Served {
  const row = db.get<{ memories: string; started: number; prompted: number }>(
    'SELECT * FROM served WHERE session = ?',
    session,
  );
  return {
    memories: JSON.parse(row?.memories ?? '[]'),
    started: Boolean(row?.started),
    prompted: Boolean(row?.prompted),
  };
}

export function saveServed(db: Database, session: string, { memories, started, prompted }: Served, now: number): void {
  db.transaction(() => {
    db.run('DELETE FROM served WHERE at < ?', iso(now - KEPT_MS));
    db.run(
      'INSERT OR REPLACE INTO served VALUES (?, ?, ?, ?, ?)',
      session,
      JSON.stringify(memories),
      Number(started),
      Number(prompted),
      iso(now),
    );
  });
}
