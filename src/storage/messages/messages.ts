import { takeMessages } from '../../util/heap.js';
import type { Database } from '../database.js';
import type { Session } from '../sessions/sessions.js';
import type { Message } from './types.js';

export const findMessage = (db: Database, session: string, id: string): Message | undefined =>
  db.get('SELECT m.* FROM messages m JOIN sessions s ON s.pk = m.session WHERE s.id = ? AND m.id = ?', session, id);

/** The messages after a pk, in order. There are fewer than `limit` if they are very long. */
export const messagesAfter = (db: Database, session: Session, after: number, limit: number): Message[] =>
  takeMessages(
    db.iterate<Message>(
      'SELECT * FROM messages WHERE session = ? AND pk > ? ORDER BY pk LIMIT ?',
      session.pk,
      after,
      limit,
    ),
  );

const PAGE_MESSAGES = 200;

/** The messages after the watermark, up to a pk. They are read a page at a time, as they are needed. */
export function* unreadMessages(db: Database, session: Session, upTo = Number.POSITIVE_INFINITY): Generator<Message> {
  for (let after = session.watermark; ; ) {
    const page = messagesAfter(db, session, after, PAGE_MESSAGES).filter(({ pk }) => pk <= upTo);
    if (page.length === 0) return;
    yield* page;
    after = page.at(-1)?.pk ?? 0;
  }
}

/** In SQL: a message that is small enough to hold in memory beside many others. A larger one is a paste or a log. */
export const IS_SMALL = 'octet_length(text) < 200000';

/** The last few things that the person and the agent said up to the watermark, oldest first. */
export const lastSpokenMessages = (db: Database, session: Session, limit: number): Message[] =>
  db
    .all<Message>(
      `SELECT * FROM messages WHERE session = ? AND pk <= ? AND origin IN ('human', 'assistant') AND ${IS_SMALL}
       ORDER BY pk DESC LIMIT ?`,
      session.pk,
      session.watermark,
      limit,
    )
    .reverse();

export const hasTypedMessage = (db: Database, session: Session): boolean =>
  db.value("SELECT 1 FROM messages WHERE session = ? AND origin = 'human' AND NOT (copied OR rewound)", session.pk) !==
  undefined;

/** The position from which a page of messages has `before` messages ahead of the given one. */
export const positionBefore = (db: Database, session: Session, message: Message, before: number): number =>
  db.value(
    'SELECT pk FROM messages WHERE session = ? AND pk < ? ORDER BY pk DESC LIMIT 1 OFFSET ?',
    session.pk,
    message.pk,
    before,
  ) ?? 0;

/** The ids of a session's first messages, in order. */
export function firstMessageIds(db: Database, session: string, limit: number): string[] {
  const sql = 'SELECT m.id FROM messages m JOIN sessions s ON s.pk = m.session WHERE s.id = ? ORDER BY m.pk LIMIT ?';
  return db.all<{ id: string }>(sql, session, limit).map((row) => row.id);
}

export interface MessageHashes {
  digest: string;
  outline: string | null;
}

/** The hashes of the message with this id, and of those that were stored as `<id>~<hash>` because the id was taken. */
export const hashesUnderId = (db: Database, session: Session, id: string): MessageHashes[] =>
  db.all(
    `SELECT digest, outline FROM messages WHERE session = :session AND id = :id UNION ALL
     SELECT digest, outline FROM messages WHERE session = :session AND id BETWEEN :id || '~0' AND :id || '~g'`,
    { session: session.pk, id },
  );
