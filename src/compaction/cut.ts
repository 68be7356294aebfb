import { digest } from '../util/ids.js';
import type { Compaction } from './state.js';
import { latestRequests, type Step, stepsOf } from './turns.js';
import { type Gauge, type ShownItem, withoutThinking } from './view.js';

/** Room for the message that may have to stand in a gap. */
const BRIDGE_TOKENS = 32;

interface Weighed extends Step {
  tokens: number;
  isPinned: boolean;
}

/** Where a conversation can be cut, and what each choice leaves. */
export class Cutter {
  private readonly steps: Weighed[];
  private readonly requests: number[];
  /** The messages that no cut takes. */
  private readonly pinned: Set<ShownItem>;
  /** What is left when all that may go has gone. */
  readonly floor: number;
  /** What the caller keeps at the very start. It stays there, so that its indexes, its cache and its thinking hold. */
  private readonly leading: ShownItem[];
  /** The other messages, whose thinking a cut makes invalid. */
  readonly losingThinking: ShownItem[];
  /** The tokens that each message takes after a cut, if it stays. */
  private readonly tokens: Map<ShownItem, number>;

  /** `keep` holds lines. */
  constructor(
    private readonly messages: ShownItem[],
    private readonly keep: Set<number>,
    private readonly gauge: Gauge,
  ) {
    const plain = messages.map(({ message }) => message);
    const steps = stepsOf(plain);
    this.requests = latestRequests(plain);
    const mayLead = ({ start, end }: Step): boolean =>
      start <= Math.max(...this.requests) && messages.slice(start, end).some(({ item }) => keep.has(item.line));
    const lead = steps.find((step) => !mayLead(step))?.start ?? messages.length;
    this.leading = messages.slice(0, lead);
    this.losingThinking = messages.slice(lead);
    this.tokens = new Map(messages.map((shown, at) => [shown, gauge.of(at < lead ? shown : withoutThinking(shown))]));
    const needed = new Set([...this.requests, messages.length - 1]);
    this.steps = steps.map((step) => {
      const held = messages.slice(step.start, step.end);
      const isPinned = held.some(({ item }, at) => keep.has(item.line) || needed.has(step.start + at));
      return { ...step, isPinned, tokens: this.sum(held) };
    });
    this.pinned = new Set(
      this.steps.flatMap(({ isPinned, start, end }) => (isPinned ? messages.slice(start, end) : [])),
    );
    this.floor = this.steps.reduce(
      (sum, { isPinned, tokens }, at) =>
        isPinned ? sum + tokens + (this.steps[at - 1]?.isPinned ? 0 : BRIDGE_TOKENS) : sum,
      gauge.overhead + 2 * BRIDGE_TOKENS,
    );
  }

  sum(messages: ShownItem[]): number {
    return messages.reduce((sum, shown) => sum + (this.tokens.get(shown) ?? 0), 0);
  }

  isPinned(shown: ShownItem): boolean {
    return this.pinned.has(shown);
  }

  /**
   * The messages to leave out so that at most `tokens` remain, or all that may go if that is not enough. Turns go
   * whole, except for the current one, which loses its oldest steps, and the answer just before it.
   */
  dropFor(tokens: number): ShownItem[] {
    let [first, total] = [this.steps.length, this.floor];
    for (const step of this.steps.toReversed()) {
      if (!step.isPinned) total += step.tokens;
      if (!step.isPinned && total > tokens) break;
      first--;
    }
    const turn = this.steps.findIndex((step, at) => at >= first && step.opensTurn);
    // A request such as "yes" means little without the answer that it follows.
    const isCurrent = turn === this.steps.findLastIndex(({ opensTurn }) => opensTurn);
    return this.steps
      .slice(0, Math.max(first, isCurrent ? turn - 1 : turn))
      .flatMap(({ isPinned, start, end }) => (isPinned ? [] : this.messages.slice(start, end)));
  }

  /** Puts `text` in place of the dropped messages, and of all that `earlier` stood for. */
  compaction(
    layer: Compaction['layer'],
    text: string,
    dropped: ShownItem[],
    path: number[],
    earlier: Compaction | undefined,
  ): Compaction {
    const gone = new Set(dropped.map(({ item }) => item.line));
    const covers = path.slice(
      0,
      Math.max(path.findLastIndex((line) => gone.has(line)) + 1, earlier?.covers.length ?? 0),
    );
    const covered = new Set(covers);
    const kept = this.messages.map(({ item }) => item.line).filter((line) => covered.has(line) && !gone.has(line));
    const moved = this.leading.findIndex(({ item }, at) => item.line !== covers[at]);
    const lead = moved === -1 ? this.leading.length : (this.steps.find(({ end }) => end > moved)?.start ?? 0);
    return { id: digest(text), layer, text, covers, kept, lead };
  }

  /** What the floor is made of, for an error. */
  explain(): string {
    const requests = this.messages.filter((_, at) => this.requests.includes(at));
    const kept = this.messages.filter(({ item }, at) => this.keep.has(item.line) && !this.requests.includes(at));
    const shares: [string, number][] = [
      ['the system prompt and tools', this.gauge.overhead],
      ['the latest user request', this.sum(requests)],
      ['the messages in `keep`', this.sum(kept)],
      ['the tool calls and answers that must stay', this.sum([...this.pinned]) - this.sum([...requests, ...kept])],
    ];
    return shares
      .filter(([, tokens]) => tokens >= 1)
      .map(([what, tokens]) => `${Math.round(tokens)} for ${what}`)
      .join(', ');
  }
}
