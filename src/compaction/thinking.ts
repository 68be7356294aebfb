// The API refuses a thinking block unless the messages before it, its prefix, are as they were when the model wrote it.
// Blocks may be taken from the end of a conversation, and must then stay out. So the session records the prefix of each
// answer that holds thinking, and drops that thinking for good once a result would put it behind another prefix.
// See https://platform.claude.com/docs/en/build-with-claude/preserved-thinking
import { crc32 } from 'node:zlib';
import type { Item } from './align.js';
import { type ApiMessage, hasThinking, isResult, resultText } from './conversation.js';
import { ownTextOf } from './markers.js';
import type { ToolResults } from './tool-results.js';
import { hasItem, type Shown, withoutThinking } from './view.js';

/** Matches no prefix, since a checksum is never negative. */
const UNKNOWN_PREFIX = -1;

/** The text that dreamd has put in a message's place, or in place of its tool results. */
function replacementsIn(message: ApiMessage, item: Item | undefined, results: ToolResults): string {
  if (!item) return ownTextOf(message) ?? '';
  if (typeof message.content === 'string') return '';
  return message.content
    .map((block, at) => (isResult(block) && results.isStandIn(block) ? `${at} ${resultText(block)}` : ''))
    .join('');
}

/**
 * The checksum of a prefix that has grown by one message. The caller's own content counts by its line alone, so this
 * notices what dreamd changed and what `align` took for an edit, without reading the whole history again.
 */
const extended = (prefix: number, { message, item, lostThinking }: Omit<Shown, 'estimate'>, results: ToolResults) =>
  crc32(`${item?.line} ${lostThinking === true} ${replacementsIn(message, item, results)}\n`, prefix);

/**
 * Records the prefix of each answer whose thinking is new: that of the result which ended just before it, or if the
 * model was called without a fit, that of the messages as the caller sent them.
 */
export function recordPrefixes(sent: ApiMessage[], items: Item[], results: ToolResults): void {
  if (!items.some(({ entry, message }) => entry.prefix === undefined && hasThinking(message))) return;
  const itemAt = new Map(items.map((item) => [item.index, item]));
  let asSent = 0;
  let asReturned: number | undefined;
  let followsReplacement = false;
  for (const [index, message] of sent.entries()) {
    const item = itemAt.get(index);
    if (item && hasThinking(message)) {
      // A version that recorded no prefixes may have put its own text before this block after the model wrote it.
      const isInDoubt = followsReplacement && item.unstored !== 'all';
      item.entry.prefix ??= asReturned ?? (isInDoubt ? UNKNOWN_PREFIX : asSent);
    }
    followsReplacement ||= replacementsIn(message, item, results) !== '';
    const shown = { message, item, lostThinking: item?.entry.thinkingDropped && !hasThinking(message) };
    asSent = extended(asSent, shown, results);
    // One answer may come as several messages.
    if (asReturned !== undefined && message.role === 'assistant') asReturned = extended(asReturned, shown, results);
    else asReturned = item?.entry.nextPrefix;
  }
}

/** The view without the thinking that the API would refuse in it, and the prefix that the next answer will have. */
export function withValidThinking(given: Shown[], results: ToolResults): { view: Shown[]; prefix: number } {
  let prefix = 0;
  let isPastInvalid = false;
  const view = given.map((shown) => {
    const thinks = hasItem(shown) && hasThinking(shown.message);
    // Each block also names the one before it, so none can stay behind one that goes.
    isPastInvalid ||= thinks && shown.item.entry.prefix !== prefix;
    const valid = thinks && isPastInvalid ? withoutThinking(shown) : shown;
    prefix = extended(prefix, valid, results);
    return valid;
  });
  return { view, prefix };
}
