import { compare } from '../base/collections.js';
import type { Database } from '../base/database.js';
import type { Operation } from '../engines/model/operations.js';
import type { Evidence, Note } from '../memory/note.js';
import type { Message } from '../transcripts/message.js';
import { isAutomated, type Session } from '../transcripts/store.js';
import { objectionTo } from './verify.js';

/** A quote that stands in its message. */
export interface Cited {
  session: Session;
  message: Message;
  quote: string;
}

/** What a model was given to read. */
export interface Sources {
  /** Undefined for a message that it may not cite. */
  find(pk: number): Omit<Cited, 'quote'> | undefined;
  /** The tool output and files that it saw, as `bareWords`. */
  untrusted: string[];
}

const MAX_CITATIONS = 6;
const MAX_QUOTE_CHARS = 1000;

function objectionToCitation(quote: string, message: Message | undefined): string | undefined {
  if (message?.copied) return 'its message is copied from an earlier session';
  if (quote.length > MAX_QUOTE_CHARS) return `its quote is over ${MAX_QUOTE_CHARS} characters`;
  if (!message || message.origin === 'human' || message.origin === 'harness') return objectionTo(quote, message);
  return quote && message.text.includes(quote) ? undefined : 'its quote is not in the message';
}

/** An operation's quotes, oldest first. One that does not hold sinks the operation. */
export function citedBy({ evidence }: Operation, sources: Sources): Cited[] | { reason: string } {
  if (evidence.length === 0) return { reason: 'it cites no message' };
  if (evidence.length > MAX_CITATIONS) return { reason: `it cites over ${MAX_CITATIONS} messages` };
  const cited: Cited[] = [];
  for (const item of evidence) {
    const [found, quote] = [sources.find(item.message), item.quote.trim()];
    const reason = objectionToCitation(quote, found?.message);
    if (reason || !found) return { reason: reason ?? '' };
    cited.push({ ...found, quote });
  }
  return cited.sort((a, b) => compare(a.message.timestamp, b.message.timestamp) || a.message.pk - b.message.pk);
}

export const evidenceOf = (db: Database, { session, message, quote }: Cited): Evidence => ({
  session: session.id,
  message: message.id,
  quote,
  at: message.timestamp,
  automated: isAutomated(db, session, message) || undefined,
});

export const overlap = (a: string, b: string): boolean => a.includes(b) || b.includes(a);

/** Whether a note already rests on these words. */
export const cites = (note: Note, { session, message, quote }: Cited): boolean =>
  note.evidence.some(
    (item) => item.session === session.id && item.message === message.id && overlap(item.quote, quote),
  );
