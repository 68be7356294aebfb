import type { Scope } from '../notes/layout.js';
import type { Database } from '../storage/database.js';
import { DAY, iso } from '../util/time.js';

const LONGEST_WAIT_MS = 7 * DAY;

interface Activity {
  scope: string;
  sessions: number;
  changes: number;
  reads: number;
  /** The last dream, or else the first sign of life. */
  since: string;
}

export function markDreamed(db: Database, scopes: Scope[], at: string): void {
  for (const { project } of scopes.filter((scope) => scope.subagent === null)) {
    db.run('INSERT OR REPLACE INTO scope_activity (scope, dreamedAt, reads) VALUES (?, ?, 0)', project ?? '', at);
  }
}

/** The scopes with enough new sessions, or with anything new and no dream for a week. The busiest come first. */
export function dueScopes(db: Database, minSessions: number, now: number): Scope[] {
  const activity = db.all<Activity>(
    `WITH news (scope, at, first, isSession) AS (
       SELECT coalesce(project, ''), receivedAt, createdAt, 1 FROM sessions WHERE learn AND watermark > 0
       UNION ALL
       SELECT coalesce(e.project, ''), c.at, c.at, 0 FROM edits e JOIN changes c ON c.pk = e.change
       WHERE e.memory IS NOT NULL AND c.cause != 'dream'
     ),
     -- A dream from before the clock went back must not hold off the next until that time comes again.
     past (scope, reads, dreamedAt) AS (SELECT scope, reads, iif(dreamedAt > :now, NULL, dreamedAt) FROM scope_activity)
     SELECT scope, sum(isSession) AS sessions, sum(1 - isSession) AS changes, coalesce(reads, 0) AS reads,
       coalesce(dreamedAt, min(first)) AS since
     FROM news LEFT JOIN past USING (scope)
     WHERE at > coalesce(dreamedAt, '') AND (dreamedAt IS NULL OR at <= :now) GROUP BY scope`,
    { now: iso(now) },
  );
  const busyness = ({ sessions, changes, reads }: Activity): number => sessions + changes + reads;
  return activity
    .filter(({ sessions, since }) => sessions >= minSessions || since <= iso(now - LONGEST_WAIT_MS))
    .sort((a, b) => busyness(b) - busyness(a))
    .map(({ scope }) => ({ project: scope || null, subagent: null }));
}
