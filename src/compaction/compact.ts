import { isDeepStrictEqual } from 'node:util';
import { redacted } from '../llm/redacted.js';
import type { Database } from '../storage/database.js';
import { DreamdError } from '../util/errors.js';
import { type ApiMessage, hasThinking } from './conversation.js';
import { Cutter } from './cut.js';
import { headText, textMessage } from './markers.js';
import { buildNote, MAX_NOTE_TOKENS, writtenNote } from './note.js';
import { type Row, rowsOf } from './observations.js';
import type { Compaction } from './state.js';
import { askForSummary, type Job, MAX_FAILURES, type SummaryParts, summaryBody } from './summary.js';
import { withValidThinking } from './thinking.js';
import { messageTokens, textTokens } from './tokens.js';
import { layOut, type Shown, type ShownItem, withoutThinking } from './view.js';

// Shares of the usable window.
const TARGET = 0.5;
/** Old turns fill it only this far: all that stays is written to the cache again, and brings the next cut nearer. */
const AIM = 0.4;
const NOTE_SHARE = 0.3;
/** A smaller gain is not worth the cache that it costs. */
const LEAST_GAIN = 0.1;
/** When the target is out of reach: how full the window may get, and how much of it the note may have. */
const FALLBACKS = [
  { full: 0.75, note: 0.15 },
  { full: 1, note: 0.1 },
];
const SUMMARY_TAIL = 0.1;
const LEAST_NOTE_TOKENS = 200;

export type CompactParts = SummaryParts & { db: Database };

/** One way to shorten the conversation. */
interface Plan {
  compaction: Compaction;
  view: Shown[];
  tokens: number;
}

/** The note, the summary and the snip: each puts one text in place of the oldest turns. */
export class Compactor {
  readonly cutter: Cutter;
  private readonly usable: number;
  /** The floor with the marker, which is the least that a compaction leaves. */
  private readonly least: number;

  constructor(
    private readonly parts: CompactParts,
    private readonly job: Job,
  ) {
    const { messages, keep, gauge, usable, state } = job.window;
    this.cutter = new Cutter(messages, keep, gauge);
    this.usable = usable;
    const marker = textMessage('user', headText(job.session.id, state.path.length, ' '));
    this.least = this.cutter.floor + messageTokens(marker);
  }

  private plan(layer: Compaction['layer'], dropped: ShownItem[], body: string): Plan {
    const { state, compaction: earlier, messages, gauge, results } = this.job.window;
    const text = headText(this.job.session.id, state.path.length - messages.length + dropped.length, body);
    const compaction = this.cutter.compaction(layer, text, dropped, state.path, earlier);
    const { view } = withValidThinking(layOut(messages, compaction), results);
    return { compaction, view, tokens: gauge.total(view, compaction) };
  }

  /** What must go for a text of `budget` tokens to end up at `share` of the window, what stays, and the rows of all else. */
  private cut(rows: Row[], share: number, budget: number) {
    const dropped = this.cutter.dropFor(this.usable * share - budget - (this.least - this.cutter.floor));
    const gone = new Set(dropped);
    const staying = this.job.window.messages.filter((shown) => !gone.has(shown));
    const present = new Set<number | undefined>(staying.map(({ item }) => item.line));
    return { dropped, staying, rows: rows.filter(({ line }) => !present.has(line)) };
  }

  private roomAt(share: number): number {
    return Math.floor(this.usable * share - this.least);
  }

  /** How much of `wanted` a text can have, or 0 if too little to be of use. */
  private budgetFor(wanted: number): number {
    if (this.roomAt(TARGET) >= Math.min(wanted, Math.max(LEAST_NOTE_TOKENS, this.usable / 20)))
      return Math.min(wanted, this.roomAt(TARGET));
    const step = FALLBACKS.find(({ full }) => this.roomAt(full) >= LEAST_NOTE_TOKENS);
    if (!step) return 0;
    return Math.floor(Math.min(wanted, this.roomAt(step.full), Math.max(LEAST_NOTE_TOKENS, this.usable * step.note)));
  }

  /** What the fork reads: the conversation as the cache has it, or if that is too long, the note and the newest turns. */
  private forkedView(dropped: ShownItem[], withNote: () => Shown[]): Shown[] {
    const { view, tokens, state, gauge, compaction } = this.job.window;
    if (tokens <= this.usable) return view;
    const lastLine = state.returned?.lastLine ?? -1;
    const cached = view.filter(({ item }) => !item || item.line <= lastLine);
    const holdsAll = dropped.length > 0 && dropped.every(({ item }) => item.line <= lastLine);
    return holdsAll && gauge.total(cached, compaction) <= this.usable ? cached : withNote();
  }

