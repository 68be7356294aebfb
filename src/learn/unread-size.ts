import type { Database } from '../storage/database.js';
import { measureUnread } from '../storage/messages/extraction.js';
import type { Session } from '../storage/sessions/sessions.js';

const MANY_MESSAGES = 2000;
const MANY_TYPED_BYTES = 16 * 1024;

/** Whether rules may need more than about a tenth of a second for the unread part of a session. */
export function hasMuchUnread(db: Database, session: Session): boolean {
  const { messages, typedBytes } = measureUnread(db, session, MANY_MESSAGES + 1);
  return messages > MANY_MESSAGES || typedBytes > MANY_TYPED_BYTES;
}
