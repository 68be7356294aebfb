import { escaped, messageEntry, typedText } from '../../learn/digest.js';
import { receiptsOf } from '../../learn/receipt.js';
import type { Source } from '../../learn/validate/citations.js';
import type { Database } from '../../storage/database.js';
import type { Message } from '../../storage/message.js';
import { lastSpokenBefore, promptsBetween } from '../../storage/messages/dreams.js';
import { type DreamedSession, sessionsInScope } from '../../storage/sessions/dreams.js';
import { findMessage, isScripted, type Session } from '../../storage/sessions.js';
import { bothEnds, byteLength, clip } from '../../text/strings.js';
import { groupBy } from '../../util/collections.js';
import type { ScopeWork } from './scope-work.js';

// What the person typed, over many sessions. Habits show only there.

const TYPED_CHARS = { unread: 700, earlier: 200 };
const CONTEXT_CHARS = 200;
const SHORT_REPLY_CHARS = 120;
/** Of one session. It is more than all the calls of a dream have room for. */
const MAX_MESSAGES = 5000;
const MAX_REJECTED = 15;
/** The share of the room that is kept for what earlier dreams have read, since a habit may be older than the last. */
const EARLIER_SHARE = 1 / 4;

/** Newest first. A session that is stored for search only is read only if the dream names it. */
function sessionsOf({ work: { store, dream }, scope }: ScopeWork): DreamedSession[] {
  return sessionsInScope(store.db, scope).flatMap((session) => {
    if (!dream.sessions) return session.learn && !isScripted(store.db, session) ? session : [];
    return dream.sessions.includes(session.id)
      ? { ...session, dreamedUpTo: 0, watermark: Number.MAX_SAFE_INTEGER }
      : [];
  });
}

interface Shown extends Source {
  entry: string;
}

/** A short reply means little without the end of what it answers. */
function questionBefore(db: Database, session: Session, reply: Message): Shown[] {
  const message = reply.text.length < SHORT_REPLY_CHARS ? lastSpokenBefore(db, session.pk, reply.pk) : undefined;
  if (message?.role !== 'assistant' || reply.origin !== 'human') return [];
  return [
    {
      session,
      message,
      entry: messageEntry(message, escaped(message.text.slice(-CONTEXT_CHARS).toWellFormed()), ' part="true"'),
    },
  ];
}

export interface Typed {
  text: string;
  sources: Map<number, Source>;
  /** The pks of the messages that no dream had read. */
  unread: number[];
  /** What extraction proposed in those sessions, and the validator rejected. */
  rejected: string;
  /** Whether some that no dream has read had no room. */
  hasMore: boolean;
}

/** The messages that no dream has read, newest session first, then earlier ones as far as there is room. */
export function typedSince(scoped: ScopeWork, maxBytes: number, skipped: ReadonlySet<number>): Typed {
  const { db } = scoped.work.store;
  const sessions = sessionsOf(scoped);
  const shown: Shown[] = [];
  const unread: number[] = [];
  let room = maxBytes;
  const take = (session: Session, [after, upTo]: [number, number], isUnread: boolean): boolean => {
    const prompts = promptsBetween(db, { session: session.pk, after, upTo, limit: MAX_MESSAGES });
    for (const message of prompts.filter(({ pk }) => !skipped.has(pk))) {
      const entry = messageEntry(
        message,
        bothEnds(typedText(message.text), TYPED_CHARS[isUnread ? 'unread' : 'earlier']),
      );
      const items = [...(isUnread ? questionBefore(db, session, message) : []), { session, message, entry }];
      const bytes = byteLength(items.map((item) => item.entry).join('\n'));
      if (shown.length > 0 && bytes > room - (isUnread ? maxBytes * EARLIER_SHARE : 0)) return false;
      room -= bytes;
      shown.push(...items);
      if (isUnread) unread.push(message.pk);
    }
    return true;
  };
  const hasMore = !sessions.every((session) => take(session, [session.dreamedUpTo, session.watermark], true));
  const newSessions = [...new Set(shown.map(({ session }) => session))];
  if (unread.length > 0) sessions.every((session) => take(session, [0, session.dreamedUpTo], false));

  const sources = new Map<number, Source>(shown.map((item) => [item.message.pk, item]));
  const rejected = newSessions
    .flatMap((session) =>
      receiptsOf(db, session, -1).flatMap((receipt) => receipt.rejected.map((item) => ({ ...item, session }))),
    )
    .flatMap(({ session, message: id, text, reason }) => {
      const message = text && !text.startsWith('Task record:') ? findMessage(db, session.id, id) : undefined;
      return message && message.origin !== 'harness' ? { session, message, text: text ?? '', reason } : [];
    })
    .slice(0, MAX_REJECTED)
    .map(({ session, message, text, reason }) => {
      const cited = sources.has(message.pk)
        ? ''
        : `\n${messageEntry(message, escaped(bothEnds(message.text, TYPED_CHARS.unread)))}`;
      sources.set(message.pk, { session, message });
      return `- ${escaped(clip(text, 300))} (from message ${message.pk}; ${reason})${cited}`;
    });
  const bySession = groupBy(
    shown.toSorted((a, b) => a.message.pk - b.message.pk),
    ({ session }) => session,
  );
  const text = sessions
    .toReversed()
    .flatMap((session) =>
      bySession.has(session)
        ? `<session>\n${bySession
            .get(session)
            ?.map(({ entry }) => entry)
            .join('\n')}\n</session>`
        : [],
    )
    .join('\n');
  return { text, sources, unread, rejected: rejected.join('\n'), hasMore };
}
