import type { Database } from '../database.js';
import { reindexMessage } from '../search-index/write.js';
import type { Session } from '../sessions/sessions.js';
import type { Message } from './types.js';

/** The pks of the session's messages that contain any of the strings. */
export function messagesContaining(db: Database, session: Session, strings: string[]): number[] {
  const sql =
    'SELECT pk FROM messages m WHERE session = ? AND EXISTS (SELECT 1 FROM json_each(?) WHERE instr(m.text, value))';
  return db.all<{ pk: number }>(sql, session.pk, JSON.stringify(strings)).map((row) => row.pk);
}

/**
 * Changes a message's text, in the search index too. It keeps its digest, by which it is recognised when it is posted
 * again. Call it inside a transaction.
 */
export function replaceText(db: Database, session: Session, pk: number, change: (text: string) => string): void {
  const message = db.get<Message>('SELECT * FROM messages WHERE pk = ?', pk);
  if (!message) return;
  const text = change(message.text);
  db.run('UPDATE messages SET text = ? WHERE pk = ?', text, pk);
  reindexMessage(db, { ...message, text, session: session.pk, project: session.project });
}
