import type { Database } from '../database.js';
import type { Message } from './types.js';

/** A session's messages in order, one at a time, with each tool's output cut to `outputChars`. */
export const messagesWithShortOutput = (
  db: Database,
  session: number,
  outputChars: number,
): Iterable<Pick<Message, 'pk' | 'id' | 'role' | 'origin' | 'text'>> =>
  db.iterate(
    `SELECT pk, id, role, origin, iif(origin = 'tool' AND role != 'assistant', substr(text, 1, ?), text) AS text
     FROM messages WHERE session = ? ORDER BY pk`,
    outputChars,
    session,
  );
