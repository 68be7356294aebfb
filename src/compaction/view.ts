import type { Item } from './align.js';
import { type ApiMessage, type Block, blocksOf, hasThinking, isResult, isThinking } from './conversation.js';
import { bridgeAfter, CLEARED, NO_THINKING, textMessage } from './markers.js';
import type { Compaction, Measure } from './state.js';
import { messageTokens } from './tokens.js';
import { isOversize, type ToolResults } from './tool-results.js';

/** One message of a result. dreamd's own have no item. */
export interface Shown {
  message: ApiMessage;
  item?: Item | undefined;
  estimate: number;
  lostThinking?: boolean | undefined;
}

export type ShownItem = Shown & { item: Item };

export const hasItem = (shown: Shown): shown is ShownItem => shown.item !== undefined;

export const showAsIs = (message: ApiMessage): Shown => ({ message, estimate: messageTokens(message) });

export function withoutThinking<Some extends Shown>(shown: Some): Some {
  if (!hasThinking(shown.message)) return shown;
  const rest = blocksOf(shown.message).filter((block) => !isThinking(block));
  const message = { ...shown.message, content: rest.length > 0 ? rest : [{ type: 'text', text: NO_THINKING }] };
  return { ...shown, message, estimate: messageTokens(message), lostThinking: true };
}

/** A message as earlier calls left its tool results and its thinking, or the caller's very object if they changed none. */
export function show(item: Item, results: ToolResults): ShownItem {
  const { message, entry } = item;
  const formOf = (block: Block): Block => {
    if (!isResult(block)) return block;
    if (entry.cleared?.includes(block.tool_use_id)) return { ...block, content: CLEARED };
    const isPersisted = entry.squeezed?.includes(block.tool_use_id) || (!entry.whole && isOversize(block));
    return isPersisted && !results.isStandIn(block) ? results.preview(block) : block;
  };
  const given = typeof message.content === 'string' ? [] : message.content;
  const content = given.map(formOf);
  const shown = content.every((block, at) => block === given[at]) ? message : { ...message, content };
  const whole = { message: shown, item, estimate: messageTokens(shown) };
  return entry.thinkingDropped ? { ...withoutThinking(whole), lostThinking: true } : whole;
}

/** The messages that a compaction leaves, around its text, with roles that alternate at every gap. */
export function layOut(messages: ShownItem[], compaction: Compaction): Shown[] {
  const [covered, kept] = [new Set(compaction.covers), new Set(compaction.kept)];
  const lead = new Set(compaction.kept.slice(0, compaction.lead));
  const staying = messages.filter(({ item }) => !covered.has(item.line) || kept.has(item.line));
  const ordered: Shown[] = [
    ...staying.filter(({ item }) => lead.has(item.line)),
    showAsIs(textMessage('user', compaction.text)),
    ...staying.filter(({ item }) => !lead.has(item.line)),
  ];
  const places = new Map(compaction.covers.map((line, place) => [line, place]));
  const placeOf = ({ line }: Item): number => places.get(line) ?? places.size;
  return ordered.flatMap((shown, at) => {
    const before = ordered[at - 1];
    if (!before || before.message.role !== shown.message.role) return shown;
    const wereNeighbours = before.item && shown.item && placeOf(shown.item) - placeOf(before.item) <= 1;
    return wereNeighbours ? shown : [showAsIs(bridgeAfter(before.message)), shown];
  });
}

export const estimateOf = (view: Shown[]): number => view.reduce((sum, shown) => sum + shown.estimate, 0);

/** Counts tokens: by the API's `usage` for all that it described, and by estimate for the rest. */
export class Gauge {
  private readonly scale: number;
  /** The system prompt and the tools. */
  readonly overhead: number;

  constructor(
    estimatedOverhead: number,
    private readonly measure: Measure | undefined,
  ) {
    this.scale = measure ? measure.counted / measure.estimate : 1;
    this.overhead = estimatedOverhead + Math.min(estimatedOverhead, measure?.overhead ?? 0) * (this.scale - 1);
  }

  of({ item, estimate, lostThinking }: ShownItem): number {
    const { lastLine = -1, reply } = this.measure ?? {};
    // The API's count of an answer includes its thinking.
    if (item.line === reply?.line && !lostThinking) return Math.max(estimate, reply.tokens);
    return item.line <= lastLine ? estimate * this.scale : estimate;
  }

  total(view: Shown[], compaction: Compaction | undefined): number {
    const ownScale = compaction && compaction.id === this.measure?.compaction ? this.scale : 1;
    return Math.round(
      view.reduce((sum, shown) => sum + (hasItem(shown) ? this.of(shown) : shown.estimate * ownScale), this.overhead),
    );
  }
}
