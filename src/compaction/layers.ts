import { isDeepStrictEqual } from 'node:util';
import { DreamdError } from '../util/errors.js';
import { type Clock, HOUR } from '../util/time.js';
import { clearOldResults, contextManagementFor } from './clear-tool-results.js';
import { Compactor, type CompactorDependencies } from './compactor.js';
import type { ContextWindow, Usage } from './context-window.js';
import { type ApiMessage, blocksOf, isToolResult } from './conversation.js';
import type { FitCall } from './fit-call.js';
import { CLEARED } from './markers.js';
import { saveCompaction, saveState } from './state.js';
import { truncateToolResult } from './truncate.js';

/**
 * The ways to shorten a conversation, cheapest first, under their names in the API:
 * - `persist` moves a large tool result to a file, and leaves a preview.
 * - `micro` clears old tool results, or drops old thinking.
 * - `note`, `summary` and `snip` replace the oldest turns with a session note, a model's summary or a bare marker.
 */
export const LAYERS = ['persist', 'micro', 'note', 'summary', 'snip'] as const;
type Layer = (typeof LAYERS)[number];
export const LEVELS = ['ok', 'warn', 'critical'] as const;

const WARN_SHARE = 0.6;
const CRITICAL_SHARE = 0.8;
const CACHE_LIFE_MS = HOUR;
/** The time of a call is only compared with an hour, so a burst of calls that change nothing else costs one write. */
const CALL_TIME_GRAIN_MS = 10_000;

export interface FitOptions {
  keep?: number[] | undefined;
  usage?: Usage | undefined;
  lastCallAt?: number | undefined;
}

export interface Fitted {
  messages: ApiMessage[];
  tokens: { before: number; after: number };
  applied: Layer[];
  level: (typeof LEVELS)[number];
  keep: number[];
  thinkingDropped: number;
  contextManagement?: ReturnType<typeof contextManagementFor>;
}

/** Refuses a request with no messages of the caller's, or a `keep` index that the conversation has never had. */
export function checkRequest({ request, state, tracked }: ContextWindow, keep: number[] = []): void {
  if (tracked.length === 0)
    throw new DreamdError(
      'invalid_request',
      "messages: holds only dreamd's own text.",
      'Add the turns that follow it.',
    );
  const { length } = request.messages;
  // An index may date from before dreamd shortened the conversation.
  const beyond = keep.find((index) => index >= Math.max(length, state.path.length));
  if (beyond === undefined) return;
  throw new DreamdError(
    'invalid_request',
    `keep: ${beyond} is past the last message, whose index is ${length - 1}.`,
    'Give indexes into `messages`, counted from 0.',
  );
}

/** Whether the view has a preview where the caller sent a full tool result. */
const hasNewPreview = ({ messages }: ContextWindow): boolean =>
  messages.some(({ message, source }) => {
    if (message === source.message) return false;
    const original = blocksOf(source.message);
    return blocksOf(message).some(
      (block, at) => isToolResult(block) && block !== original[at] && block.content !== CLEARED,
    );
  });

function levelOf(tokens: number, usable: number): Fitted['level'] {
  if (tokens >= usable * CRITICAL_SHARE) return 'critical';
  return tokens >= usable * WARN_SHARE ? 'warn' : 'ok';
}

/** Shortens a window that is nearly full, and adds to `applied`. Returns whether it made a new compaction. */
async function compact(dependencies: CompactorDependencies, call: FitCall, applied: Set<Layer>): Promise<boolean> {
  const { window } = call;
  let compactor = new Compactor(dependencies, call);
  while (compactor.needsTruncation) {
    const layer = truncateToolResult(call, compactor.planner);
    if (!layer) break;
    applied.add(layer);
    compactor = new Compactor(dependencies, call);
  }
  if (compactor.shouldDropThinking) {
    window.dropThinking(compactor.planner.losingThinking);
    applied.add('micro');
    if (window.tokens <= window.usable) return false;
    compactor = new Compactor(dependencies, call);
  }
  const compaction = await compactor.choose();
  if (!compaction) {
    if (window.tokens > window.usable) throw compactor.cannotFit();
    return false;
  }
  window.compaction = compaction;
  window.refresh();
  return true;
}

/** Records in the state what this call returns, for the next call to compare with. */
function rememberResult(window: ContextWindow, now: number): void {
  const { state } = window;
  state.compaction = window.compaction?.id ?? null;
  state.returned = window.resultSize();
  const last = window.messages.at(-1)?.source;
  if (last) last.entry.nextPrefix = window.prefix;
  if (Math.abs(now - (state.calledAt ?? 0)) > CALL_TIME_GRAIN_MS) state.calledAt = now;
}

/** Runs the layers, cheapest first, and saves what they decided. If it throws, nothing is saved. */
export async function applyLayers(
  dependencies: CompactorDependencies & { clock: Clock },
  call: FitCall,
  options: FitOptions,
): Promise<Fitted> {
  const { db, clock } = dependencies;
  const { window, session } = call;
  const { state, usable } = window;
  const now = clock();
  const applied = new Set<Layer>();

  const hasRestoredMessages = window.keepMessages(options.keep ?? []);
  window.refresh();
  const hasNewCount = window.calibrate(options.usage ?? {});
  const before = window.counter.total(window.unfitted, window.compaction);
  const isCacheCold = now - (options.lastCallAt ?? state.calledAt ?? now) > CACHE_LIFE_MS;
  // A result that is sent back unchanged is not compacted again.
  const isLastResult = !hasNewCount && before <= usable && isDeepStrictEqual(window.resultSize(), state.returned);

  if (isCacheCold && clearOldResults(window)) applied.add('micro');
  const shouldCompact = window.tokens >= usable * CRITICAL_SHARE && !isLastResult;
  const hasCompacted = shouldCompact && (await compact(dependencies, call, applied));
  const changedCompaction = hasCompacted || hasRestoredMessages ? window.compaction : undefined;
  if (changedCompaction) applied.add(changedCompaction.layer);
  if (hasNewPreview(window)) applied.add('persist');

  call.signal.throwIfAborted();
  rememberResult(window, now);
  // In this order, a crash between the two leaves only a compaction that nothing points to.
  if (changedCompaction) saveCompaction(db, session, changedCompaction);
  saveState(db, session, state);
  return {
    messages: window.result(),
    tokens: { before, after: window.tokens },
    applied: LAYERS.filter((layer) => applied.has(layer)),
    level: levelOf(before, usable),
    keep: window.view.flatMap(({ source }, at) => (source && window.keep.has(source.id) ? at : [])),
    thinkingDropped: window.messages.filter(({ lostThinking }) => lostThinking).length,
    ...(!isCacheCold && { contextManagement: contextManagementFor(window) }),
  };
}
