import type { Scope } from '../notes/layout.js';
import type { Database } from '../storage/database.js';
import { activitySinceLastDream, type ScopeActivity, setDreamedAt } from '../storage/scope-activity.js';
import { DAY, iso } from '../util/time.js';

const LONGEST_WAIT_MS = 7 * DAY;

export function markDreamed(db: Database, scopes: Scope[], at: string): void {
  for (const { project, subagent } of scopes) if (subagent === null) setDreamedAt(db, project, at);
}

const eventCount = ({ sessions, changes, reads }: ScopeActivity): number => sessions + changes + reads;

/** The scopes with enough new sessions, or with anything new and no dream for a week. The busiest come first. */
export function dueScopes(db: Database, minSessions: number, now: number): Scope[] {
  return activitySinceLastDream(db, iso(now))
    .filter(({ sessions, since }) => sessions >= minSessions || since <= iso(now - LONGEST_WAIT_MS))
    .sort((a, b) => eventCount(b) - eventCount(a))
    .map(({ project }) => ({ project, subagent: null }));
}
