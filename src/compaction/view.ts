import type { TrackedMessage } from './align.js';
import { type ApiMessage, type Block, blocksOf, hasThinking, isThinking, isToolResult } from './conversation.js';
import { CLEARED, fillerAfter, NO_THINKING, textMessage } from './markers.js';
import type { Compaction } from './state.js';
import { estimateTokens } from './tokens.js';
import { isOversize, type ToolResults } from './tool-results.js';

// A view is a conversation in the form in which the model would get it.

export interface ViewMessage {
  message: ApiMessage;
  /** The caller's message that this was made from. A message that dreamd injected has none. */
  source?: TrackedMessage | undefined;
  /** In tokens, before calibration. */
  estimate: number;
  lostThinking?: boolean | undefined;
}

export type CallerMessage = ViewMessage & { source: TrackedMessage };

export const isFromCaller = (item: ViewMessage): item is CallerMessage => item.source !== undefined;

export const withEstimate = (message: ApiMessage): ViewMessage => ({ message, estimate: estimateTokens(message) });

export function withoutThinking<Item extends ViewMessage>(item: Item): Item {
  if (!hasThinking(item.message)) return item;
  const rest = blocksOf(item.message).filter((block) => !isThinking(block));
  const message = { ...item.message, content: rest.length > 0 ? rest : [{ type: 'text', text: NO_THINKING }] };
  return { ...item, ...withEstimate(message), lostThinking: true };
}

/** Returns the caller's own object if no tool result in it is cleared or persisted. */
function withShortenedResults({ message, entry }: TrackedMessage, results: ToolResults): ApiMessage {
  if (typeof message.content === 'string') return message;
  const original = message.content;
  const content = original.map((block): Block => {
    if (!isToolResult(block)) return block;
    if (entry.cleared?.includes(block.tool_use_id)) return { ...block, content: CLEARED };
    const isPersisted = entry.squeezed?.includes(block.tool_use_id) || (!entry.whole && isOversize(block));
    return isPersisted && !results.isPlaceholder(block) ? results.preview(block) : block;
  });
  return content.every((block, at) => block === original[at]) ? message : { ...message, content };
}

/** Applies to a message what has been decided about its tool results and its thinking. */
export function toViewMessage(source: TrackedMessage, results: ToolResults): CallerMessage {
  const item = { ...withEstimate(withShortenedResults(source, results)), source };
  return source.entry.thinkingDropped ? { ...withoutThinking(item), lostThinking: true } : item;
}

/** Puts a compaction's text in place of the messages that it drops, and adds fillers so that roles still alternate. */
export function applyCompaction(messages: CallerMessage[], compaction: Compaction): ViewMessage[] {
  const covered = new Set(compaction.covers);
  const kept = new Set(compaction.kept);
  const leading = new Set(compaction.kept.slice(0, compaction.lead));
  const staying = messages.filter(({ source }) => !covered.has(source.id) || kept.has(source.id));
  const ordered: ViewMessage[] = [
    ...staying.filter(({ source }) => leading.has(source.id)),
    withEstimate(textMessage('user', compaction.text)),
    ...staying.filter(({ source }) => !leading.has(source.id)),
  ];
  const positions = new Map(compaction.covers.map((id, position) => [id, position]));
  const positionOf = ({ id }: TrackedMessage): number => positions.get(id) ?? positions.size;
  return ordered.flatMap((item, at) => {
    const previous = ordered[at - 1];
    if (!previous || previous.message.role !== item.message.role) return item;
    const wereAdjacent = previous.source && item.source && positionOf(item.source) - positionOf(previous.source) <= 1;
    return wereAdjacent ? item : [withEstimate(fillerAfter(previous.message)), item];
  });
}
