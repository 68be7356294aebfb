import type { Database } from '../storage/database.js';
import type { Session } from '../storage/sessions.js';
import { digest } from '../util/ids.js';
import { align, type Item, isReminder } from './align.js';
import { type ApiMessage, blocksOf, hasThinking, isResult } from './conversation.js';
import { isBridge, isOwnText, ownTextOf } from './markers.js';
import { type Compaction, type FitState, findCompaction, type Returned } from './state.js';
import { recordPrefixes, withValidThinking } from './thinking.js';
import { jsonTokens, usableWindow } from './tokens.js';
import type { ToolResults } from './tool-results.js';
import { stepsOf } from './turns.js';
import { estimateOf, Gauge, hasItem, layOut, type Shown, type ShownItem, show, showAsIs } from './view.js';

export interface Usage {
  input_tokens?: number | null | undefined;
  output_tokens?: number | null | undefined;
  cache_read_input_tokens?: number | null | undefined;
  cache_creation_input_tokens?: number | null | undefined;
}

export interface WindowRequest {
  messages: ApiMessage[];
  system?: string | unknown[] | undefined;
  tools?: unknown[] | undefined;
  window: number;
}

/** Takes dreamd's own messages out of a conversation that carries on from a result, and finds which result that was. */
function withoutOwn(db: Database, session: Session | undefined, messages: ApiMessage[]) {
  let carried: Compaction | undefined;
  const sent = messages.map((message, index) => {
    const text = ownTextOf(message);
    const compaction = text && !isBridge(text) ? findCompaction(db, session, digest(text)) : undefined;
    if (!text || !(compaction || isBridge(text))) return { message, index, isOwn: false };
    carried = compaction ? { ...compaction, text } : carried;
    const content = blocksOf(message).filter((block) => !isOwnText(block) && !isReminder(block));
    return content.length > 0
      ? { message: { ...message, content }, index, isOwn: false }
      : { message, index, isOwn: true };
  });
  // Without a text that this session wrote, they are from another, and stay where they are.
  return { carried, sent: carried ? sent.filter(({ isOwn }) => !isOwn) : sent };
}

const startsPath = ({ covers }: Compaction, path: number[]): boolean =>
  covers.length < path.length && covers.every((line, at) => line === path[at]);

/**
 * One request, as the model would get it if no layer acted anew: with all that earlier calls persisted, cleared and
 * left out. That makes both ways of calling alike, and keeps the prefix still.
 */
export class Window {
  readonly items: Item[];
  readonly usable: number;
  readonly keep = new Set<number>();
  compaction: Compaction | undefined;
  view: Shown[] = [];
  /** The checksum of the view, to which the thinking of the next answer will be bound. */
  prefix = 0;
  gauge: Gauge;
  private readonly overhead: number;

  constructor(
    db: Database,
    session: Session | undefined,
    readonly state: FitState,
    readonly request: WindowRequest,
    readonly results: ToolResults,
  ) {
    const { carried, sent } = withoutOwn(db, session, request.messages);
    this.items = align(this.state, sent, carried, results);
    recordPrefixes(request.messages, this.items, results);
    const latest = carried?.id === this.state.compaction ? carried : findCompaction(db, session, this.state.compaction);
    const isLatestBetter =
      latest?.text && startsPath(latest, this.state.path) && latest.covers.length >= (carried?.covers.length ?? 0);
    this.compaction = isLatestBetter ? latest : carried;
    this.usable = usableWindow(request.window);
    this.overhead = jsonTokens(request.system) + jsonTokens(request.tools);
    this.gauge = new Gauge(this.overhead, this.state.measure);
  }

  /** The caller's messages that are in the view. */
  get messages(): ShownItem[] {
    return this.view.filter(hasItem);
  }

  get tokens(): number {
    return this.gauge.total(this.view, this.compaction);
  }

  /** The view before any layer has touched the messages that are new since the last result. */
  get unfitted(): Shown[] {
    const lastLine = this.state.returned?.lastLine ?? -1;
    return this.view.map((shown) => {
      const { item, message } = shown;
      return item && item.line > lastLine && message !== item.message ? { ...showAsIs(item.message), item } : shown;
    });
  }

