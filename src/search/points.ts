import type { Turn } from '../storage/search-index/turns.js';
import { sum } from '../util/numbers.js';

// Messages are ranked by points, a weighted sum of their signals. A hit's score follows from its points.

export interface RankedTurn {
  item: Turn;
  points: number;
}

/** A message this many points behind the best has about a third of its score. */
const POINTS_PER_DECAY = 4;

export const weightedSum = <Name extends string>(
  signals: Record<Name, number>,
  weights: Record<Name, number>,
): number => sum(Object.keys(weights) as Name[], (name) => weights[name] * signals[name]);

/** A message's score as a share of the best one's. */
export const relativeScore = (points: number, topPoints: number): number =>
  Math.exp((points - topPoints) / POINTS_PER_DECAY);

/** The inverse of `relativeScore`, up to a constant. */
export const pointsOfScore = (score: number): number => POINTS_PER_DECAY * Math.log(score);

/** Most points first, and among equals the newer message. */
export const byPoints = (a: RankedTurn, b: RankedTurn): number => b.points - a.points || b.item.saidAt - a.item.saidAt;
