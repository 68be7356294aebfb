import { best, sum } from '../../src/util/numbers.js';

/** One question: the signals of each candidate, and whether it is evidence. */
export interface Example {
  candidates: { signals: number[]; isEvidence: boolean }[];
  /** Also the evidence that is not among the candidates. */
  evidence: number;
}

const STEPS = 300;
const RATE = 0.3;
const QUESTIONS_PER_SET = 60;
/** Pulls weights towards zero, so that a signal must earn its weight. */
const SHRINKAGE = 0.001;
/** A smaller set than this has less of a say than the others. */
const FULL_SET = 150;

function pointsOf(signals: number[], weights: number[]): number {
  let points = 0;
  for (let at = 0; at < weights.length; at++) points += (signals[at] ?? 0) * (weights[at] ?? 0);
  return points;
}

/** Adds the slope of the cross-entropy between the softmax of the points and the evidence. */
function addSlope(slope: number[], { candidates, evidence }: Example, weights: number[], share: number): void {
  const odds = candidates.map(({ signals }) => Math.exp(pointsOf(signals, weights)));
  const scale = sum(candidates, ({ isEvidence }) => Number(isEvidence)) / sum(odds, (value) => value);
  candidates.forEach(({ signals, isEvidence }, nth) => {
    const error = (share * ((odds[nth] ?? 0) * scale - Number(isEvidence))) / evidence;
    for (let at = 0; at < slope.length; at++) slope[at] = (slope[at] ?? 0) + error * (signals[at] ?? 0);
  });
}

/** Gradient descent with RMSProp steps, on the same number of questions from each set. It uses no chance. */
export function fitWeights(sets: Example[][], signalCount: number): number[] {
  let weights = new Array<number>(signalCount).fill(0);
  let squares = weights;
  for (let step = 0; step < STEPS; step++) {
    const slope = weights.map((weight) => weight * SHRINKAGE);
    for (const examples of sets) {
      const share = Math.min(1, examples.length / FULL_SET) / QUESTIONS_PER_SET / sets.length;
      for (let nth = 0; nth < QUESTIONS_PER_SET; nth++) {
        // A prime stride takes the questions of one step from all over the set.
        const example = examples[((step * QUESTIONS_PER_SET + nth) * 7919) % examples.length];
        if (example) addSlope(slope, example, weights, share);
      }
    }
    squares = slope.map((value, at) => 0.9 * (squares[at] ?? 0) + 0.1 * value ** 2);
    const rate = RATE * (1 - step / STEPS) ** 2;
    weights = weights.map((weight, at) => weight - (rate * (slope[at] ?? 0)) / (Math.sqrt(squares[at] ?? 0) + 1e-9));
  }
  return weights;
}

/** In percent. */
export function recallAt10(examples: Example[], weights: number[]): number {
  const recallOf = ({ candidates, evidence }: Example): number => {
    const hits = best(candidates, 10, ({ signals }) => pointsOf(signals, weights));
    return hits.filter(({ isEvidence }) => isEvidence).length / evidence;
  };
  return (100 * sum(examples, recallOf)) / examples.length;
}
