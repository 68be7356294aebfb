import type { Database } from './database.js';

/** What has happened in a project, or in the user's scope, since its last dream. */
export interface ScopeActivity {
  /** Null is the user's scope. */
  project: string | null;
  sessions: number;
  changes: number;
  reads: number;
  /** The time of the last dream, or else of the first session or change. */
  since: string;
}

/** Only for scopes with a new session or a changed note. */
export const activitySinceLastDream = (db: Database, now: string): ScopeActivity[] =>
  db.all(
    `WITH events (scope, at, first, isSession) AS (
       SELECT coalesce(project, ''), receivedAt, createdAt, 1 FROM sessions WHERE learn AND watermark > 0
       UNION ALL
       SELECT coalesce(e.project, ''), c.at, c.at, 0 FROM edits e JOIN changes c ON c.pk = e.change
       WHERE e.memory IS NOT NULL AND c.cause != 'dream'
     ),
     -- A dream from before the clock went back must not hold off the next until that time comes again.
     past (scope, reads, dreamedAt) AS (SELECT scope, reads, iif(dreamedAt > :now, NULL, dreamedAt) FROM scope_activity)
     SELECT nullif(scope, '') AS project, sum(isSession) AS sessions, sum(1 - isSession) AS changes,
       coalesce(reads, 0) AS reads, coalesce(dreamedAt, min(first)) AS since
     FROM events LEFT JOIN past USING (scope)
     WHERE at > coalesce(dreamedAt, '') AND (dreamedAt IS NULL OR at <= :now) GROUP BY scope`,
    { now },
  );

/** Records a dream over this project, and starts its count of reads afresh. */
export function setDreamedAt(db: Database, project: string | null, at: string): void {
  db.run('INSERT OR REPLACE INTO scope_activity (scope, dreamedAt, reads) VALUES (?, ?, 0)', project ?? '', at);
}
