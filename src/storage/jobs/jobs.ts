import type { Settings } from '../../config/settings.js';
import type { Database } from '../database.js';
import type { Session } from '../sessions/sessions.js';

export const SESSION_STATES = ['waiting', 'extracting', 'done', 'failed', 'stored'] as const;
export type SessionState = (typeof SESSION_STATES)[number];

export const MAX_ATTEMPTS = 5;
const FIRST_RETRY_MS = 1000;
/** An urgent job still waits this long, so that the rest of a burst of posts can arrive. */
const URGENT_DELAY_MS = 200;

interface Job {
  leased: 0 | 1;
  attempts: number;
  error: string | null;
}

/** New messages also give a failed job another chance. */
export function enqueueJob(db: Database, session: Session, now: number): void {
  db.run(
    `INSERT INTO jobs (session, unreadSince, lastMessageAt) VALUES (:session, :now, :now)
     ON CONFLICT DO UPDATE SET lastMessageAt = :now, backlog = 0, attempts = min(attempts, ${MAX_ATTEMPTS - 1})`,
    { session: session.pk, now },
  );
}

export function markUrgent(db: Database, session: Session, now: number): void {
  db.run('UPDATE jobs SET urgentAt = coalesce(urgentAt, ?) WHERE session = ?', now + URGENT_DELAY_MS, session.pk);
}

export const hasJob = (db: Database, session: Session): boolean => jobOf(db, session) !== undefined;

const jobOf = (db: Database, session: Session): Job | undefined =>
  db.get('SELECT * FROM jobs WHERE session = ?', session.pk);

/** The live job that is due first: the session is idle, has waited long enough, has ended, or asked to remember. */
export const nextJob = (db: Database, settings: Settings): { id: string; dueAt: number } | undefined =>
  db.get(
    `SELECT s.id, max(notBefore, min(lastMessageAt + :idle, unreadSince + :maxWait, coalesce(urgentAt, 9e15))) AS dueAt
     FROM jobs JOIN sessions s ON s.pk = jobs.session
     WHERE attempts < ${MAX_ATTEMPTS} AND NOT leased AND NOT backlog AND s.learn ORDER BY dueAt, s.pk LIMIT 1`,
    { idle: settings['extract.idle'], maxWait: settings['extract.maxWait'] },
  );

export const waitingSessions = (db: Database): Session[] =>
  db.all(
    'SELECT s.* FROM jobs JOIN sessions s ON s.pk = jobs.session WHERE s.learn AND NOT backlog ORDER BY s.lastSaidAt, s.pk',
  );

export const sessionsBeingRead = (db: Database, project: string): string[] =>
  db
    .all<{ id: string }>(
      'SELECT id FROM jobs JOIN sessions s ON s.pk = jobs.session WHERE leased AND project = ?',
      project,
    )
    .map(({ id }) => id);

/** The attempt counts from here, so that a session that crashes the daemon ends as failed instead of looping. */
export function leaseJob(db: Database, session: Session): void {
  db.run('UPDATE jobs SET leased = 1, attempts = attempts + 1 WHERE session = ?', session.pk);
}

/** One daemon runs per home, so at start every lease belongs to a dead one. */
export function releaseLeases(db: Database): void {
  db.run("UPDATE jobs SET leased = 0, error = 'the daemon stopped during extraction' WHERE leased");
}

/** A run that has stored some progress starts its count of attempts again. */
export function resetAttempts(db: Database, session: Session): void {
  db.run('UPDATE jobs SET attempts = 0, error = NULL WHERE session = ?', session.pk);
}

export function completeJob(db: Database, session: Session): void {
  db.run('DELETE FROM jobs WHERE session = ?', session.pk);
}

/** Ends a lease after a failure. `isTransient`: the cause passes, or a person settles it, so no attempt is used up. */
export function backOff(db: Database, session: Session, error: string, isTransient: boolean, from: number): void {
  const attempts = Math.max(1, jobOf(db, session)?.attempts ?? 1);
  db.run(
    'UPDATE jobs SET leased = 0, attempts = ?, error = ?, notBefore = ? WHERE session = ?',
    isTransient ? attempts - 1 : attempts,
    error,
    from + FIRST_RETRY_MS * 4 ** (attempts - 1),
    session.pk,
  );
}

/** Gives each failed job one more attempt. */
export function retryFailedJobs(db: Database): void {
  db.run(
    `UPDATE jobs SET attempts = ${MAX_ATTEMPTS - 1}, notBefore = 0 WHERE attempts >= ${MAX_ATTEMPTS} AND NOT leased`,
  );
}

/** For a change of the model's settings: a job that failed under the old ones may be tried at once. */
export function clearBackOffs(db: Database): void {
  db.run('UPDATE jobs SET notBefore = 0');
}

export function extractionStateOf(db: Database, session: Session): { state: SessionState; error: string | null } {
  const job = jobOf(db, session);
  if (job?.leased) return { state: 'extracting', error: null };
  if (!session.learn) return { state: 'stored', error: null };
  if (!job) return { state: 'done', error: null };
  return { state: job.attempts >= MAX_ATTEMPTS ? 'failed' : 'waiting', error: job.error };
}

const IS_WAITING = `(attempts < ${MAX_ATTEMPTS} OR leased)`;
const HAS_FAILED = `(attempts >= ${MAX_ATTEMPTS} AND NOT leased)`;

export function countSessions(db: Database): { total: number; waiting: number; failed: number } {
  const count = (condition: string): number =>
    db.value(`SELECT count(*) FROM jobs JOIN sessions s ON s.pk = jobs.session WHERE s.learn AND (${condition})`) ?? 0;
  return {
    total: db.value('SELECT count(*) FROM sessions') ?? 0,
    waiting: count(IS_WAITING),
    failed: count(HAS_FAILED),
  };
}
