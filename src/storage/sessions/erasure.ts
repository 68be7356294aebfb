import type { Database } from '../database.js';
import type { Session } from '../sessions.js';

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

/** The ids of the sessions, of any project, with a message that contains one of the texts. Oldest first. */
export const sessionsContaining = (db: Database, texts: string[]): string[] =>
  db
    .all<{ id: string }>(
      `SELECT id FROM sessions s WHERE EXISTS (
         SELECT 1 FROM messages m, json_each(?) wording WHERE m.session = s.pk AND instr(m.text, wording.value)) ORDER BY pk`,
      JSON.stringify(texts),
    )
    .map(({ id }) => id);
