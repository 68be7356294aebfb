import type { JobUsage } from '../llm/spend.js';
import type { Note } from '../notes/note.js';
import type { Database } from '../storage/database.js';
import { exclusionReason, type Message } from '../storage/messages/types.js';
import { lastReceipts, receiptsWithText, saveReceipt, updateReceipt } from '../storage/receipts/receipts.js';
import type { Session } from '../storage/sessions/sessions.js';
import { unique } from '../util/collections.js';
import { isRefusal, type Statement } from './proposal.js';
import type { Outcome } from './reconcile/working-set.js';

export interface Rejection {
  message: string;
  reason: string;
  /** What was proposed, unless it holds a secret or something forgotten. */
  text?: string;
  /** Where in the message's text its quote starts. Absent if it is about all of the message. */
  offset?: number | undefined;
  isTaskRecord?: true;
}

export const TASK_RECORD_PREFIX = 'Task record:';

/** A receipt of an earlier version has only the prefix to show it. */
export const isOfTaskRecord = ({ isTaskRecord, text = '' }: Rejection): boolean =>
  isTaskRecord ?? text.startsWith(TASK_RECORD_PREFIX);

export function offsetOf(quote: string | undefined, message: Message | undefined): number | undefined {
  const offset = quote ? (message?.text.indexOf(quote) ?? -1) : -1;
  return offset === -1 ? undefined : offset;
}

/** What one run read, kept and left, and why. */
export interface Receipt {
  engine: string;
  at: string;
  read: number;
  kept: string[];
  /** Absent in receipts from before there were suggestions. */
  suggested?: string[];
  forgotten: string[];
  rejected: Rejection[];
  changes: string[];
  /** Only where a model was asked. */
  usage?: JobUsage;
}

export const receiptsOf = (db: Database, session: Session, limit: number): Receipt[] =>
  lastReceipts(db, session, limit).map((row) => JSON.parse(row.receipt));

/** Takes the text out of every rejection that repeats something that is being erased. */
export function eraseFromReceipts(db: Database, repeatsIt: (text: string) => boolean): void {
  for (const row of receiptsWithText(db)) {
    const receipt: Receipt = JSON.parse(row.receipt);
    if (!receipt.rejected.some(({ text }) => text && repeatsIt(text))) continue;
    receipt.rejected = receipt.rejected.map((item) =>
      item.text && repeatsIt(item.text)
        ? { message: item.message, offset: item.offset, reason: 'its text was erased' }
        : item,
    );
    updateReceipt(db, { pk: row.pk, receipt: JSON.stringify(receipt) });
  }
}

/** Past this a run starts another receipt, or each round of a huge session would write more than the last. */
const MAX_REJECTIONS = 5000;

const emptyReceipt = (engine: string, at: string): Receipt & { suggested: string[] } => ({
  engine,
  at,
  read: 0,
  kept: [],
  suggested: [],
  forgotten: [],
  rejected: [],
  changes: [],
});

/** The receipt of a run under way. Each round adds to it, and writes the same row again. */
export class ReceiptWriter {
  current: Receipt & { suggested: string[] };
  private pk: number | null = null;

  constructor(engine: string, at: string) {
    this.current = emptyReceipt(engine, at);
  }

  addRound(engine: string, read: Message[], usage?: JobUsage): void {
    if (this.current.rejected.length >= MAX_REJECTIONS) {
      this.current = emptyReceipt(engine, this.current.at);
      this.pk = null;
    }
    this.current.engine = engine;
    this.current.read += read.length;
    if (usage) this.current.usage = usage;
    this.addRejections(
      read.flatMap((message) => {
        const reason = message.origin === 'human' && exclusionReason(message);
        return reason ? { message: message.id, reason } : [];
      }),
    );
  }

  addRejections(rejections: Rejection[]): void {
    this.current.rejected = this.current.rejected.concat(rejections);
  }

  /** `confirmed` are notes that took the place of an agent's, whose quote was found in `read`. */
  addOutcomes(statements: Statement[], outcomes: Outcome[], confirmed: Note[], read: Message[]): void {
    for (const [at, statement] of statements.entries()) this.addOutcome(statement, outcomes[at] ?? { ids: [] }, read);
    this.current.kept.push(...confirmed.map(({ id }) => id));
  }

  private addOutcome({ op, evidence, isCasual }: Statement, outcome: Outcome, read: Message[]): void {
    const receipt = this.current;
    const { message = '', quote } = evidence.at(-1) ?? {};
    if (isRefusal(outcome)) {
      const source = read.find(({ id }) => id === message);
      receipt.rejected.push({ message, offset: offsetOf(quote, source), reason: outcome.reason });
      return;
    }
    const list = op === 'forget' ? receipt.forgotten : receipt.kept;
    list.push(...outcome.ids);
    // Rules had passed over its message, not knowing that it would change a note.
    if (isCasual && op === 'add' && outcome.ids.length > 0)
      receipt.rejected = receipt.rejected.filter((item) => item.message !== message);
  }

  /** Sorts the run's notes into kept and suggested, and drops those that are gone. `current` looks them up. */
  sortKept(current: (ids: string[]) => Note[]): void {
    const ids = unique([...this.current.kept, ...this.current.suggested]);
    const notes = new Map(current(ids).map((note) => [note.id, note]));
    this.current.kept = ids.filter((id) => notes.has(id) && !notes.get(id)?.pending);
    this.current.suggested = ids.filter((id) => notes.get(id)?.pending);
  }

  save(db: Database, session: Session, change: string | undefined): void {
    if (change) this.current.changes.push(change);
    this.pk = saveReceipt(db, this.pk, session, JSON.stringify(this.current));
  }
}
