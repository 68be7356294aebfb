import type { Database } from '../database.js';
import type { Session } from './sessions.js';

/** How far extraction has come in a session, beside its watermark. */
export interface ReadPositions {
  /** The messages up to this pk are imported history, which rules read even when a model is set. */
  historyUpTo: number;
  /** Up to this pk, rules have applied each "remember" and "forget" ahead of the model. */
  askedUpTo: number;
  /** How many characters of the message after the watermark have been read, when it takes several calls. */
  partlyRead: number;
}

export const readPositionsOf = (db: Database, session: Session): ReadPositions =>
  db.get('SELECT historyUpTo, askedUpTo, partlyRead FROM sessions WHERE pk = ?', session.pk) as ReadPositions;

export interface Progress {
  /** The last message that was read whole, if any was. */
  watermark: number | undefined;
  partlyRead: number;
  byModel: boolean;
}

/** Call it in the transaction that stores what was learned. */
export function advanceWatermark(db: Database, session: Session, progress: Progress): void {
  db.run(
    'UPDATE sessions SET watermark = ?, partlyRead = ?, readByRules = max(readByRules, ?) WHERE pk = ?',
    progress.watermark ?? session.watermark,
    progress.partlyRead,
    Number(!progress.byModel),
    session.pk,
  );
}

/** Counts all that the session holds now as imported history. */
export function markAsHistory(db: Database, session: Session): void {
  const newest = 'SELECT coalesce(max(pk), 0) FROM messages WHERE session = :pk';
  db.run(`UPDATE sessions SET historyUpTo = (${newest}) WHERE pk = :pk`, { pk: session.pk });
}

export function markRequestsApplied(db: Database, session: Session, upTo: number): void {
  db.run('UPDATE sessions SET askedUpTo = ? WHERE pk = ?', upTo, session.pk);
}
