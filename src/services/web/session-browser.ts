import { type Kept, keepQuote } from '../../learn/keep-quote.js';
import { quotesOverlap } from '../../learn/validate/quotes.js';
import type { MemoryStore } from '../../notes/store.js';
import { extractionStateOf, type SessionState } from '../../storage/jobs/jobs.js';
import { messageIdsInOrder, openingText } from '../../storage/messages/listing.js';
import { findMessage } from '../../storage/messages/messages.js';
import type { Message } from '../../storage/messages/types.js';
import { type ReceiptTotals, receiptTotals } from '../../storage/receipts/totals.js';
import { countSessionsIn, sessionsByLastMessage } from '../../storage/sessions/listing.js';
import { getSession, type Session } from '../../storage/sessions/sessions.js';
import { clip } from '../../text/strings.js';
import { unique } from '../../util/collections.js';
import { notFound } from '../../util/errors.js';
import { offsetWithin, type Slice, type SliceRange, sliceOf } from '../paging.js';
import { findScope, type ProjectFinder, projectShown, type ScopeInput } from '../scopes.js';
import { type NotKept, type Outcomes, outcomesOf, ownSentences, whyNotKept } from './message-outcomes.js';

export const SHOWN_CHARS = 4000;
const OPENING_CHARS = 140;
const MESSAGES_BEFORE_A_QUOTE = 10;
const HALF_A_SURROGATE_PAIR = /[\uD800-\uDBFF]$/;

export interface SessionBrowserDependencies {
  store: MemoryStore;
  projects: ProjectFinder;
}

export interface SessionPreview extends Session, ReceiptTotals {
  state: SessionState;
  error: string | null;
  /** The start of the first message that a person typed. */
  opening: string | null;
}

export interface TranscriptQuery extends SliceRange {
  id: string;
  show: 'all' | 'kept' | 'passedOver';
  /** Instead of `offset`: start a few messages before this one, and give its whole text. */
  around?: string | undefined;
}

/** A message whose `text` may be cut short, with what extraction made of it. */
export interface AnnotatedMessage extends Message {
  /** Of the whole text. */
  length: number;
  isRead: boolean;
  kept: { memory: string; quote: string }[];
  /** The reasons that receipts give. */
  passedOver: string[];
  /** The person's own sentences that no note quotes. */
  notKept: (NotKept & { sentence: string })[];
}

function annotate(message: Message, session: Session, outcomes: Outcomes, isWhole: boolean): AnnotatedMessage {
  const text = isWhole ? message.text : message.text.slice(0, SHOWN_CHARS).replace(HALF_A_SURROGATE_PAIR, '');
  const kept = (outcomes.kept.get(message.id) ?? []).map(({ note, quote }) => ({ memory: note.id, quote }));
  const sentences = message.origin === 'human' ? ownSentences(text) : [];
  // The last one may have been cut short with the text.
  if (text !== message.text) sentences.pop();
  const isRead = message.pk <= session.watermark;
  const notKept = new Map<string, NotKept>();
  for (const sentence of sentences) {
    if (notKept.has(sentence.text) || kept.some(({ quote }) => quotesOverlap(quote, sentence.text))) continue;
    notKept.set(sentence.text, whyNotKept(outcomes, message.id, sentence, isRead));
  }
  return {
    ...message,
    text,
    length: message.text.length,
    isRead,
    kept,
    passedOver: unique(outcomes.passedOver.get(message.id)?.map(({ reason }) => reason) ?? []),
    notKept: [...notKept].map(([sentence, why]) => ({ sentence, ...why })),
  };
}

/** The web page's list of sessions, and their transcripts with what was learned from each message. */
export class SessionBrowser {
  constructor(private readonly deps: SessionBrowserDependencies) {}

  /** Ordered by the time of their last message, latest first. */
  list(input: ScopeInput & SliceRange): Slice<SessionPreview> {
    const { db } = this.deps.store;
    const project = projectShown(findScope(this.deps.projects, input), input.only);
    const total = countSessionsIn(db, project);
    const offset = offsetWithin(input, total);
    const sessions = sessionsByLastMessage(db, project, input.limit, offset);
    return { items: sessions.map((session) => this.previewOf(session)), offset, total };
  }

  transcript({
    id,
    show,
    around,
    limit,
    offset,
  }: TranscriptQuery): Slice<AnnotatedMessage> & { session: SessionPreview } {
    const { store } = this.deps;
    const session = getSession(store.db, id);
    const outcomes = outcomesOf(store, session);
    const ids = messageIdsInOrder(store.db, session.pk).filter(
      (message) => show === 'all' || outcomes[show].has(message),
    );
    let start = offset;
    if (around !== undefined) {
      if (!ids.includes(around)) throw notFound('message', around, '/v1/sessions/{id}/messages');
      start = Math.max(0, ids.indexOf(around) - Math.min(MESSAGES_BEFORE_A_QUOTE, limit - 1));
    }
    const slice = sliceOf({ limit, offset: start }, ids, (message) =>
      annotate(findMessage(store.db, id, message) as Message, session, outcomes, message === around),
    );
    return { ...slice, session: this.previewOf(session) };
  }

  /** Makes a note of words that a person typed and that extraction passed over. */
  keep(session: string, message: string, quote: string): Kept {
    const { store } = this.deps;
    return keepQuote(store, getSession(store.db, session), message, quote);
  }

  private previewOf(session: Session): SessionPreview {
    const { db } = this.deps.store;
    const opening = openingText(db, session.pk);
    return {
      ...session,
      ...extractionStateOf(db, session),
      ...receiptTotals(db, session.pk),
      opening: opening === undefined ? null : clip(opening, OPENING_CHARS),
    };
  }
}
