import { takeMessages } from '../../util/heap.js';
import type { Database } from '../database.js';
import type { Session } from '../sessions/sessions.js';
import { IS_SMALL } from './messages.js';
import type { Message } from './types.js';

// The messages on either side of a session's watermark, as extraction needs them.

/** The last messages up to the watermark, oldest first. Very long ones are left out. */
export const lastReadMessages = (db: Database, session: Session, limit: number): Message[] =>
  db
    .all<Message>(
      `SELECT * FROM messages WHERE session = ? AND pk <= ? AND ${IS_SMALL} ORDER BY pk DESC LIMIT ?`,
      session.pk,
      session.watermark,
      limit,
    )
    .reverse();

interface UnreadSize {
  messages: number;
  typedBytes: number;
}

/** Counts the messages after the watermark, up to `limit`, and the bytes typed in those. It loads no text. */
export const measureUnread = (db: Database, session: Session, limit: number): UnreadSize =>
  db.get(
    `SELECT count(*) AS messages, total(typed) AS typedBytes FROM (
       SELECT iif(origin = 'human', octet_length(text), 0) AS typed FROM messages
       WHERE session = ? AND pk > ? ORDER BY pk LIMIT ?)`,
    session.pk,
    session.watermark,
    limit,
  ) as UnreadSize;

/** The next typed messages that ask to remember or forget, of those that no extractor has read and rules have not applied. */
export function unappliedRequests(db: Database, session: Session, isRequest: (text: string) => boolean): Message[] {
  const sql = `SELECT m.* FROM messages m JOIN sessions s ON s.pk = m.session WHERE s.pk = ? AND origin = 'human'
    AND NOT (copied OR rewound) AND m.pk > max(watermark, historyUpTo, askedUpTo) ORDER BY m.pk`;
  function* requests(): Iterable<Message> {
    for (const message of db.iterate<Message>(sql, session.pk)) if (isRequest(message.text)) yield message;
  }
  return takeMessages(requests());
}

/** The ids of the messages that a rewind took back, and whose notes have not been removed yet. */
export const newlyRewoundIds = (db: Database, session: Session): string[] =>
  db.all<{ id: string }>('SELECT id FROM messages WHERE session = ? AND rewound = 1', session.pk).map(({ id }) => id);

export function markRewoundAsUnlearned(db: Database, session: Session): void {
  db.run('UPDATE messages SET rewound = 2 WHERE session = ? AND rewound = 1', session.pk);
}
