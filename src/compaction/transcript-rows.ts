import type { Database } from '../storage/database.js';
import { messagesWithShortOutput } from '../storage/messages/compaction.js';
import type { Message } from '../storage/messages/types.js';
import type { Session } from '../storage/sessions/sessions.js';
import { allMessages } from '../util/heap.js';
import type { UserMessage } from './quote-user.js';
import { entryIdOf, type FitState } from './state.js';

/** A stored message, with no more of a tool's output than a session note could use. */
export interface TranscriptRow extends Pick<Message, 'pk' | 'role' | 'origin'>, UserMessage {
  /** Undefined for a message that did not come through `fit`. */
  entryId: number | undefined;
  failed: boolean;
}

const OUTPUT_CHARS = 4000;
const CARRIED_CONTEXT =
  /^(?:This session is being continued from|Implement the following plan:|<session_context from="dreamd">\n\d)/;

/** The session's stored messages, without the branches that its caller has left. */
export function transcriptRows(db: Database, session: Session, { entries, path }: FitState): TranscriptRow[] {
  const current = new Set(path);
  const rows = messagesWithShortOutput(db, session.pk, OUTPUT_CHARS);
  return allMessages(rows, "The session's text").flatMap(({ id, ...row }) => {
    const entryId = entryIdOf(id) ?? -1;
    const entry = entries[entryId];
    if (entry && !current.has(entryId)) return [];
    const label = row.origin === 'human' ? 'user' : 'earlier context';
    return { ...row, label, entryId: entry ? entryId : undefined, failed: entry?.failed ?? false };
  });
}

/** What the person typed, and a plan or summary that the conversation was started from. */
export const userMessagesIn = (rows: TranscriptRow[]): TranscriptRow[] =>
  rows.filter(({ origin, text }) => origin === 'human' || (origin === 'harness' && CARRIED_CONTEXT.test(text)));
