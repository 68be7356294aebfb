import type { Database } from '../storage/database.js';
import { MAX_ATTEMPTS } from '../storage/jobs.js';
import { type Session, unreadMessages } from '../storage/sessions.js';
import { dayAt } from '../text/dates.js';
import { pacer } from '../util/pace.js';
import { DAY, iso } from '../util/time.js';
import { SessionCost } from './estimate.js';

// The backlog is the past sessions that a model is to read, though rules have read them already.

const UNREAD_BY_MODEL = 'learn AND (readByRules OR historyUpTo > watermark)';
const RECENT_DAYS = 30;
/** A dream on a day of work reads what was typed, and writes the wiki. */
const DREAM_TOKENS = 20_000;

export interface Estimate {
  /** The past sessions that no model has read, and about what reading them would take. */
  sessions: number;
  tokens: number;
  /** About what a day of work takes, dreams included, going by the last month of sessions. */
  tokensPerDay: number;
}

export async function estimateBacklog(db: Database): Promise<Estimate> {
  const newest = db.value<string>('SELECT max(lastSaidAt) FROM sessions WHERE learn') ?? iso(0);
  const since = iso(Math.max(0, Date.parse(newest) - RECENT_DAYS * DAY));
  const sessions = db.all<Session & { isPast: number }>(
    `SELECT *, ${UNREAD_BY_MODEL} AS isPast FROM sessions WHERE learn AND (isPast OR lastSaidAt >= ?)`,
    since,
  );
  const [estimate, pace] = [{ sessions: 0, tokens: 0 }, pacer()];
  const [days, dreams] = [new Set<string>(), new Set<string>()];
  let recentTokens = 0;
  for (const session of sessions) {
    const cost = new SessionCost();
    for (const message of unreadMessages(db, { ...session, watermark: 0 })) {
      cost.add(message);
      await pace();
    }
    if (session.isPast)
      Object.assign(estimate, { sessions: estimate.sessions + 1, tokens: estimate.tokens + cost.tokens });
    if (!session.lastSaidAt || session.lastSaidAt < since) continue;
    recentTokens += cost.tokens;
    days.add(dayAt(session.lastSaidAt));
    dreams.add(`${dayAt(session.lastSaidAt)} ${session.project}`);
  }
  return { ...estimate, tokensPerDay: Math.round((recentTokens + dreams.size * DREAM_TOKENS) / (days.size || 1)) };
}

/** Queues each of them to be read from its start. Returns how many there are. */
export function queueBacklog(db: Database, now: number): number {
  return db.transaction(() => {
    const wanted = `${UNREAD_BY_MODEL} AND pk NOT IN (SELECT session FROM jobs WHERE leased)`;
    db.run(
      `INSERT INTO jobs (session, unreadSince, lastMessageAt, backlog) SELECT pk, :now, :now, 1 FROM sessions WHERE ${wanted}
       ON CONFLICT DO UPDATE SET backlog = 1, attempts = 0`,
      { now },
    );
    // Each "remember" and "forget" up to the old watermark has been taken, and must not be taken twice.
    const sql = `UPDATE sessions SET askedUpTo = max(askedUpTo, watermark), watermark = 0, historyUpTo = 0, partlyRead = 0,
      readByRules = 0 WHERE ${wanted}`;
    return db.run(sql).changes;
  });
}

const WAITS = `backlog AND attempts < ${MAX_ATTEMPTS}`;

/** The newest comes first, since it is the most likely to matter. One is read at a time, so that each sees the notes of the last. */
export const nextInBacklog = (db: Database): { id: string; dueAt: number; error: string | null } | undefined =>
  db.get(
    `SELECT s.id, notBefore AS dueAt, error FROM jobs JOIN sessions s ON s.pk = jobs.session
     WHERE ${WAITS} AND s.learn AND NOT EXISTS (SELECT 1 FROM jobs WHERE backlog AND leased)
     ORDER BY s.lastSaidAt DESC, s.pk DESC LIMIT 1`,
  );

export const countBacklog = (db: Database): number =>
  db.value(`SELECT count(*) FROM jobs WHERE ${WAITS} OR (backlog AND leased)`) ?? 0;