  /** Call it after each change to an entry or to the compaction. */
  refresh(): void {
    const { covers = [], kept = [] } = this.compaction ?? {};
    const gone = new Set(covers);
    for (const line of kept) gone.delete(line);
    const shown = this.items.filter(({ line }) => !gone.has(line)).map((item) => show(item, this.results));
    const valid = withValidThinking(this.compaction ? layOut(shown, this.compaction) : shown, this.results);
    this.view = valid.view;
    this.prefix = valid.prefix;
    for (const { item, lostThinking } of this.messages) if (lostThinking) item.entry.thinkingDropped = true;
  }

  dropThinking(messages: ShownItem[]): void {
    for (const { item, message } of messages) if (hasThinking(message)) item.entry.thinkingDropped = true;
    this.refresh();
  }

  /** Marks the messages at these indexes. Returns whether one had been left out, and now comes back. */
  hold(indexes: number[]): boolean {
    const wanted = new Set(indexes);
    for (const { index, line, entry, message } of this.items) {
      if (!wanted.has(index)) continue;
      this.keep.add(line);
      if (blocksOf(message).some((block) => isResult(block) && this.results.isStandIn(block))) continue;
      entry.whole = true;
      delete entry.cleared;
      delete entry.squeezed;
    }
    const { compaction } = this;
    const isGone = (line: number) => compaction?.covers.includes(line) && !compaction.kept.includes(line);
    if (!compaction || ![...this.keep].some(isGone)) return false;
    const staying = new Set([...compaction.kept, ...this.withPartners(this.items, this.keep)]);
    this.compaction = { ...compaction, kept: compaction.covers.filter((line) => staying.has(line)) };
    return true;
  }

  /** These lines, and those that they cannot stand without, such as the other half of a tool call. */
  withPartners(items: Item[], lines: Set<number>): number[] {
    return stepsOf(items.map(({ message }) => message))
      .map(({ start, end }) => items.slice(start, end).map(({ line }) => line))
      .filter((step) => step.some((line) => lines.has(line)))
      .flat();
  }

  describe(view = this.view): Returned {
    return {
      usable: this.usable,
      lastLine: view.reduce((last, { item }) => Math.max(last, item?.line ?? -1), -1),
      compaction: this.compaction?.id ?? null,
      overhead: this.overhead,
      estimate: this.overhead + estimateOf(view),
    };
  }

  /** Takes in the API's count of the last result. Returns whether it was news. */
  measure(usage: Usage): boolean {
    const { state } = this;
    const counted =
      (usage.input_tokens ?? 0) + (usage.cache_read_input_tokens ?? 0) + (usage.cache_creation_input_tokens ?? 0);
    // A call that is made again brings the same count, which was of the result before.
    const isRepeat = counted === state.measure?.counted && this.describe().lastLine <= (state.returned?.lastLine ?? -1);
    if (counted === 0 || isRepeat) return false;
    const lastAnswer = this.view.findLastIndex(({ message }) => message.role === 'assistant');
    const returned = state.returned ?? this.describe(this.unfitted.slice(0, lastAnswer > 0 ? lastAnswer : undefined));
    const next = this.items.find(({ line }) => line > returned.lastLine);
    const reply = next?.message.role === 'assistant' && {
      reply: { line: next.line, tokens: usage.output_tokens ?? 0 },
    };
    state.measure = { ...returned, counted, ...reply };
    this.gauge = new Gauge(this.overhead, state.measure);
    return true;
  }

  /** The view, with the caller's own copy of each of dreamd's messages, on which it may have set `cache_control`. */
  result(): ApiMessage[] {
    return this.view.map(({ message, item }, at) => {
      const given = this.request.messages[at];
      const isCopy =
        !item && given && ownTextOf(given) === ownTextOf(message) && !this.items.some(({ index }) => index === at);
      return isCopy ? given : message;
    });
  }
}
