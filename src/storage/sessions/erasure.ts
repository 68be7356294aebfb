import type { Database } from '../database.js';
import type { Session } from './sessions.js';

/** The sessions that can see a note of this project. A note of the user's scope, with null, is seen by all. */
export const sessionsSeeing = (db: Database, project: string | null): Session[] =>
  db.all('SELECT * FROM sessions WHERE :project IS NULL OR project = :project', { project });

export interface MessageIdentity {
  id: string;
  timestamp: string;
  digest: string;
  outline: string | null;
}

export const messageIdentities = (db: Database, session: Session): Iterable<MessageIdentity> =>
  db.iterate('SELECT id, timestamp, digest, outline FROM messages WHERE session = ?', session.pk);
