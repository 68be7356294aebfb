import { digest } from '../util/ids.js';
import { groupMessages, latestRequests, type MessageGroup } from './message-groups.js';
import type { Compaction } from './state.js';
import type { TokenCounter } from './token-counter.js';
import { type CallerMessage, withoutThinking } from './view.js';

/** Room for the filler message that a gap may need. */
const FILLER_TOKENS = 32;

interface SizedGroup extends MessageGroup {
  tokens: number;
  /** No cut drops it: it holds the latest request, the last message, or one in `keep`. */
  isPinned: boolean;
}

/** Finds where a conversation can be cut, and what each cut leaves. */
export class CutPlanner {
  /** The tokens that are left when every message that may be dropped is gone. */
  readonly minTokens: number;
  /** The messages after `leading`. Any cut makes their thinking invalid. */
  readonly losingThinking: CallerMessage[];
  /** The messages in `keep` at the very start. They stay there, so their indexes, cache and thinking remain valid. */
  private readonly leading: CallerMessage[];
  private readonly groups: SizedGroup[];
  private readonly requestIndexes: number[];
  private readonly pinned: Set<CallerMessage>;
  private readonly tokensAfterCut: Map<CallerMessage, number>;

  /** `keep` holds entry ids. */
  constructor(
    private readonly messages: CallerMessage[],
    private readonly keep: Set<number>,
    private readonly counter: TokenCounter,
  ) {
    const apiMessages = messages.map(({ message }) => message);
    const groups = groupMessages(apiMessages);
    this.requestIndexes = latestRequests(apiMessages);
    const isKept = (group: MessageGroup): boolean => this.messagesIn(group).some(({ source }) => keep.has(source.id));

    const lastRequest = Math.max(...this.requestIndexes);
    const leadingCount = groups.find((group) => group.start > lastRequest || !isKept(group))?.start ?? messages.length;
    this.leading = messages.slice(0, leadingCount);
    this.losingThinking = messages.slice(leadingCount);
    this.tokensAfterCut = new Map(
      messages.map((item, at) => [item, counter.count(at < leadingCount ? item : withoutThinking(item))]),
    );

    const required = [...this.requestIndexes, messages.length - 1];
    this.groups = groups.map((group) => ({
      ...group,
      isPinned: isKept(group) || required.some((at) => at >= group.start && at < group.end),
      tokens: this.tokensOf(this.messagesIn(group)),
    }));
    this.pinned = new Set(this.groups.filter(({ isPinned }) => isPinned).flatMap((group) => this.messagesIn(group)));
    this.minTokens = this.countPinned();
  }

  /** The tokens that these messages take if they stay after a cut. */
  tokensOf(messages: CallerMessage[]): number {
    return messages.reduce((sum, item) => sum + (this.tokensAfterCut.get(item) ?? 0), 0);
  }

  isPinned(item: CallerMessage): boolean {
    return this.pinned.has(item);
  }

  get canDropAny(): boolean {
    return this.messagesToDrop(0).length > 0;
  }

  /** The messages to drop so that at most `maxTokens` remain, or all that may be dropped if that is not enough. */
  messagesToDrop(maxTokens: number): CallerMessage[] {
    return this.groups
      .slice(0, this.findCutPoint(maxTokens))
      .filter(({ isPinned }) => !isPinned)
      .flatMap((group) => this.messagesIn(group));
  }

  /** The compaction in which `text` replaces the dropped messages, and all that `earlier` replaced. */
  compaction(
    layer: Compaction['layer'],
    text: string,
    dropped: CallerMessage[],
    path: number[],
    earlier: Compaction | undefined,
  ): Compaction {
    const droppedIds = new Set(dropped.map(({ source }) => source.id));
    const lastDropped = path.findLastIndex((id) => droppedIds.has(id));
    const covers = path.slice(0, Math.max(lastDropped + 1, earlier?.covers.length ?? 0));
    const covered = new Set(covers);
    const kept = this.messages.map(({ source }) => source.id).filter((id) => covered.has(id) && !droppedIds.has(id));
    // Only the leading groups that are still in their original positions go before the text.
    const firstMoved = this.leading.findIndex(({ source }, at) => source.id !== covers[at]);
    const lead =
      firstMoved === -1 ? this.leading.length : (this.groups.find(({ end }) => end > firstMoved)?.start ?? 0);
    return { id: digest(text), layer, text, covers, kept, lead };
  }

  /** What `minTokens` is made of, for an error message. */
  describeMinTokens(): string {
    const requests = this.messages.filter((_, at) => this.requestIndexes.includes(at));
    const kept = this.messages.filter((item) => this.keep.has(item.source.id) && !requests.includes(item));
    const otherTokens = this.tokensOf([...this.pinned]) - this.tokensOf([...requests, ...kept]);
    const shares: [string, number][] = [
      ['the system prompt and tools', this.counter.overhead],
      ['the latest user request', this.tokensOf(requests)],
      ['the messages in `keep`', this.tokensOf(kept)],
      ['the tool calls and answers that must stay', otherTokens],
    ];
    return shares
      .filter(([, tokens]) => tokens >= 1)
      .map(([what, tokens]) => `${Math.round(tokens)} for ${what}`)
      .join(', ');
  }

  /**
   * The index of the first group after the cut. Earlier turns are dropped whole, except for the answer just before the
   * current turn. The current turn may lose its oldest groups.
   */
  private findCutPoint(maxTokens: number): number {
    let firstThatFits = this.groups.length;
    let total = this.minTokens;
    for (const group of this.groups.toReversed()) {
      if (!group.isPinned) {
        total += group.tokens;
        if (total > maxTokens) break;
      }
      firstThatFits--;
    }
    const nextTurn = this.groups.findIndex((group, at) => at >= firstThatFits && group.opensTurn);
    const isCurrentTurn = nextTurn === this.groups.findLastIndex(({ opensTurn }) => opensTurn);
    // A request such as "yes" means little without the answer that it follows.
    return Math.max(firstThatFits, isCurrentTurn ? nextTurn - 1 : nextTurn);
  }

  /** The overhead and the pinned groups, with room for a filler at each gap and on both sides of the compaction's text. */
  private countPinned(): number {
    let total = this.counter.overhead + 2 * FILLER_TOKENS;
    for (const [at, group] of this.groups.entries()) {
      if (!group.isPinned) continue;
      total += group.tokens;
      if (!this.groups[at - 1]?.isPinned) total += FILLER_TOKENS;
    }
    return total;
  }

  private messagesIn({ start, end }: MessageGroup): CallerMessage[] {
    return this.messages.slice(start, end);
  }
}
