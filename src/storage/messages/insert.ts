import { digest } from '../../util/ids.js';
import { latest } from '../../util/time.js';
import type { Database } from '../database.js';
import { applyRewind } from '../rewinds.js';
import { addToIndex, type Indexable } from '../search-index/write.js';
import type { Session } from '../sessions/sessions.js';
import type { IncomingMessage } from './types.js';

export interface NewMessage extends IncomingMessage {
  /** For a message that redaction changed: a hash by which it is recognised under any other redaction. */
  outline?: string | undefined;
}

export const digestOf = (message: IncomingMessage): string => digest(message.text, 16);

const storedDigest = (db: Database, session: Session, id: string): string | undefined =>
  db.value('SELECT digest FROM messages WHERE session = ? AND id = ?', session.pk, id);

/** Claude Code repeats earlier records, with their ids and times, in a resumed or forked session. */
function isInOtherSession(db: Database, session: Session, message: IncomingMessage, textDigest: string): boolean {
  if (session.format !== 'claude-code' || message.origin !== 'human') return false;
  const sql = `SELECT 1 FROM messages m JOIN sessions s ON s.pk = m.session
    WHERE m.origin = 'human' AND m.digest = ? AND m.id = ? AND m.timestamp = ? AND s.project IS ? AND s.learn`;
  return db.value(sql, textDigest, message.id, message.timestamp ?? '', session.project) !== undefined;
}

function insertRow(db: Database, session: Session, message: NewMessage, textDigest: string, now: string): Indexable {
  const { id, role, origin, speaker = null, text, tools, outline = null } = message;
  // A message with a time in the future would outrank every later correction.
  const timestamp = message.timestamp && message.timestamp < now ? message.timestamp : now;
  const copied = message.copied || isInOtherSession(db, session, message, textDigest);
  const pk = db.insert(
    `INSERT INTO messages (session, id, role, origin, speaker, timestamp, copied, digest, text, tools, outline)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    session.pk,
    id,
    role,
    origin,
    speaker,
    timestamp,
    Number(copied),
    textDigest,
    text,
    tools ? JSON.stringify(tools) : null,
    outline,
  );
  applyRewind(db, session.pk, pk, message);
  return { pk, session: session.pk, project: session.project, origin, speaker, timestamp, text };
}

/**
 * Stores and indexes the messages that are new, and returns them. For one whose id is taken by other text,
 * `onClash` may give another id. Call it inside a transaction.
 */
export function addMessages<Given extends NewMessage>(
  db: Database,
  session: Session,
  messages: Given[],
  now: string,
  onClash: (message: Given) => string | undefined,
): Given[] {
  const added: Given[] = [];
  const rows: Indexable[] = [];
  for (const message of messages) {
    const textDigest = digestOf(message);
    const stored = storedDigest(db, session, message.id);
    if (stored === textDigest) continue;
    if (stored) {
      const id = onClash(message);
      if (!id || storedDigest(db, session, id)) continue;
      rows.push(insertRow(db, session, { ...message, id }, textDigest, now));
    } else {
      rows.push(insertRow(db, session, message, textDigest, now));
    }
    added.push(message);
  }
  if (added.length === 0) return added;
  db.run(
    "UPDATE sessions SET total = total + ?, receivedAt = ?, lastSaidAt = max(coalesce(lastSaidAt, ''), ?) WHERE pk = ?",
    added.length,
    now,
    latest(rows.map((row) => row.timestamp)),
    session.pk,
  );
  addToIndex(db, rows);
  return added;
}

/** Returns whether it was new. Call it inside a transaction. */
export const addMessage = (db: Database, session: Session, message: IncomingMessage, now: string): boolean =>
  addMessages(db, session, [message], now, () => undefined).length > 0;
