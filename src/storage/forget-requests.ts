import type { Database } from './database.js';

// "Forget ..." as typed in a session. It must also hold for older sessions that are imported later.

export interface PastRequest {
  about: string;
  at: string;
}

export function addForgetRequest(
  db: Database,
  request: PastRequest & { session: number; project: string | null },
): void {
  db.run('INSERT INTO forget_requests VALUES (:session, :project, :about, :at)', { ...request });
}

/** Those of this project and of the user's scope. */
export const forgetRequests = (db: Database, project: string | null): PastRequest[] =>
  db.all('SELECT about, at FROM forget_requests WHERE project IS ? OR project IS NULL', project);
