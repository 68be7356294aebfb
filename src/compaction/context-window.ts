import type { Database } from '../storage/database.js';
import type { Session } from '../storage/sessions/sessions.js';
import { digest } from '../util/ids.js';
import { align, isReminder, type SentMessage, type TrackedMessage } from './align.js';
import { type ApiMessage, blocksOf, hasThinking, isToolResult } from './conversation.js';
import { injectedTextOf, isFiller, isInjectedText } from './markers.js';
import { idsWithTheirGroups } from './message-groups.js';
import { type Compaction, type FitState, findCompaction, type ResultSize } from './state.js';
import { recordPrefixes, withValidThinking } from './thinking.js';
import { TokenCounter } from './token-counter.js';
import { estimateJsonTokens, usableWindow } from './tokens.js';
import type { ToolResults } from './tool-results.js';
import {
  applyCompaction,
  type CallerMessage,
  isFromCaller,
  toViewMessage,
  type ViewMessage,
  withEstimate,
} from './view.js';

/** The `usage` of the Messages API. */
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

/**
 * A caller may continue from an earlier result, and so send back the messages that dreamd injected. This takes them
 * out, and finds the compaction that they came from, which is called the carried one.
 */
function removeInjected(
  db: Database,
  session: Session | undefined,
  messages: ApiMessage[],
): { sent: SentMessage[]; carried: Compaction | undefined } {
  let carried: Compaction | undefined;
  const onlyInjected = new Set<number>();
  const sent = messages.map((message, index) => {
    const text = injectedTextOf(message);
    if (!text) return { message, index };
    if (!isFiller(text)) {
      const compaction = findCompaction(db, session, digest(text));
      if (!compaction) return { message, index };
      carried = { ...compaction, text };
    }
    const content = blocksOf(message).filter((block) => !isInjectedText(block) && !isReminder(block));
    if (content.length > 0) return { message: { ...message, content }, index };
    onlyInjected.add(index);
    return { message, index };
  });
  // Without a compaction of this session, injected messages are from another session, and stay where they are.
  return { carried, sent: carried ? sent.filter(({ index }) => !onlyInjected.has(index)) : sent };
}

const coversStartOf = ({ covers }: Compaction, path: number[]): boolean =>
  covers.length < path.length && covers.every((id, at) => id === path[at]);

/**
 * One request, with all that earlier calls persisted, cleared and dropped applied to it. So a caller that sends its
 * full history gets the same as one that continues from the last result, and the cached prefix does not change.
 */
export class ContextWindow {
  /** All of the caller's messages, including those that a compaction drops. */
  readonly tracked: TrackedMessage[];
  /** The tokens that the prompt may take. */
  readonly usable: number;
  /** The entry ids of the messages in the caller's `keep`. */
  readonly keep = new Set<number>();
  compaction: Compaction | undefined;
  view: ViewMessage[] = [];
  /** The checksum of the view, to which the thinking of the next answer will be bound. */
  prefix = 0;
  counter: TokenCounter;
  private readonly overhead: number;

  constructor(
    db: Database,
    session: Session | undefined,
    readonly state: FitState,
    readonly request: WindowRequest,
    readonly results: ToolResults,
  ) {
    const { carried, sent } = removeInjected(db, session, request.messages);
    this.tracked = align(state, sent, carried, results);
    recordPrefixes(request.messages, this.tracked, results);
    const latest = carried?.id === state.compaction ? carried : findCompaction(db, session, state.compaction);
    const isLatestBetter =
      latest?.text && coversStartOf(latest, state.path) && latest.covers.length >= (carried?.covers.length ?? 0);
    this.compaction = isLatestBetter ? latest : carried;
    this.usable = usableWindow(request.window);
    this.overhead = estimateJsonTokens(request.system) + estimateJsonTokens(request.tools);
    this.counter = new TokenCounter(this.overhead, state.measure);
  }

  /** The caller's messages that are in the view. */
  get messages(): CallerMessage[] {
    return this.view.filter(isFromCaller);
  }

  get tokens(): number {
    return this.counter.total(this.view, this.compaction);
  }

  /** The highest entry id in the last result, or -1. The model has not seen a message with a higher one. */
  get lastReturnedId(): number {
    return this.state.returned?.lastLine ?? -1;
  }

