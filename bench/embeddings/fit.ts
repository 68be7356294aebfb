// Fits the fusion to one or more models at once, and scores each set and history with weights fitted to the others:
// tsx bench/embeddings/fit.ts [--write] [--only set,history,chat,work] [model...]
import { writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { parseArgs } from 'node:util';
import { fuse, readCandidate } from '../../src/search/fuse.js';
import { readMessage } from '../../src/search/lexical/message-search.js';
import type { Pool } from '../../src/search/vector/candidates.js';
import { chatSignalsFor, workSignalsFor } from '../../src/search/vector/fusion-signals.js';
import { FUSION_WEIGHTS } from '../../src/search/vector/fusion-weights.js';
import { groupBy, memoize, unique } from '../../src/util/collections.js';
import { sum } from '../../src/util/numbers.js';
import { type Example, fitWeights } from '../recall/softmax.js';
import { TEST_MODEL } from './lab.js';
import { HITS, type Question, questionsWith } from './questions.js';

type Weights = typeof FUSION_WEIGHTS;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { write: { type: 'boolean' }, only: { type: 'string' } },
});

const valuesIn = (signals: Record<string, number>, kind: keyof Weights): number[] =>
  Object.keys(FUSION_WEIGHTS[kind]).map((name) => signals[name] ?? 0);

function chatCandidates(pool: Pool, { isRight }: Question): Example['candidates'] {
  const signalsOf = chatSignalsFor(pool);
  return pool.candidates.flatMap((candidate) => {
    const message = readMessage(pool.findings.corpus, candidate.item);
    return message ? { signals: valuesIn(signalsOf(candidate), 'chat'), isEvidence: isRight(message) } : [];
  });
}

function workCandidates(pool: Pool, { isRight }: Question): Example['candidates'] {
  const signalsOf = workSignalsFor(pool);
  return pool.candidates.flatMap((candidate) => {
    const reading = readCandidate(pool, candidate);
    if (!reading) return [];
    const isEvidence = isRight({ id: reading.message.id, text: reading.passage.text });
    return { signals: valuesIn(signalsOf(reading), 'work'), isEvidence };
  });
}

const examplesOf = memoize((question: Question): Example[] => {
  if (!question.pool) return [];
  const candidates = (question.kind === 'chat' ? chatCandidates : workCandidates)(question.pool, question);
  const found = candidates.filter(({ isEvidence }) => isEvidence).length;
  return found > 0 ? [{ candidates, evidence: question.evidence ?? found }] : [];
});

/** Each recall set has an equal say. The histories are too small for that, and count as one. */
function fitTo(questions: Question[], kind: keyof Weights): Partial<Weights> {
  const own = questions.filter((question) => question.kind === kind && examplesOf(question).length > 0);
  if (own.length === 0) return {};
  const sets = [...groupBy(own, ({ set }) => (kind === 'chat' ? set : '')).values()];
  const names = Object.keys(FUSION_WEIGHTS[kind]);
  const weights = fitWeights(
    sets.map((set) => set.flatMap(examplesOf)),
    names.length,
  );
  return { [kind]: Object.fromEntries(names.map((name, at) => [name, Number(weights[at]?.toFixed(2))])) };
}

const all: Question[] = [];
for (const model of positionals.length > 0 ? positionals : [TEST_MODEL])
  all.push(...(await questionsWith(model, values.only?.split(',') ?? [])));

const fitted: Weights = { ...FUSION_WEIGHTS, ...fitTo(all, 'chat'), ...fitTo(all, 'work') };
const leftOut = new Map<string, Weights>();
for (const { set, kind } of all) {
  const others = (): Question[] => all.filter((other) => other.set !== set);
  if (!leftOut.has(set)) leftOut.set(set, { ...fitted, ...fitTo(others(), kind) });
}

const measured = all.map((question) => {
  const { pool, byWords, set } = question;
  const fusedBy = (weights?: Weights): number => question.measure(pool ? fuse(pool, HITS, weights) : byWords);
  return {
    ...question,
    words: question.measure(byWords),
    stored: fusedBy(FUSION_WEIGHTS),
    fitted: fusedBy(fitted),
    leftOut: fusedBy(leftOut.get(set)),
  };
});
for (const [model, own] of groupBy(measured, (question) => question.model)) {
  console.log(basename(model));
  const groups = [...unique(own.map(({ set }) => set)), 'work'].map((name) => {
    const group = own.filter(({ set, kind }) => set === name || kind === name);
    const percent = (key: 'words' | 'stored' | 'fitted' | 'leftOut'): number =>
      Number(((100 * sum(group, (question) => question[key])) / group.length).toFixed(1));
    const read = group.filter(({ pool }) => pool).length;
    const row = {
      words: percent('words'),
      stored: percent('stored'),
      fitted: percent('fitted'),
      'left out': percent('leftOut'),
    };
    return { set: name === 'work' ? 'all histories' : name, questions: group.length, read, ...row };
  });
  console.table(groups.filter(({ questions }) => questions > 0));
}

const source = `import type { ChatSignals, WorkSignals } from './fusion-signals.js';

/** Written by bench/embeddings/fit.ts. One set of weights serves every model. */
export const FUSION_WEIGHTS: { chat: ChatSignals; work: WorkSignals } = ${JSON.stringify(fitted, null, 2)
  .replaceAll('"', '')
  .replace(/(?<=[\d}])\n/g, ',\n')};
`;
if (values.write) writeFileSync(new URL('../../src/search/vector/fusion-weights.ts', import.meta.url), source);
else console.log(JSON.stringify(fitted));
