import type { Database } from '../database.js';
import type { Session } from './sessions.js';

export type SessionScope = Pick<Session, 'project' | 'subagent'>;

export interface DreamedSession extends Session {
  /** The pk of the last message that a dream's model has read. */
  dreamedUpTo: number;
}

export const scopesWithSessions = (db: Database): SessionScope[] =>
  db.all('SELECT DISTINCT project, subagent FROM sessions');

/** Newest first. */
export const sessionsInScope = (db: Database, { project, subagent }: SessionScope): DreamedSession[] =>
  db.all('SELECT * FROM sessions WHERE project IS ? AND subagent IS ? ORDER BY lastSaidAt DESC', project, subagent);

export const sessionByPk = (db: Database, pk: number): Session | undefined =>
  db.get('SELECT * FROM sessions WHERE pk = ?', pk);

/** Moves `dreamedUpTo` of each message's session forward to that message. `messages` holds pks. */
export function advanceDreamedUpTo(db: Database, messages: number[]): void {
  db.run(
    `UPDATE sessions SET dreamedUpTo = max(dreamedUpTo, read.pk) FROM messages read
     WHERE read.pk IN (SELECT value FROM json_each(?)) AND sessions.pk = read.session`,
    JSON.stringify(messages),
  );
}
