import type { Database } from './database.js';

/** Figures of which at least one changes when a session, its extraction or a dream makes progress. */
export function progressCounters(db: Database): (string | number | null)[] {
  const row = db.get<Record<string, string | number | null>>(
    `SELECT (SELECT max(pk) FROM messages), (SELECT max(pk) FROM receipts), (SELECT count(*) FROM sessions),
       (SELECT count(*) || '.' || total(leased + attempts) FROM jobs), (SELECT max(pk) FROM dreams),
       (SELECT count(*) FROM dreams WHERE status IN ('pending', 'running'))`,
  );
  return Object.values(row ?? {});
}
