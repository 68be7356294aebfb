// The API refuses a thinking block unless the messages before it, its prefix, are as they were when the model wrote it.
// Blocks may be taken from the end of a conversation, and must then stay out. So the session records the prefix of each
// answer that holds thinking, and drops that thinking for good once a result would put it behind another prefix.
// See https://platform.claude.com/docs/en/build-with-claude/preserved-thinking
import { crc32 } from 'node:zlib';
import type { TrackedMessage } from './align.js';
import { type ApiMessage, hasThinking, isToolResult, resultText } from './conversation.js';
import { injectedTextOf } from './markers.js';
import type { ToolResults } from './tool-results.js';
import { isFromCaller, type ViewMessage, withoutThinking } from './view.js';

/** Matches no prefix, since a checksum is never negative. */
const UNKNOWN_PREFIX = -1;

/** The text that dreamd has put in a message's place, or in place of its tool results. */
function replacementsIn(message: ApiMessage, source: TrackedMessage | undefined, results: ToolResults): string {
  if (!source) return injectedTextOf(message) ?? '';
  if (typeof message.content === 'string') return '';
  return message.content
    .map((block, at) => (isToolResult(block) && results.isPlaceholder(block) ? `${at} ${resultText(block)}` : ''))
    .join('');
}

/**
 * The checksum of a prefix that has grown by one message. The caller's own content counts by its entry id alone, so this
 * notices what dreamd changed and what `align` took for an edit, without reading the whole history again.
 */
const extendPrefix = (
  prefix: number,
  { message, source, lostThinking }: Omit<ViewMessage, 'estimate'>,
  results: ToolResults,
) => crc32(`${source?.id} ${lostThinking === true} ${replacementsIn(message, source, results)}\n`, prefix);

/**
 * Records the prefix of each answer whose thinking is new: that of the result which ended just before it, or if the
 * model was called without a fit, that of the messages as the caller sent them.
 */
export function recordPrefixes(sent: ApiMessage[], tracked: TrackedMessage[], results: ToolResults): void {
  if (!tracked.some(({ entry, message }) => entry.prefix === undefined && hasThinking(message))) return;
  const sourceAt = new Map(tracked.map((source) => [source.index, source]));
  let asSent = 0;
  let asReturned: number | undefined;
  let followsReplacement = false;
  for (const [index, message] of sent.entries()) {
    const source = sourceAt.get(index);
    if (source && hasThinking(message)) {
      // An older dreamd, which recorded no prefixes, may have changed the messages before this block since it was written.
      const isInDoubt = followsReplacement && source.unstored !== 'all';
      source.entry.prefix ??= asReturned ?? (isInDoubt ? UNKNOWN_PREFIX : asSent);
    }
    followsReplacement ||= replacementsIn(message, source, results) !== '';
    const item = { message, source, lostThinking: source?.entry.thinkingDropped && !hasThinking(message) };
    asSent = extendPrefix(asSent, item, results);
    // One answer may come as several messages.
    if (asReturned !== undefined && message.role === 'assistant') asReturned = extendPrefix(asReturned, item, results);
    else asReturned = source?.entry.nextPrefix;
  }
}

/** The view without the thinking that the API would refuse in it, and the prefix that the next answer will have. */
export function withValidThinking(given: ViewMessage[], results: ToolResults): { view: ViewMessage[]; prefix: number } {
  let prefix = 0;
  let isPastInvalid = false;
  const view = given.map((item) => {
    const thinks = isFromCaller(item) && hasThinking(item.message);
    // Each thinking block is also bound to the one before it, so once one is dropped, all later ones must be.
    isPastInvalid ||= thinks && item.source.entry.prefix !== prefix;
    const valid = thinks && isPastInvalid ? withoutThinking(item) : item;
    prefix = extendPrefix(prefix, valid, results);
    return valid;
  });
  return { view, prefix };
}