  /** Thinking is valid only in the caller's very request. It is of use only there too, where it shares the cache. */
  private forkedMessages(view: Shown[]): ApiMessage[] {
    const messages = view.map(({ message }) => message);
    if (!messages.some(hasThinking)) return messages;
    const { system, tools } = this.job.window.request;
    const anthropicPrefix = { model: this.job.model, system, tools, messages };
    const sent = redacted({ system: '', context: '', turns: [], anthropicPrefix }).anthropicPrefix;
    const isCallersRequest = this.job.model !== undefined && isDeepStrictEqual(sent, anthropicPrefix);
    return isCallersRequest ? messages : view.map((shown) => withoutThinking(shown).message);
  }

  private async summary(rows: Row[], notePlan: (share: number) => Plan): Promise<Plan | undefined> {
    const room = this.budgetFor(this.usable);
    const cut = this.cut(rows, TARGET, room - Math.min(room / 4, this.usable * SUMMARY_TAIL));
    const tail = cut.staying.filter((shown) => !this.cutter.isPinned(shown));
    const left = room - this.cutter.sum(tail);
    const messages = this.forkedMessages(this.forkedView(cut.dropped, () => notePlan(0.95).view));
    const summary = await askForSummary(this.parts, this.job, messages, left);
    if (summary === undefined) return undefined;
    return this.plan('summary', cut.dropped, summaryBody(this.parts, this.job, summary, { ...cut, room: left }));
  }

  /** The cheapest layer that is enough, or undefined if the conversation is better left as it is. */
  async choose(): Promise<Compaction | undefined> {
    const { session, window } = this.job;
    const { tokens, state } = window;
    const isWorthIt = (left: number): boolean =>
      left <= this.usable && (tokens > this.usable || tokens - left >= this.usable * LEAST_GAIN);
    if (tokens <= this.usable && (this.cutter.dropFor(0).length === 0 || !isWorthIt(this.least))) return undefined;

    const rows = rowsOf(this.parts.db, session, state);
    const written = writtenNote(this.parts.db, session, state);
    const most = Math.floor(Math.max(LEAST_NOTE_TOKENS, Math.min(MAX_NOTE_TOKENS, this.usable * NOTE_SHARE)));
    const needed = textTokens(buildNote(rows, written, most).text);
    const budget = this.budgetFor(Math.min(most, Math.ceil(needed * 1.1) + LEAST_NOTE_TOKENS));
    const notePlan = (share: number): Plan & { isEnough: boolean } => {
      const cut = this.cut(rows, share, budget);
      const { text, isEnough } = buildNote(cut.rows, written, budget);
      return { ...this.plan('note', cut.dropped, text), isEnough };
    };

    const note = budget > 0 ? notePlan(AIM) : undefined;
    if (note && isWorthIt(note.tokens)) {
      const isEnough = note.isEnough && note.tokens <= this.usable * TARGET;
      const mayAsk = !isEnough && this.parts.model.isOn && state.failures < MAX_FAILURES;
      const summary = mayAsk ? await this.summary(rows, notePlan) : undefined;
      return (summary && isWorthIt(summary.tokens) ? summary : note).compaction;
    }
    if (tokens <= this.usable) return undefined;
    const snip = this.plan('snip', this.cut(rows, TARGET, 0).dropped, '');
    return snip.tokens <= this.usable ? snip.compaction : undefined;
  }

  /** Whether the thinking alone should go: that reaches the target, or the window overflows and no turn can go. */
  get isThinkingEnough(): boolean {
    const { tokens, messages, gauge } = this.job.window;
    const saved = messages.reduce((sum, shown) => sum + gauge.of(shown), 0) - this.cutter.sum(messages);
    if (saved <= 0) return false;
    return tokens - saved <= this.usable * TARGET || (tokens > this.usable && this.cutter.dropFor(0).length === 0);
  }

  /** Whether what must stay leaves no room for a note. */
  get isCramped(): boolean {
    return this.job.window.tokens > this.usable && this.roomAt(1) < LEAST_NOTE_TOKENS;
  }

  cannotFit(): DreamdError {
    const { window } = this.job.window.request;
    return new DreamdError(
      'cannot_fit',
      `The conversation cannot fit the ${this.usable} usable tokens of a window of ${window}. With all else left out it takes ${Math.ceil(Math.min(this.least, this.job.window.tokens))}: ${this.cutter.explain()}.`,
      'Shorten the largest of these, or use a larger window. The messages are stored.',
    );
  }
}
