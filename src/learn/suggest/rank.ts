import { similarity } from '../../search/vector/vectors.js';
import { termsOf } from '../../text/words.js';
import { best } from '../../util/numbers.js';
import type { Embed } from '../embed.js';
import type { Excerpt } from './excerpts.js';
import { featuresOf } from './features.js';
import { WordLikeness } from './likeness.js';

export interface SaidExcerpt extends Excerpt {
  session: { pk: number };
}

export type Weights = Readonly<Record<string, number>>;

/** Two excerpts that are this alike ask for the same thing, for the purpose of offering only one. */
const ALIKE = 0.3;
/** Up to this cosine, two texts have no more in common than any two that are typed to a coding agent. */
const UNRELATED = 0.5;
/** A short line that is typed again letter for letter is a routine command, and no sign of a preference. */
const ROUTINE_CHARS = 60;
const MOST_EMBEDDED = 400;
/** Odds of one in three. */
const LEAST_SCORE = -0.7;

/**
 * The log of the odds that an excerpt says something lasting. What is asked for in three sessions is worth a question
 * whatever its wording, so it scores at least enough to be offered when there is room.
 */
function scoreOf(features: Map<string, number>, weights: Weights): number {
  const score = [...features].reduce((total, [name, value]) => total + (weights[name] ?? 0) * value, 0);
  const isRequest = !['asks', 'fault', 'short'].some((name) => features.get(name));
  return isRequest && (features.get('secondEcho') ?? 0) > ALIKE ? Math.max(score, LEAST_SCORE) : score;
}

/** The excerpts of one scope: how they resemble each other, and which are worth offering. */
export class ExcerptRanker<Item extends SaidExcerpt> {
  readonly scores = new Map<Item, number>();
  private readonly byWords: WordLikeness<Item>;
  private vectors = new Map<Item, Float32Array | undefined>();

  constructor(readonly items: Item[]) {
    this.byWords = new WordLikeness(items);
  }

  featuresOf(item: Item): Map<string, number> {
    const bySession = new Map<number, number>();
    for (const [{ session, text }, likeness] of this.near(item)) {
      const isRoutine = text === item.text && text.length < ROUTINE_CHARS;
      if (session.pk === item.session.pk || isRoutine) continue;
      bySession.set(session.pk, Math.max(likeness, bySession.get(session.pk) ?? 0));
    }
    return featuresOf(
      item,
      [...bySession.values()].sort((a, b) => b - a),
    );
  }

  /** Scores them all by their words, and then the likeliest again by their meaning too. */
  async score(weights: Weights, embed: Embed, pace: () => unknown): Promise<void> {
    const scoreEach = async (items: Item[]): Promise<void> => {
      for (const item of items) {
        this.scores.set(item, scoreOf(this.featuresOf(item), weights));
        await pace();
      }
    };
    await scoreEach(this.items);
    const likeliest = best(this.items, MOST_EMBEDDED, (item) => this.scores.get(item) ?? 0);
    const vectors = await embed(likeliest.map(({ text }) => text));
    if (!vectors) return;
    this.vectors = new Map(likeliest.map((item, at) => [item, vectors[at]]));
    await scoreEach(likeliest);
  }

  /** The excerpts that ask for much the same as a text. */
  like(text: string): Item[] {
    const item = this.items.find((each) => each.text === text);
    const near = item ? this.near(item) : this.byWords.near({ terms: termsOf(text) });
    return [...near].flatMap(([other, likeness]) => (likeness > ALIKE ? other : []));
  }

  /** Best first. None is among the `covered`, or like one before it. */
  *worthOffering(covered: Set<Item>): Generator<Item> {
    const passed = new Set(covered);
    for (const [item, score] of [...this.scores].sort(([, a], [, b]) => b - a)) {
      if (score < LEAST_SCORE) return;
      if (passed.has(item)) continue;
      for (const other of this.like(item.text)) passed.add(other);
      yield item;
    }
  }

  private near(item: Item): Map<Item, number> {
    const near = this.byWords.near(item);
    const vector = this.vectors.get(item);
    if (!vector) return near;
    for (const [other, theirs] of this.vectors) {
      const likeness = theirs ? (similarity(vector, theirs) - UNRELATED) / (1 - UNRELATED) : 0;
      if (likeness > (near.get(other) ?? 0)) near.set(other, likeness);
    }
    return near;
  }
}
