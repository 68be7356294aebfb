import type { Database } from './database.js';
import { firstTurn, lastTurn } from './search-index/keys.js';
import { removeFromIndex } from './search-index/write.js';
import type { Session } from './sessions/sessions.js';

// The queries of retention. `expired_sessions` has a row for each session that it has been through.

/** Age counts from arrival, so that an import of old history gets its full time. What is still unread stays. */
const OLD_SESSIONS =
  'SELECT * FROM sessions s WHERE receivedAt < ? AND NOT (learn AND EXISTS (SELECT 1 FROM jobs WHERE session = s.pk))';

export const sessionsOlderThan = (db: Database, cutoff: string): Session[] => db.all(OLD_SESSIONS, cutoff);

export const findSessionOlderThan = (db: Database, cutoff: string, id: string): Session | undefined =>
  db.get(`${OLD_SESSIONS} AND id = ?`, cutoff, id);

/** Whether retention has been through the session while it had this fingerprint. */
export const wasExpired = (db: Database, session: Session, fingerprint: string): boolean =>
  db.value('SELECT 1 FROM expired_sessions WHERE session = ? AND mark = ?', session.pk, fingerprint) !== undefined;

export function markExpired(db: Database, session: Session, fingerprint: string): void {
  db.run('INSERT OR REPLACE INTO expired_sessions VALUES (?, ?)', session.pk, fingerprint);
}

/** The pks of the next messages that still have text, other than those with the ids in `except`. */
export const messagesWithText = (
  db: Database,
  session: Session,
  { after, except, limit }: { after: number; except: string[]; limit: number },
): number[] =>
  db
    .all<{ pk: number }>(
      `SELECT pk FROM messages WHERE session = :session AND pk > :after AND text != ''
       AND id NOT IN (SELECT value FROM json_each(:except)) ORDER BY pk LIMIT :limit`,
      { session: session.pk, after, except: JSON.stringify(except), limit },
    )
    .map(({ pk }) => pk);

/** Removes the text and the speaker of these messages, and takes them out of the search index. Their rows stay. */
export function emptyMessages(db: Database, session: Session, messages: number[]): void {
  const pks = JSON.stringify(messages);
  const turns = db.all<{ turn: number }>(
    'SELECT turn FROM turns WHERE turn BETWEEN :first AND :last AND message IN (SELECT value FROM json_each(:pks))',
    { first: firstTurn(session.pk, false), last: lastTurn(session.pk, true), pks },
  );
  for (const { turn } of turns) removeFromIndex(db, turn, turn);
  db.run("UPDATE messages SET text = '', speaker = NULL WHERE pk IN (SELECT value FROM json_each(?))", pks);
}

/** Deletes the session note and the summaries that compaction wrote for a session. */
export function deleteCompactionTexts(db: Database, session: Session): void {
  db.run('DELETE FROM fit_notes WHERE session = ?', session.pk);
  db.run('DELETE FROM fit_compactions WHERE session = ?', session.pk);
}
