import { isDeepStrictEqual } from 'node:util';
import { redacted } from '../llm/redacted.js';
import type { Database } from '../storage/database.js';
import { DreamdError } from '../util/errors.js';
import type { ContextWindow } from './context-window.js';
import { type ApiMessage, hasThinking } from './conversation.js';
import { CutPlanner } from './cut-planner.js';
import type { FitCall } from './fit-call.js';
import { compactionText, textMessage } from './markers.js';
import { buildSessionNote, MAX_SESSION_NOTE_TOKENS, storedSessionNote } from './session-note/build.js';
import type { Compaction } from './state.js';
import { askForSummary, MAX_FAILURES, type SummaryDependencies, summaryBody } from './summary.js';
import { withValidThinking } from './thinking.js';
import { estimateTextTokens, estimateTokens } from './tokens.js';
import { type TranscriptRow, transcriptRows } from './transcript-rows.js';
import { applyCompaction, type CallerMessage, type ViewMessage, withoutThinking } from './view.js';

// Shares of the usable window.
/** A compaction should leave the window at most this full. */
const TARGET_SHARE = 0.5;
/** Old turns fill it only this far: all that stays is written to the cache again, and brings the next cut nearer. */
const REFILL_SHARE = 0.4;
const MAX_SESSION_NOTE_SHARE = 0.3;
/** A smaller gain is not worth the cache that it costs. */
const MIN_GAIN_SHARE = 0.1;
/** When the target is out of reach: how full the window may get, and how much of it the compaction's text may take. */
const FALLBACKS = [
  { full: 0.75, text: 0.15 },
  { full: 1, text: 0.1 },
];
/** For the newest turns, which stay beside a summary. */
const SUMMARY_TAIL_SHARE = 0.1;
/** For what the model reads to write a summary, when the conversation itself is too long. */
const SUMMARY_INPUT_SHARE = 0.95;

/** A shorter session note or summary is of no use. */
const MIN_TEXT_TOKENS = 200;

export type CompactorDependencies = SummaryDependencies & { db: Database };

/** One way to shorten the conversation. */
interface Plan {
  compaction: Compaction;
  view: ViewMessage[];
  tokens: number;
}

interface Cut {
  dropped: CallerMessage[];
  staying: CallerMessage[];
  /** The transcript without the messages that stay, and so what the compaction's text must tell of. */
  rows: TranscriptRow[];
}

/**
 * Chooses among the layers that put one text in place of the oldest turns: a session note, a model's summary, or a bare
 * marker (`snip`). It plans for the window as it is now, so make a new one after any change to that.
 */
export class Compactor {
  readonly planner: CutPlanner;
  private readonly window: ContextWindow;
  private readonly usable: number;
  /** The least that a compaction leaves: the messages that must stay, and the marker. */
  private readonly minTokens: number;

  constructor(
    private readonly dependencies: CompactorDependencies,
    private readonly call: FitCall,
  ) {
    const { messages, keep, counter, usable, state } = call.window;
    this.window = call.window;
    this.planner = new CutPlanner(messages, keep, counter);
    this.usable = usable;
    const marker = textMessage('user', compactionText(call.session.id, state.path.length, ' '));
    this.minTokens = this.planner.minTokens + estimateTokens(marker);
  }

  /** Whether the window overflows, and what must stay leaves no room for a session note. */
  get needsTruncation(): boolean {
    return this.overflows && this.roomAt(1) < MIN_TEXT_TOKENS;
  }

  /** Whether only the thinking should go: that reaches the target, or the window overflows and no turn can go. */
  get shouldDropThinking(): boolean {
    const { tokens, messages, counter } = this.window;
    const saved = messages.reduce((sum, item) => sum + counter.count(item), 0) - this.planner.tokensOf(messages);
    if (saved <= 0) return false;
    return tokens - saved <= this.usable * TARGET_SHARE || (this.overflows && !this.planner.canDropAny);
  }

  /** The cheapest compaction that is enough. Undefined if none is worth making, or none fits. */
  async choose(): Promise<Compaction | undefined> {
    const canGain = this.planner.canDropAny && this.isWorthwhile(this.minTokens);
    if (!this.overflows && !canGain) return undefined;
    const rows = transcriptRows(this.dependencies.db, this.call.session, this.window.state);
    const plan = (await this.planWithText(rows)) ?? this.planSnip(rows);
    return plan?.compaction;
  }

  cannotFit(): DreamdError {
    const { request, tokens } = this.window;
    return new DreamdError(
      'cannot_fit',
      `The conversation cannot fit the ${this.usable} usable tokens of a window of ${request.window}. With all else left out it takes ${Math.ceil(Math.min(this.minTokens, tokens))}: ${this.planner.describeMinTokens()}.`,
      'Shorten the largest of these, or use a larger window. The messages are stored.',
    );
  }

  private get overflows(): boolean {
    return this.window.tokens > this.usable;
  }

  private isWorthwhile(tokensAfter: number): boolean {
    if (tokensAfter > this.usable) return false;
    return this.overflows || this.window.tokens - tokensAfter >= this.usable * MIN_GAIN_SHARE;
  }

