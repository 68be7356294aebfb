import { isDeepStrictEqual } from 'node:util';
import { DreamdError } from '../util/errors.js';
import { type Clock, HOUR } from '../util/time.js';
import { Compactor, type CompactParts } from './compact.js';
import { type ApiMessage, blocksOf, isResult } from './conversation.js';
import { CLEARED } from './markers.js';
import { clearOldResults, contextManagementFor } from './micro.js';
import { saveCompaction, saveState } from './state.js';
import type { Job } from './summary.js';
import { truncateToFit } from './truncate.js';
import type { Usage, Window } from './window.js';

export const LAYERS = ['persist', 'micro', 'note', 'summary', 'snip'] as const;
type Layer = (typeof LAYERS)[number];
export const LEVELS = ['ok', 'warn', 'critical'] as const;

const WARN = 0.6;
const CRITICAL = 0.8;
const CACHE_LIFE_MS = HOUR;
/** The time of a call is only compared with an hour, so a burst of calls that change nothing else costs one write. */
const CALL_TIME_GRAIN_MS = 10_000;

export interface Signals {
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

/** An index past the end is let pass if the caller's conversation was that long before dreamd shortened it. */
export function checkKeep({ request, state, items }: Window, keep: number[] = []): void {
  if (items.length === 0)
    throw new DreamdError(
      'invalid_request',
      "messages: holds only dreamd's own text.",
      'Add the turns that follow it.',
    );
  const { length } = request.messages;
  const beyond = keep.find((index) => index >= Math.max(length, state.path.length));
  if (beyond === undefined) return;
  throw new DreamdError(
    'invalid_request',
    `keep: ${beyond} is past the last message, whose index is ${length - 1}.`,
    'Give indexes into `messages`, counted from 0.',
  );
}

const hasNewPreview = ({ messages }: Window): boolean =>
  messages.some(
    ({ message, item }) =>
      message !== item.message &&
      blocksOf(message).some(
        (block, at) => isResult(block) && block !== blocksOf(item.message)[at] && block.content !== CLEARED,
      ),
  );

/** Returns whether old turns were left out. */
async function compact(parts: CompactParts, job: Job, acted: Set<Layer | undefined>): Promise<boolean> {
  const { window } = job;
  let compactor = new Compactor(parts, job);
  while (compactor.isCramped) {
    const layer = truncateToFit(job, compactor.cutter);
    if (!layer) break;
    acted.add(layer);
    compactor = new Compactor(parts, job);
  }
  if (compactor.isThinkingEnough) {
    window.dropThinking(compactor.cutter.losingThinking);
    acted.add('micro');
    if (window.tokens <= window.usable) return false;
    compactor = new Compactor(parts, job);
  }
  const compaction = await compactor.choose();
  if (!compaction && window.tokens > window.usable) throw compactor.cannotFit();
  if (!compaction) return false;
  window.compaction = compaction;
  window.refresh();
  return true;
}

/** Runs the layers, cheapest first, and saves what they decided. If it throws, nothing is decided. */
export async function applyLayers(parts: CompactParts & { clock: Clock }, job: Job, signals: Signals): Promise<Fitted> {
  const { window, session } = job;
  const { state, usable } = window;
  const now = parts.clock();
  const acted = new Set<Layer | undefined>();

  let isNewlyCompacted = window.hold(signals.keep ?? []);
  window.refresh();
  const isMeasuredAnew = window.measure(signals.usage ?? {});
  const before = window.gauge.total(window.unfitted, window.compaction);
  const isCold = now - (signals.lastCallAt ?? state.calledAt ?? now) > CACHE_LIFE_MS;
  const isLastResult = !isMeasuredAnew && before <= usable && isDeepStrictEqual(window.describe(), state.returned);

  if (isCold && clearOldResults(window)) acted.add('micro');
  if (window.tokens >= usable * CRITICAL && !isLastResult && (await compact(parts, job, acted)))
    isNewlyCompacted = true;
  if (isNewlyCompacted) acted.add(window.compaction?.layer);
  if (hasNewPreview(window)) acted.add('persist');

  job.signal.throwIfAborted();
  state.compaction = window.compaction?.id ?? null;
  state.returned = window.describe();
  const last = window.messages.at(-1)?.item;
  if (last) last.entry.nextPrefix = window.prefix;
  if (Math.abs(now - (state.calledAt ?? 0)) > CALL_TIME_GRAIN_MS) state.calledAt = now;
  // In this order, a crash between the two leaves only a compaction that nothing points to.
  if (isNewlyCompacted && window.compaction) saveCompaction(parts.db, session, window.compaction);
  saveState(parts.db, session, state);
  return {
    messages: window.result(),
    tokens: { before, after: window.tokens },
    applied: LAYERS.filter((layer) => acted.has(layer)),
    level: before >= usable * CRITICAL ? 'critical' : before >= usable * WARN ? 'warn' : 'ok',
    keep: [...window.view.keys()].filter((at) => window.keep.has(window.view[at]?.item?.line ?? -1)),
    thinkingDropped: window.messages.filter(({ lostThinking }) => lostThinking).length,
    ...(!isCold && { contextManagement: contextManagementFor(window) }),
  };
}
