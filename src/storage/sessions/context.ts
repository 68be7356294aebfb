import type { Database } from '../database.js';
import type { Session } from './sessions.js';

// What a context and a search ask about sessions.

type Place = Pick<Session, 'project' | 'subagent'>;

/** The sessions of a scope that may have a summary, latest first. */
export const latestSummarizedSessions = (
  db: Database,
  { project, subagent }: Place,
  except: string | null,
  limit: number,
): Iterable<Pick<Session, 'id' | 'project' | 'agent' | 'lastSaidAt' | 'createdAt'>> =>
  db.iterate(
    `SELECT id, project, agent, lastSaidAt, createdAt FROM sessions WHERE project IS ? AND subagent IS ? AND id IS NOT ?
       AND (watermark > 0 OR askedUpTo > 0 OR pk IN (SELECT session FROM fit_states))
     ORDER BY lastSaidAt DESC, pk DESC LIMIT CAST(? AS INTEGER)`,
    project,
    subagent,
    except,
    limit,
  );

export const countSessionsIn = (db: Database, project: string | null): number =>
  db.value('SELECT count(*) FROM sessions WHERE project IS ?', project) ?? 0;

/** Oldest first. */
export const sessionsWithTasks = (
  db: Database,
  project: string | null,
): Pick<Session, 'id' | 'subagent' | 'lastSaidAt'>[] =>
  db.all(
    'SELECT id, subagent, lastSaidAt FROM sessions WHERE project IS ? AND hasTasks ORDER BY lastSaidAt, pk',
    project,
  );

export const projectsWithTasks = (db: Database): (string | null)[] =>
  db.all<Place>('SELECT DISTINCT project FROM sessions WHERE hasTasks').map(({ project }) => project);

export function markAsHavingTasks(db: Database, session: string): void {
  db.run('UPDATE sessions SET hasTasks = 1 WHERE id = ? AND NOT hasTasks', session);
}

/** Whether a project has messages that wait for extraction, the backlog aside. */
export const hasUnreadMessages = (db: Database, project: string | null): boolean =>
  db.value(
    'SELECT 1 FROM jobs CROSS JOIN sessions s ON s.pk = jobs.session WHERE s.project IS ? AND s.learn AND NOT backlog',
    project,
  ) !== undefined;

/** Whether extraction kept a note from this session that has since been purged. */
export const taughtPurgedNote = (db: Database, session: string): boolean =>
  db.value(
    `SELECT 1 FROM sessions s JOIN receipts r ON r.session = s.pk, json_each(r.receipt, '$.kept') kept
     WHERE s.id = ? AND EXISTS (SELECT 1 FROM edits WHERE memory = kept.value AND purged)`,
    session,
  ) !== undefined;
