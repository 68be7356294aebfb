import type { Database } from '../database.js';
import type { Message } from './types.js';

// The messages behind the hits of a search.

export interface FoundMessage extends Pick<Message, 'id' | 'role' | 'origin' | 'speaker' | 'timestamp' | 'text'> {
  session: string;
  project: string | null;
}

export interface MessageLocation {
  pk: number;
  sessionKey: number;
  session: string;
}

export const messageByKey = (db: Database, pk: number): FoundMessage | undefined =>
  db.get(
    `SELECT m.id, m.role, m.origin, m.speaker, m.timestamp, m.text, s.id AS session, s.project
     FROM messages m JOIN sessions s ON s.pk = m.session WHERE m.pk = ?`,
    pk,
  );

/** An id is unique only within a session, so without `session` there may be several. Harness text is left out. */
export const locateMessage = (
  db: Database,
  id: string,
  session: string | undefined,
  limit: number,
): MessageLocation[] =>
  db.all(
    `SELECT m.pk, s.pk AS sessionKey, s.id AS session FROM sessions s CROSS JOIN messages m ON m.session = s.pk AND m.id = :id
     WHERE (:session IS NULL OR s.id = :session) AND m.origin != 'harness' LIMIT :limit`,
    { id, session: session ?? null, limit },
  );

/** In the order of the pks. */
export const digestsOfMessages = (db: Database, pks: number[]): (string | null)[] =>
  JSON.parse(
    db.value<string>(
      'SELECT json_group_array((SELECT digest FROM messages WHERE pk = value)) FROM json_each(?)',
      JSON.stringify(pks),
    ) ?? '[]',
  );
