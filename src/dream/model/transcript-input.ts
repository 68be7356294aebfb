import { escapeTags, messageEntry, typedText } from '../../learn/digest.js';
import { isOfTaskRecord, receiptsOf } from '../../learn/receipt.js';
import type { Source } from '../../learn/validate/citations.js';
import type { Database } from '../../storage/database.js';
import { lastSpokenBefore, promptsBetween } from '../../storage/messages/dreams.js';
import { findMessage } from '../../storage/messages/messages.js';
import type { Message } from '../../storage/messages/types.js';
import { type DreamedSession, sessionsInScope } from '../../storage/sessions/dreams.js';
import { isScripted } from '../../storage/sessions/scripted.js';
import type { Session } from '../../storage/sessions/sessions.js';
import { byteLength, clip, truncateMiddle } from '../../text/strings.js';
import { groupBy, unique } from '../../util/collections.js';
import type { ScopeContext } from './scope-context.js';

// The part of a dream's prompt that shows what the person typed in many sessions, from which the model finds habits.

const TYPED_CHARS = { unread: 700, earlier: 200 };
const CONTEXT_CHARS = 200;
const SHORT_REPLY_CHARS = 120;
/** Per session. It is more than all the calls of a dream have room for. */
const MAX_MESSAGES = 5000;
const MAX_REJECTED = 15;
/** The share of the room that is kept for what earlier dreams have read, since a habit may be older than the last. */
const EARLIER_SHARE = 1 / 4;

/** Newest first. A session that is stored for search only is read only if the dream names it. */
function sessionsOf({ work: { store, dream }, scope }: ScopeContext): DreamedSession[] {
  return sessionsInScope(store.db, scope).flatMap((session) => {
    if (!dream.sessions) return session.learn && !isScripted(store.db, session) ? session : [];
    return dream.sessions.includes(session.id)
      ? { ...session, dreamedUpTo: 0, watermark: Number.MAX_SAFE_INTEGER }
      : [];
  });
}

/** A message with the text by which the model sees it. */
interface Entry extends Source {
  text: string;
}

/** A short reply means little alone, so it is shown with the end of the agent's message that it answers. */
function questionBefore(db: Database, session: Session, reply: Message): Entry[] {
  if (reply.origin !== 'human' || reply.text.length >= SHORT_REPLY_CHARS) return [];
  const message = lastSpokenBefore(db, session.pk, reply.pk);
  if (message?.role !== 'assistant') return [];
  const ending = escapeTags(message.text.slice(-CONTEXT_CHARS).toWellFormed());
  return [{ session, message, text: messageEntry(message, ending, ' part="true"') }];
}

/** Collects messages up to a number of bytes. The first is taken whatever its size. */
class Selection {
  readonly entries: Entry[] = [];
  /** The pks of the selected messages that no dream had read. */
  readonly unread: number[] = [];
  private room: number;

  constructor(
    private readonly db: Database,
    private readonly maxBytes: number,
    private readonly skipped: ReadonlySet<number>,
  ) {
    this.room = maxBytes;
  }

  /** Adds the session's messages that no dream has read. Returns whether all of them had room. */
  addUnread(session: DreamedSession): boolean {
    for (const message of this.prompts(session, session.dreamedUpTo, session.watermark)) {
      const entries = [...questionBefore(this.db, session, message), entryOf(session, message, TYPED_CHARS.unread)];
      if (!this.add(entries, this.maxBytes * EARLIER_SHARE)) return false;
      this.unread.push(message.pk);
    }
    return true;
  }

  /** Adds the session's messages that earlier dreams have read. Returns whether all of them had room. */
  addEarlier(session: DreamedSession): boolean {
    for (const message of this.prompts(session, 0, session.dreamedUpTo))
      if (!this.add([entryOf(session, message, TYPED_CHARS.earlier)], 0)) return false;
    return true;
  }

  private prompts(session: Session, after: number, upTo: number): Message[] {
    const prompts = promptsBetween(this.db, { session: session.pk, after, upTo, limit: MAX_MESSAGES });
    return prompts.filter(({ pk }) => !this.skipped.has(pk));
  }

  private add(entries: Entry[], reservedBytes: number): boolean {
    const bytes = byteLength(entries.map(({ text }) => text).join('\n'));
    if (this.entries.length > 0 && bytes > this.room - reservedBytes) return false;
    this.room -= bytes;
    this.entries.push(...entries);
    return true;
  }
}

const entryOf = (session: Session, message: Message, maxChars: number): Entry => ({
  session,
  message,
  text: messageEntry(message, truncateMiddle(typedText(message.text), maxChars)),
});

/** The notes that extraction proposed in a session and the validator rejected, each with the message that it cited. */
function rejectedProposals(db: Database, session: Session): (Source & { text: string; reason: string })[] {
  return receiptsOf(db, session, -1)
    .flatMap(({ rejected }) => rejected)
    .filter((rejection) => !isOfTaskRecord(rejection))
    .flatMap(({ message: id, text, reason }) => {
      if (!text) return [];
      const message = findMessage(db, session.id, id);
      return message && message.origin !== 'harness' ? { session, message, text, reason } : [];
    });
}

/** Lists the sessions' rejected proposals. A cited message that is not in `sources` yet is shown, and added to it. */
function formatRejected(db: Database, sessions: Session[], sources: Map<number, Source>): string {
  const rejected = sessions.flatMap((session) => rejectedProposals(db, session)).slice(0, MAX_REJECTED);
  const lines: string[] = [];
  for (const { session, message, text, reason } of rejected) {
    lines.push(`- ${escapeTags(clip(text, 300))} (from message ${message.pk}; ${reason})`);
    if (!sources.has(message.pk))
      lines.push(messageEntry(message, escapeTags(truncateMiddle(message.text, TYPED_CHARS.unread))));
    sources.set(message.pk, { session, message });
  }
  return lines.join('\n');
}

function formatSessions(oldestFirst: Session[], entries: Entry[]): string {
  const inOrder = entries.toSorted((a, b) => a.message.pk - b.message.pk);
  const bySession = groupBy(inOrder, ({ session }) => session);
  return oldestFirst
    .flatMap((session) => {
      const texts = bySession.get(session)?.map(({ text }) => text);
      return texts ? `<session>\n${texts.join('\n')}\n</session>` : [];
    })
    .join('\n');
}

export interface TranscriptInput {
  text: string;
  /** The messages that the model may cite, by pk. */
  sources: Map<number, Source>;
  /** The pks of the messages that no dream had read. */
  unread: number[];
  /** What extraction proposed in those sessions, and the validator rejected. */
  rejected: string;
  /** Whether some unread messages had no room. */
  hasMore: boolean;
}

/** The messages that no dream has read, newest session first, then earlier ones as far as there is room. */
export function transcriptInput(
  context: ScopeContext,
  maxBytes: number,
  skipped: ReadonlySet<number>,
): TranscriptInput {
  const { db } = context.work.store;
  const sessions = sessionsOf(context);
  const selection = new Selection(db, maxBytes, skipped);
  const { entries, unread } = selection;
  const hasMore = !sessions.every((session) => selection.addUnread(session));
  const sessionsWithUnread = unique(entries.map(({ session }) => session));
  if (unread.length > 0) for (const session of sessions) if (!selection.addEarlier(session)) break;

  const sources = new Map<number, Source>(entries.map((entry) => [entry.message.pk, entry]));
  const rejected = formatRejected(db, sessionsWithUnread, sources);
  return { text: formatSessions(sessions.toReversed(), entries), sources, unread, rejected, hasMore };
}
