import type { Database } from './database.js';
import type { PassageVector } from './passage-vector.js';

// The table message_vectors. A foreign key and a trigger delete its rows when their message is deleted or its text changes.

export interface MessageVector extends PassageVector {
  message: number;
}

export interface VectorWithSource {
  pk: number;
  session: number;
  timestamp: string;
  vector: Buffer;
}

export function saveMessageVectors(db: Database, message: number, passages: PassageVector[]): void {
  db.run('DELETE FROM message_vectors WHERE message = ?', message);
  for (const { start, end, vector } of passages)
    db.run(
      'INSERT INTO message_vectors (message, start, end, vector) VALUES (?, ?, ?, ?)',
      message,
      start,
      end,
      vector,
    );
}

export const vectorsOfMessages = (db: Database, messages: number[]): MessageVector[] =>
  db.all(
    'SELECT message, start, end, vector FROM message_vectors WHERE message IN (SELECT value FROM json_each(?))',
    JSON.stringify(messages),
  );

export const vectorsByPk = (db: Database, pks: number[]): Pick<MessageVector, 'message' | 'vector'>[] =>
  db.all(
    'SELECT message, vector FROM message_vectors WHERE pk IN (SELECT value FROM json_each(?))',
    JSON.stringify(pks),
  );

export const vectorsAfter = (db: Database, pk: number, limit: number): VectorWithSource[] =>
  db.all(
    `SELECT v.pk, m.session, m.timestamp, v.vector FROM message_vectors v JOIN messages m ON m.pk = v.message
     WHERE v.pk > ? ORDER BY v.pk LIMIT ?`,
    pk,
    limit,
  );

export const countMessagesWithVectors = (db: Database): number =>
  db.value('SELECT count(DISTINCT message) FROM message_vectors') ?? 0;

export const deleteMessageVectors = (db: Database): void => void db.run('DELETE FROM message_vectors');
