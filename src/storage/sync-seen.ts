import type { Database } from './database.js';
import { hasTeam } from './sync-teams.js';

// The table sync_seen.

/** The last version of a file on a team's branch that this machine has processed. */
export interface Seen {
  name: string;
  /** It is this person's note. */
  own: 0 | 1;
  /** Null once it is withdrawn. */
  hash: string | null;
  at: string;
}

/** By name. */
export const seenIn = (db: Database, project: string): Map<string, Seen> =>
  new Map(
    db.all<Seen>('SELECT name, own, hash, at FROM sync_seen WHERE project = ?', project).map((row) => [row.name, row]),
  );

export function saveSeen(db: Database, project: string, rows: Seen[]): void {
  // The team may have been removed while its sync ran.
  if (!hasTeam(db, project)) return;
  for (const row of rows)
    db.run('INSERT OR REPLACE INTO sync_seen VALUES (:project, :name, :own, :hash, :at)', { project, ...row });
}