  /** The view, but with the messages that are new since the last result as the caller sent them. */
  get unfitted(): ViewMessage[] {
    const { lastReturnedId } = this;
    return this.view.map((item) => {
      const { source, message } = item;
      const isNewAndChanged = source && source.id > lastReturnedId && message !== source.message;
      return isNewAndChanged ? { ...withEstimate(source.message), source } : item;
    });
  }

  /** Builds the view again. Call it after each change to an entry or to the compaction. */
  refresh(): void {
    const { compaction, results } = this;
    const dropped = this.droppedIds();
    const staying = this.tracked.filter(({ id }) => !dropped.has(id)).map((source) => toViewMessage(source, results));
    const valid = withValidThinking(compaction ? applyCompaction(staying, compaction) : staying, results);
    this.view = valid.view;
    this.prefix = valid.prefix;
    for (const { source, lostThinking } of this.messages) if (lostThinking) source.entry.thinkingDropped = true;
  }

  dropThinking(messages: CallerMessage[]): void {
    for (const { source, message } of messages) if (hasThinking(message)) source.entry.thinkingDropped = true;
    this.refresh();
  }

  /** Keeps the messages at these indexes of the request in full. Returns whether that brings back a dropped one. */
  keepMessages(indexes: number[]): boolean {
    const wanted = new Set(indexes);
    for (const { index, id, entry, message } of this.tracked) {
      if (!wanted.has(index)) continue;
      this.keep.add(id);
      // The caller no longer has the full text of such a message.
      if (blocksOf(message).some((block) => isToolResult(block) && this.results.isPlaceholder(block))) continue;
      entry.whole = true;
      delete entry.cleared;
      delete entry.squeezed;
    }
    const { compaction } = this;
    const dropped = this.droppedIds();
    if (!compaction || ![...this.keep].some((id) => dropped.has(id))) return false;
    const staying = new Set([...compaction.kept, ...idsWithTheirGroups(this.tracked, this.keep)]);
    this.compaction = { ...compaction, kept: compaction.covers.filter((id) => staying.has(id)) };
    return true;
  }

  resultSize(view = this.view): ResultSize {
    return {
      usable: this.usable,
      lastLine: view.reduce((last, { source }) => Math.max(last, source?.id ?? -1), -1),
      compaction: this.compaction?.id ?? null,
      overhead: this.overhead,
      estimate: view.reduce((sum, { estimate }) => sum + estimate, this.overhead),
    };
  }

  /** Corrects the estimates by the API's count of the last result. Returns whether that count was new. */
  calibrate(usage: Usage): boolean {
    const { state } = this;
    const counted =
      (usage.input_tokens ?? 0) + (usage.cache_read_input_tokens ?? 0) + (usage.cache_creation_input_tokens ?? 0);
    // A retried call brings the same count again, and that count describes the result before the last.
    const isRetry = counted === state.measure?.counted && this.resultSize().lastLine <= this.lastReturnedId;
    if (counted === 0 || isRetry) return false;
    const size = state.returned ?? this.sizeBeforeLastAnswer();
    state.measure = { ...size, counted };
    const next = this.tracked.find(({ id }) => id > size.lastLine);
    if (next?.message.role === 'assistant') state.measure.reply = { line: next.id, tokens: usage.output_tokens ?? 0 };
    this.counter = new TokenCounter(this.overhead, state.measure);
    return true;
  }

  /** The view, with the caller's own copy of each injected message, on which it may have set `cache_control`. */
  result(): ApiMessage[] {
    return this.view.map(({ message, source }, at) => {
      const given = this.request.messages[at];
      if (source || !given) return message;
      const isCopy =
        injectedTextOf(given) === injectedTextOf(message) && !this.tracked.some(({ index }) => index === at);
      return isCopy ? given : message;
    });
  }

  /** On a session's first call, `usage` describes a request that the caller made without `fit`. */
  private sizeBeforeLastAnswer(): ResultSize {
    const lastAnswer = this.view.findLastIndex(({ message }) => message.role === 'assistant');
    return this.resultSize(lastAnswer > 0 ? this.unfitted.slice(0, lastAnswer) : this.unfitted);
  }

  private droppedIds(): Set<number> {
    const kept = new Set(this.compaction?.kept);
    return new Set(this.compaction?.covers.filter((id) => !kept.has(id)));
  }
}
