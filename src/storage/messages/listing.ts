import type { Database } from '../database.js';
import type { Message } from './types.js';

// The queries behind the transcripts that a person reads. `session` is a session's pk.

export interface MessageSize {
  pk: number;
  bytes: number;
}

/** In order. It reads no text, so a caller can decide how many of the messages fit into memory. */
export const messageSizesAfter = (db: Database, session: number, pk: number, limit: number): MessageSize[] =>
  db.all(
    'SELECT pk, octet_length(text) AS bytes FROM messages WHERE session = ? AND pk > ? ORDER BY pk LIMIT ?',
    session,
    pk,
    limit,
  );

/** In order, with both ends included. */
export const messagesInRange = (db: Database, session: number, firstPk: number, lastPk: number): Message[] =>
  db.all('SELECT * FROM messages WHERE session = ? AND pk BETWEEN ? AND ? ORDER BY pk', session, firstPk, lastPk);

export const messageIdsInOrder = (db: Database, session: number): string[] =>
  db.all<{ id: string }>('SELECT id FROM messages WHERE session = ? ORDER BY pk', session).map(({ id }) => id);

/** The first 1,000 characters of the first message that a person typed. */
export const openingText = (db: Database, session: number): string | undefined =>
  db.value(
    "SELECT substr(text, 1, 1000) FROM messages WHERE session = ? AND origin = 'human' ORDER BY pk LIMIT 1",
    session,
  );