  /** A session note, or a summary if the session note loses too much or misses the target. */
  private async planWithText(rows: TranscriptRow[]): Promise<Plan | undefined> {
    const { db, model } = this.dependencies;
    const { state } = this.window;
    const stored = storedSessionNote(db, this.call.session, state);
    const allowed = Math.min(MAX_SESSION_NOTE_TOKENS, this.usable * MAX_SESSION_NOTE_SHARE);
    const maxTokens = Math.floor(Math.max(MIN_TEXT_TOKENS, allowed));
    const needed = estimateTextTokens(buildSessionNote(rows, stored, maxTokens).text);
    const budget = this.budgetFor(Math.min(maxTokens, Math.ceil(needed * 1.1) + MIN_TEXT_TOKENS));
    if (budget <= 0) return undefined;

    const planSessionNote = (share: number): Plan & { isEnough: boolean } => {
      const cut = this.cut(rows, share, budget);
      const { text, isEnough } = buildSessionNote(cut.rows, stored, budget);
      return { ...this.plan('note', cut.dropped, text), isEnough };
    };
    const sessionNote = planSessionNote(REFILL_SHARE);
    if (!this.isWorthwhile(sessionNote.tokens)) return undefined;
    const isEnough = sessionNote.isEnough && sessionNote.tokens <= this.usable * TARGET_SHARE;
    if (isEnough || !model.isOn || state.failures >= MAX_FAILURES) return sessionNote;

    const summary = await this.planSummary(rows, () => planSessionNote(SUMMARY_INPUT_SHARE).view);
    return summary && this.isWorthwhile(summary.tokens) ? summary : sessionNote;
  }

  /** `shortenedView` gives the conversation with a session note, for when it is too long for the model to read. */
  private async planSummary(rows: TranscriptRow[], shortenedView: () => ViewMessage[]): Promise<Plan | undefined> {
    const budget = this.budgetFor(this.usable);
    const tailTokens = Math.min(budget / 4, this.usable * SUMMARY_TAIL_SHARE);
    const cut = this.cut(rows, TARGET_SHARE, budget - tailTokens);
    const tail = cut.staying.filter((item) => !this.planner.isPinned(item));
    const room = budget - this.planner.tokensOf(tail);
    const messages = this.summaryInput(this.cachedView(cut.dropped) ?? shortenedView());
    const summary = await askForSummary(this.dependencies, this.call, messages, room);
    if (summary === undefined) return undefined;
    return this.plan('summary', cut.dropped, summaryBody(this.dependencies, this.call, summary, { ...cut, room }));
  }

  /** The last resort, and so only for a window that overflows. */
  private planSnip(rows: TranscriptRow[]): Plan | undefined {
    if (!this.overflows) return undefined;
    const snip = this.plan('snip', this.cut(rows, TARGET_SHARE, 0).dropped, '');
    return snip.tokens <= this.usable ? snip : undefined;
  }

  private plan(layer: Compaction['layer'], dropped: CallerMessage[], body: string): Plan {
    const { state, compaction: earlier, messages, counter, results } = this.window;
    const text = compactionText(this.call.session.id, state.path.length - messages.length + dropped.length, body);
    const compaction = this.planner.compaction(layer, text, dropped, state.path, earlier);
    const { view } = withValidThinking(applyCompaction(messages, compaction), results);
    return { compaction, view, tokens: counter.total(view, compaction) };
  }

  /** The cut after which the conversation, with a text of `textTokens`, fills `share` of the window. */
  private cut(rows: TranscriptRow[], share: number, textTokens: number): Cut {
    const markerTokens = this.minTokens - this.planner.minTokens;
    const dropped = this.planner.messagesToDrop(this.usable * share - textTokens - markerTokens);
    const gone = new Set(dropped);
    const staying = this.window.messages.filter((item) => !gone.has(item));
    const stayingIds = new Set<number | undefined>(staying.map(({ source }) => source.id));
    return { dropped, staying, rows: rows.filter(({ entryId }) => !stayingIds.has(entryId)) };
  }

  /** The tokens that are left for a text if the window is filled to `share`. */
  private roomAt(share: number): number {
    return Math.floor(this.usable * share - this.minTokens);
  }

  /** How many of the `wanted` tokens a text can have, or 0 if too few to be of use. */
  private budgetFor(wanted: number): number {
    const room = this.roomAt(TARGET_SHARE);
    const leastUseful = Math.min(wanted, Math.max(MIN_TEXT_TOKENS, this.usable / 20));
    if (room >= leastUseful) return Math.min(wanted, room);
    const fallback = FALLBACKS.find(({ full }) => this.roomAt(full) >= MIN_TEXT_TOKENS);
    if (!fallback) return 0;
    const allowed = Math.max(MIN_TEXT_TOKENS, this.usable * fallback.text);
    return Math.floor(Math.min(wanted, this.roomAt(fallback.full), allowed));
  }

  /** The conversation as the provider's cache has it, provided that it fits and holds all the dropped messages. */
  private cachedView(dropped: CallerMessage[]): ViewMessage[] | undefined {
    const { view, lastReturnedId, counter, compaction } = this.window;
    if (!this.overflows) return view;
    const cached = view.filter(({ source }) => !source || source.id <= lastReturnedId);
    const holdsAll = dropped.length > 0 && dropped.every(({ source }) => source.id <= lastReturnedId);
    return holdsAll && counter.total(cached, compaction) <= this.usable ? cached : undefined;
  }

  /**
   * The messages from which the model writes a summary. Thinking is kept only if the request will be exactly the
   * caller's: in any other it is invalid, and there is no cache to share.
   */
  private summaryInput(view: ViewMessage[]): ApiMessage[] {
    const messages = view.map(({ message }) => message);
    if (!messages.some(hasThinking)) return messages;
    const { system, tools } = this.window.request;
    const anthropicPrefix = { model: this.call.model, system, tools, messages };
    const sent = redacted({ system: '', context: '', turns: [], anthropicPrefix }).anthropicPrefix;
    const isCallersRequest = this.call.model !== undefined && isDeepStrictEqual(sent, anthropicPrefix);
    return isCallersRequest ? messages : view.map((item) => withoutThinking(item).message);
  }
}
