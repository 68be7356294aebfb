// What a reranker adds to the fusion, at several weights, and at the weight that is best for the other sets:
// tsx bench/embeddings/rerank.ts [--only set,history,chat,work] [--every N] [--model model] reranker
import { parseArgs } from 'node:util';
import { fuse } from '../../src/search/fuse.js';
import { passageFor, RERANKED_HITS, rerank } from '../../src/search/rerank.js';
import { unique } from '../../src/util/collections.js';
import { best, sum } from '../../src/util/numbers.js';
import { modelOn, TEST_MODEL } from './lab.js';
import { questionsWith } from './questions.js';

const WEIGHTS = [0, 0.1, 0.2, 0.3, 0.5, 0.8];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    only: { type: 'string' },
    every: { type: 'string', default: '1' },
    model: { type: 'string', default: TEST_MODEL },
  },
});
if (!positionals[0]) throw new Error('Name a reranker.');

const reranker = modelOn('reranker', positionals[0], '');
const rows: { set: string; kind: string; results: number[] }[] = [];
for (const question of await questionsWith(values.model, values.only?.split(',') ?? [], Number(values.every))) {
  const { q, set, kind, pool, measure } = question;
  if (!pool) continue;
  const hits = fuse(pool, RERANKED_HITS);
  const scores = (await reranker.call('score', { q, passages: hits.map(passageFor), until: Infinity })) ?? [];
  rows.push({ set, kind, results: WEIGHTS.map((weight) => measure(rerank(hits, scores, weight))) });
}
await reranker.stop();

const sets = unique(rows.map(({ set }) => set));
const chosenWithout = new Map(
  sets.map((set) => {
    const others = rows.filter((row) => row.set !== set);
    return [set, best(WEIGHTS.keys(), 1, (at) => sum(others, ({ results }) => results[at] ?? 0))[0] ?? 0];
  }),
);
console.table(
  [...sets, 'work'].map((name) => {
    const own = rows.filter(({ set, kind }) => set === name || kind === name);
    const percent = (pick: (set: string) => number): number =>
      Number(((100 * sum(own, ({ set, results }) => results[pick(set)] ?? 0)) / own.length).toFixed(1));
    return {
      set: name === 'work' ? 'all histories' : name,
      questions: own.length,
      ...Object.fromEntries(WEIGHTS.map((weight, at) => [`at ${weight}`, percent(() => at)])),
      'left out': percent((set) => chosenWithout.get(set) ?? 0),
    };
  }),
);
