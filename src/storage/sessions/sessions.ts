import { notFound } from '../../util/errors.js';
import type { Database } from '../database.js';
import { firstTurn, lastTurn } from '../search-index/keys.js';
import { removeFromIndex } from '../search-index/write.js';

export interface Session {
  pk: number;
  id: string;
  project: string | null;
  subagent: string | null;
  agent: string | null;
  format: string;
  scripted: (typeof DRIVEN_BY)[keyof typeof DRIVEN_BY];
  learn: 0 | 1;
  watermark: number;
  total: number;
  createdAt: string;
  receivedAt: string;
  lastSaidAt: string | null;
}

export type NewSession = Pick<Session, 'id' | 'project' | 'subagent' | 'agent' | 'format' | 'scripted' | 'learn'>;

export const findSession = (db: Database, id: string): Session | undefined =>
  db.get('SELECT * FROM sessions WHERE id = ?', id);

export function getSession(db: Database, id: string): Session {
  const session = findSession(db, id);
  if (!session) throw notFound('session', id, '/v1/sessions');
  return session;
}

export function saveSession(db: Database, session: NewSession, now: string): Session {
  db.run(
    `INSERT INTO sessions (id, project, subagent, agent, format, scripted, learn, createdAt, receivedAt)
     VALUES (:id, :project, :subagent, :agent, :format, :scripted, :learn, :now, :now)
     ON CONFLICT (id) DO UPDATE SET agent = :agent, scripted = :scripted, learn = :learn`,
    { ...session, now },
  );
  return getSession(db, session.id);
}

export function deleteSession(db: Database, session: Session): void {
  removeFromIndex(db, firstTurn(session.pk, false), lastTurn(session.pk, true));
  db.run('DELETE FROM sessions WHERE pk = ?', session.pk);
}

/** The values of a session's `scripted`. An SDK drives both scripts and front ends in which a person converses. */
export const DRIVEN_BY = { person: 0, script: 1, sdk: 2 } as const;
