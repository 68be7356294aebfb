import type { Database } from './database.js';
import { deleteTeam } from './sync-teams.js';

const TABLES_WITH_PROJECT = ['sessions', 'retired', 'forget_requests', 'sync_teams'];

/** Gives all of a project's rows to another. If both have a team remote, that of `to` stays. Call it in a transaction. */
export function reassignProjectRows(db: Database, from: string, to: string): void {
  for (const table of TABLES_WITH_PROJECT)
    db.run(`UPDATE OR IGNORE ${table} SET project = ? WHERE project = ?`, to, from);
  deleteTeam(db, from);
}
