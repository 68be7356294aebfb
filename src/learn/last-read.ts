import type { Database } from '../storage/database.js';
import type { Message } from '../storage/message.js';
import { IS_SMALL, type Session } from '../storage/sessions.js';

const MESSAGES = 50;

/** The last messages up to the watermark, oldest first. A failure among them may be mended in the unread ones. */
export const lastRead = (db: Database, session: Session): Message[] =>
  db
    .all<Message>(
      `SELECT * FROM messages WHERE session = ? AND pk <= ? AND ${IS_SMALL} ORDER BY pk DESC LIMIT ?`,
      ...[session.pk, session.watermark, MESSAGES],
    )
    .reverse();
