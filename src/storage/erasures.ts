import type { Database } from './database.js';

// The counters in `state` from which a start can tell what scrubbing an erasure has left to do.

const COUNT_KEY = 'erasures';
const SCRUBBED_KEY = 'erasures scrubbed';
/**
 * Equals the count of erasures while the file holds no remains of removed message text. Any other value, or none, means
 * that it may. An earlier version of dreamd raises only the count, so what it erased gets the full scrub.
 */
const MESSAGES_CLEAN_KEY = 'erasures with clean messages';

/** How many erasures there have been. Work that read memory before the last one may hold erased text. */
export const erasureCount = (db: Database): number => Number(db.state(COUNT_KEY) ?? 0);

export const isScrubOwed = (db: Database): boolean => erasureCount(db) > Number(db.state(SCRUBBED_KEY) ?? 0);

export const markScrubbed = (db: Database): void => db.setState(SCRUBBED_KEY, String(erasureCount(db)));

/** Whether no message has lost text since the whole database was last rewritten. */
export const areMessagesClean = (db: Database): boolean => db.state(MESSAGES_CLEAN_KEY) === String(erasureCount(db));

export const markMessagesClean = (db: Database): void => db.setState(MESSAGES_CLEAN_KEY, String(erasureCount(db)));

/** Call it in the transaction that erases. */
export function countErasure(db: Database, kind: 'note' | 'session'): void {
  const messagesStayClean = kind === 'note' && areMessagesClean(db);
  db.setState(COUNT_KEY, String(erasureCount(db) + 1));
  if (messagesStayClean) markMessagesClean(db);
}

/**
 * Makes every change to a message's text through this connection end `areMessagesClean`. Retention and the blanking of
 * a secret both change it, and the old text may have the words of a note that is purged later.
 */
export function trackMessageChanges(db: Database): void {
  db.run(
    `CREATE TEMP TRIGGER IF NOT EXISTS message_text_changed AFTER UPDATE OF text ON main.messages
     BEGIN DELETE FROM state WHERE key = '${MESSAGES_CLEAN_KEY}'; END`,
  );
}

/** Whether the database has never held a message or an erasure. */
export const hasNoPast = (db: Database): boolean =>
  erasureCount(db) === 0 && db.value('SELECT 1 FROM messages LIMIT 1') === undefined;
