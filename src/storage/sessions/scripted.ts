import type { Database } from '../database.js';
import type { Message } from '../messages/types.js';
import { DRIVEN_BY, type Session } from './sessions.js';

const MAX_TYPED_CHARS = 2000;

/** Whether no person was at the keyboard. On an SDK, a second prompt that is short and is not markup shows one. */
export function isScripted(db: Database, session: Pick<Session, 'pk' | 'scripted'>): boolean {
  if (session.scripted !== DRIVEN_BY.sdk) return session.scripted === DRIVEN_BY.script;
  const sql = `SELECT 1 FROM messages WHERE session = :pk AND origin = 'human' AND length(text) < ${MAX_TYPED_CHARS}
    AND substr(ltrim(text, char(9, 10, 32)), 1, 1) NOT IN ('<', '{')
    AND digest != (SELECT digest FROM messages WHERE session = :pk AND origin = 'human' ORDER BY pk LIMIT 1)`;
  return db.value(sql, { pk: session.pk }) === undefined;
}

const LONG_PROMPT_CHARS = 200;

/** A scripted run, or a long prompt that was sent before word for word, is not a person saying something again. */
export function isAutomated(db: Database, session: Pick<Session, 'pk' | 'scripted'>, message: Message): boolean {
  if (isScripted(db, session)) return true;
  if (message.origin !== 'human') return false;
  if (message.text.length < LONG_PROMPT_CHARS) return false;
  return (
    db.value("SELECT 1 FROM messages WHERE origin = 'human' AND digest = ? AND pk < ?", message.digest, message.pk) !==
    undefined
  );
}
