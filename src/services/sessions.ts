import { type Receipt, receiptsOf } from '../learn/receipt.js';
import type { ExtractionScheduler } from '../learn/scheduler.js';
import type { Database } from '../storage/database.js';
import { extractionStateOf, type SessionState } from '../storage/jobs/jobs.js';
import { messageSizesAfter, messagesInRange } from '../storage/messages/listing.js';
import { findMessage, positionBefore } from '../storage/messages/messages.js';
import type { Message } from '../storage/messages/types.js';
import { sessionsBefore } from '../storage/sessions/listing.js';
import { getSession, type Session } from '../storage/sessions/sessions.js';
import { notFound } from '../util/errors.js';
import { takeWithinHeap } from '../util/heap.js';
import { newestRows, type RowPage, type RowRange } from './paging.js';
import type { ReadCounter } from './read-counter.js';
import { findScope, type ProjectFinder, type ScopeInput } from './scopes.js';

export interface SessionDependencies {
  db: Database;
  projects: ProjectFinder;
  extraction: Pick<ExtractionScheduler, 'extract'>;
}

export interface SessionDetails extends Session {
  state: SessionState;
  /** Why the last attempt at extraction failed. */
  error: string | null;
  receipts: Receipt[];
}

const ALL_RECEIPTS = -1;

/** The stored sessions and their messages. */
export class SessionService {
  constructor(private readonly deps: SessionDependencies) {}

  /** Newest first, each with only its newest receipt. */
  list(input: ScopeInput, range: RowRange): RowPage<SessionDetails> {
    const filter = findScope(this.deps.projects, input) ?? { project: null, subagent: null };
    return newestRows(
      range,
      (pk, limit) => sessionsBefore(this.deps.db, filter, pk, limit),
      (session) => this.detailsOf(session, 1),
    );
  }

  get(id: string): SessionDetails {
    return this.detailsOf(getSession(this.deps.db, id), ALL_RECEIPTS);
  }

  /** In order. The first page is centred on the message `around`. A page of very long messages has fewer than `limit`. */
  messages(id: string, around: string | undefined, { lastPk, limit }: RowRange, reads: ReadCounter): RowPage<Message> {
    const { db } = this.deps;
    const session = getSession(db, id);
    let start = 0;
    if (around !== undefined) {
      const centre = findMessage(db, id, around);
      if (!centre) throw notFound('message', around, '/v1/sessions/{id}/messages');
      reads.countRead(session.project);
      start = positionBefore(db, session, centre, Math.floor((limit - 1) / 2));
    }
    const sizes = messageSizesAfter(db, session.pk, lastPk ?? start, limit + 1);
    const fitting = takeWithinHeap(sizes.slice(0, limit), ({ bytes }) => bytes);
    const first = fitting[0];
    const last = fitting.at(-1);
    return {
      items: first && last ? messagesInRange(db, session.pk, first.pk, last.pk) : [],
      hasMore: sizes.length > fitting.length,
    };
  }

  /** Reads what is unread in the session now. */
  extract(id: string): Promise<Receipt> {
    return this.deps.extraction.extract(id);
  }

  private detailsOf(session: Session, maxReceipts: number): SessionDetails {
    const { db } = this.deps;
    return { ...session, ...extractionStateOf(db, session), receipts: receiptsOf(db, session, maxReceipts) };
  }
}
