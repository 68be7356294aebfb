import { unique } from '../base/collections.js';
import type { Database } from '../base/database.js';
import { breathe } from '../base/time.js';
import type { Engine, Reading, Rejection } from '../engines/engine.js';
import type { Draft } from '../memory/draft.js';
import { type Disowned, recordDisowned } from '../memory/forgotten.js';
import { visibleScopes } from '../memory/layout.js';
import type { MemoryStore } from '../memory/store.js';
import type { Message } from '../transcripts/message.js';
import { getSession, isAutomated, messagesAfter, type Session } from '../transcripts/store.js';
import { advance, complete } from './jobs.js';
import { Learner } from './learner.js';
import { awaitingAny, confirmQuotes } from './quoted.js';
import { summarize } from './summary.js';
import { objectionTo } from './verify.js';

/** What one run read, kept and left, and why. */
export interface Receipt {
  engine: string;
  at: string;
  read: number;
  kept: string[];
  forgotten: string[];
  rejected: Rejection[];
  changes: string[];
}

const SLICE_MESSAGES = 200;

export const receiptsOf = (db: Database, session: Session, limit: number): Receipt[] =>
  db
    .all<{ receipt: string }>(
      'SELECT receipt FROM receipts WHERE session = ? ORDER BY pk DESC LIMIT ?',
      session.pk,
      limit,
    )
    .map((row) => JSON.parse(row.receipt))
    .reverse();

/** The notes that the message typed before this one taught, for "forget that". */
function taughtJustBefore(store: MemoryStore, draft: Draft, session: Session, message: Message): string[] {
  const sql = "SELECT id FROM messages WHERE session = ? AND pk < ? AND origin = 'human' ORDER BY pk DESC LIMIT 1";
  const previous = store.db.value<string>(sql, session.pk, message.pk);
  return draft
    .applyTo(store.catalog.notes(visibleScopes(session)))
    .filter(
      ({ evidence }) =>
        evidence.length === 1 && evidence[0]?.session === session.id && evidence[0].message === previous,
    )
    .map((note) => note.id);
}

/** Verifies the proposals and drafts their edits. Returns what must not be served or learned again. */
function weigh(
  store: MemoryStore,
  draft: Draft,
  session: Session,
  messages: Message[],
  reading: Reading,
  receipt: Receipt,
): Disowned[] {
  receipt.rejected.push(...reading.passedOver);
  if (reading.proposals.length === 0) return [];
  const learner = new Learner(store, draft, session, store.catalog.notes(visibleScopes(session)));
  const disowned: Disowned[] = [];
  for (const proposal of reading.proposals) {
    const message = messages.find(({ id }) => id === proposal.message);
    const objection = objectionTo(proposal.quote, message);
    if (objection || !message) {
      receipt.rejected.push({ message: proposal.message, reason: objection ?? '' });
      continue;
    }
    const at = message.timestamp;
    const automated = isAutomated(store.db, session, message) || undefined;
    const outcome =
      proposal.op === 'keep'
        ? learner.keep(proposal, [{ session: session.id, message: message.id, quote: proposal.quote, at, automated }])
        : learner.forget(proposal, at, proposal.about ? [] : taughtJustBefore(store, draft, session, message));
    if (proposal.op === 'forget' && proposal.about && !proposal.isCasual && session.subagent === null)
      disowned.push({ kind: 'request', text: proposal.about, at });
    if (proposal.op === 'keep' && 'isReplaced' in outcome) disowned.push({ kind: 'replaced', text: proposal.body, at });
    if ('reason' in outcome) receipt.rejected.push({ message: message.id, reason: outcome.reason });
    else if (outcome.ids.length > 0) {
      (proposal.op === 'keep' ? receipt.kept : receipt.forgotten).push(...outcome.ids);
      if (proposal.op === 'keep' && proposal.onlyToReplace)
        receipt.rejected = receipt.rejected.filter((item) => item.message !== message.id);
    }
  }
  const alive = new Set(draft.applyTo(store.catalog.notes(visibleScopes(session))).map((note) => note.id));
  receipt.kept = unique(receipt.kept).filter((id) => alive.has(id));
  return disowned;
}

/** Reads a session from its watermark to its end. Each slice commits its notes, its receipt and the watermark as one. */
export async function extractSession(
  store: MemoryStore,
  engine: Engine,
  id: string,
  signal: AbortSignal,
): Promise<Receipt> {
  const { db } = store;
  const receipt: Receipt = {
    engine: engine.name,
    at: store.draft().now,
    read: 0,
    kept: [],
    forgotten: [],
    rejected: [],
    changes: [],
  };
  let receiptPk: number | null = null;
  for (;;) {
    signal.throwIfAborted();
    const session = getSession(db, id);
    const messages = messagesAfter(db, session, session.watermark, SLICE_MESSAGES);
    const last = messages.at(-1);
    if (!last) {
      store.assertWritable();
      summarize(store, session);
      complete(db, session);
      return receipt;
    }
    const reading = await engine.read(messages.filter((message) => !message.copied));
    for (const { id: message, copied, origin } of messages) {
      if (copied && origin === 'human') reading.passedOver.push({ message, reason: 'copied from an earlier session' });
    }
    const draft = store.draft();
    const disowned = weigh(store, draft, session, messages, reading, receipt);
    const projectScopes = store.catalog.scopes().filter(({ project }) => project === session.project);
    const awaiting = awaitingAny(draft.applyTo(store.catalog.notes(projectScopes)), messages);
    receipt.kept = unique([...receipt.kept, ...confirmQuotes(store, draft, awaiting).map((note) => note.id)]);
    receipt.read += messages.length;
    store.commit(draft.edits(), {
      cause: 'extract',
      source: id,
      alongside: (change) => {
        if (change) receipt.changes.push(change.id);
        for (const item of disowned) recordDisowned(db, session, item);
        receiptPk = db.insert(
          'INSERT OR REPLACE INTO receipts VALUES (?, ?, ?)',
          receiptPk,
          session.pk,
          JSON.stringify(receipt),
        );
        advance(db, session, last.pk);
      },
    });
    await breathe();
  }
}
