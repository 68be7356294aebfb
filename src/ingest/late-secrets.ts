import type { MemoryStore } from '../notes/store.js';
import { readSummary, writeSummary } from '../notes/summary-file.js';
import { messagesContaining, replaceText } from '../storage/messages/replace-text.js';
import type { Session } from '../storage/sessions/sessions.js';
import { redactSeen } from '../text/redact.js';

/**
 * A password may appear alone in one message, and be called a password only in a later one. This blanks it in the
 * session's stored messages and in its summary.
 */
export function blankStored(store: MemoryStore, session: Session, secrets: string[]): void {
  const { db } = store;
  const affected = messagesContaining(db, session, secrets);
  if (affected.length === 0) return;
  const seen = new Set(secrets);
  db.transaction(() => {
    for (const pk of affected) replaceText(db, session, pk, (text) => redactSeen(text, seen));
  });
  const summary = readSummary(store, session).map(({ label, text }) => ({ label, text: redactSeen(text, seen) }));
  if (summary.length > 0) writeSummary(store, session, summary);
}
