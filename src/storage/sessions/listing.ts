import type { Database } from '../database.js';
import { MAX_ATTEMPTS } from '../jobs/jobs.js';
import type { Session } from './sessions.js';

// The queries behind the lists and counts of sessions that a person sees.

/** One page of sessions, newest first. A null `project` or `subagent` matches every session. */
export const sessionsBefore = (
  db: Database,
  filter: { project: string | null; subagent: string | null },
  pk: number,
  limit: number,
): Session[] =>
  db.all(
    `SELECT * FROM sessions WHERE pk < :pk AND (:project IS NULL OR project = :project)
     AND (:subagent IS NULL OR subagent = :subagent) ORDER BY pk DESC LIMIT :limit`,
    { project: filter.project, subagent: filter.subagent, pk, limit },
  );

/** A project's id, null for the sessions that have no project, or undefined for all sessions. */
export type ProjectFilter = string | null | undefined;

const IN_PROJECT = '(:everywhere OR project IS :project)';

const paramsOf = (project: ProjectFilter) => ({ everywhere: Number(project === undefined), project: project ?? null });

export const countSessionsIn = (db: Database, project: ProjectFilter): number =>
  db.value(`SELECT count(*) FROM sessions WHERE ${IN_PROJECT}`, paramsOf(project)) ?? 0;

/** Ordered by the time of their last message, latest first. */
export const sessionsByLastMessage = (db: Database, project: ProjectFilter, limit: number, offset: number): Session[] =>
  db.all(`SELECT * FROM sessions WHERE ${IN_PROJECT} ORDER BY lastSaidAt DESC, pk DESC LIMIT :limit OFFSET :offset`, {
    ...paramsOf(project),
    limit,
    offset,
  });

/** Changes when a session is added or removed. */
export const sessionsFingerprint = (db: Database): string | undefined =>
  db.value(
    'SELECT json_array((SELECT count(*) FROM sessions), pk, project, createdAt) FROM sessions ORDER BY pk DESC LIMIT 1',
  );

/** `read`, `waiting` and `failed` leave out the sessions that are stored for search only. */
export type SessionTotals = Record<'sessions' | 'messages' | 'projects' | 'read' | 'waiting' | 'failed', number>;

export const sessionTotals = (db: Database, project: ProjectFilter): SessionTotals =>
  db.get(
    `SELECT count(*) AS sessions, total(s.total) AS messages, count(DISTINCT project) AS projects,
       total(learn AND j.session IS NULL) AS read,
       total(learn AND (attempts < ${MAX_ATTEMPTS} OR leased)) AS waiting,
       total(learn AND attempts >= ${MAX_ATTEMPTS} AND NOT leased) AS failed
     FROM sessions s LEFT JOIN jobs j ON j.session = s.pk WHERE ${IN_PROJECT}`,
    paramsOf(project),
  ) as SessionTotals;
