import type { Database } from '../database.js';
import type { Session } from '../sessions/sessions.js';
import { MAX_ATTEMPTS } from './jobs.js';

// The backlog is the past sessions that a model is to read, though rules have read them already.

const UNREAD_BY_MODEL = 'learn AND (readByRules OR historyUpTo > watermark)';
const IN_BACKLOG = `backlog AND attempts < ${MAX_ATTEMPTS}`;

/** When the last thing was said in any session that dreamd learns from. */
export const lastSaidInLearnedSessions = (db: Database): string | undefined =>
  db.value('SELECT max(lastSaidAt) FROM sessions WHERE learn');

/** The sessions that no model has read, and those in which something was said since a time. */
export const recentOrUnreadByModel = (db: Database, since: string): (Session & { isUnreadByModel: 0 | 1 })[] =>
  db.all(
    `SELECT *, ${UNREAD_BY_MODEL} AS isUnreadByModel FROM sessions WHERE learn AND (isUnreadByModel OR lastSaidAt >= ?)`,
    since,
  );

/** Queues each session that no model has read, to be read from its start. Returns how many there are. */
export function queueBacklog(db: Database, now: number): number {
  return db.transaction(() => {
    const wanted = `${UNREAD_BY_MODEL} AND pk NOT IN (SELECT session FROM jobs WHERE leased)`;
    db.run(
      `INSERT INTO jobs (session, unreadSince, lastMessageAt, backlog) SELECT pk, :now, :now, 1 FROM sessions WHERE ${wanted}
       ON CONFLICT DO UPDATE SET backlog = 1, attempts = 0`,
      { now },
    );
    // Each "remember" and "forget" up to the old watermark has been applied, and must not be applied twice.
    const sql = `UPDATE sessions SET askedUpTo = max(askedUpTo, watermark), watermark = 0, historyUpTo = 0, partlyRead = 0,
      readByRules = 0 WHERE ${wanted}`;
    return db.run(sql).changes;
  });
}

/** The newest comes first, since it is the most likely to matter. One is read at a time, so that each sees the notes of the last. */
export const nextInBacklog = (db: Database): { id: string; dueAt: number; error: string | null } | undefined =>
  db.get(
    `SELECT s.id, notBefore AS dueAt, error FROM jobs JOIN sessions s ON s.pk = jobs.session
     WHERE ${IN_BACKLOG} AND s.learn AND NOT EXISTS (SELECT 1 FROM jobs WHERE backlog AND leased)
     ORDER BY s.lastSaidAt DESC, s.pk DESC LIMIT 1`,
  );

export const countBacklog = (db: Database): number =>
  db.value(`SELECT count(*) FROM jobs WHERE ${IN_BACKLOG} OR (backlog AND leased)`) ?? 0;
