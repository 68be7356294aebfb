// Fits the reranker's weights, and checks them on data that they were not fitted to: tsx bench/recall/fit.ts [--write]
import { writeFileSync } from 'node:fs';
import { corpusOf } from '../../src/search/lexical/corpus.js';
import { findCandidates } from '../../src/search/lexical/findings.js';
import { readMessage } from '../../src/search/lexical/message-search.js';
import { signalsFor } from '../../src/search/lexical/signals.js';
import { parseQuery } from '../../src/search/query.js';
import { type Database, openDatabase } from '../../src/storage/database.js';
import { withDaemon } from '../daemon.js';
import { type Haystack, loadChecker, postHaystack } from './sets.js';
import { type Example, fitWeights, recallAt10 } from './softmax.js';

let names: string[] = [];

function examplesOf(db: Database, project: string, { questions }: Haystack): Example[] {
  const corpus = corpusOf(db, { project });
  return questions.map(({ q, evidence }) => {
    const findings = findCandidates(corpus, parseQuery(q, Date.now()), 10);
    const signalsOf = signalsFor(findings);
    const candidates = findings.candidates.map((turn) => {
      const signals = signalsOf(turn);
      names = Object.keys(signals);
      return { signals: Object.values(signals), isEvidence: evidence.includes(readMessage(corpus, turn)?.id ?? '') };
    });
    return { candidates, evidence: evidence.length };
  });
}

const checker = await loadChecker();
const sets = await withDaemon(Date.now, async (client, home) => {
  const db = openDatabase(home.database);
  const loaded: { name: string; haystacks: Example[][] }[] = [];
  for (const name of checker.listSets()) {
    const haystacks: Example[][] = [];
    for (const haystack of checker.readSet(name)) {
      const project = `${name}-${haystacks.length}`;
      await postHaystack(client, project, haystack);
      haystacks.push(examplesOf(db, project, haystack));
    }
    loaded.push({ name, haystacks });
  }
  db.close();
  return loaded;
});

const fitTo = (chosen: Example[][][]): number[] =>
  fitWeights(
    chosen.map((haystacks) => haystacks.flat()).filter((examples) => examples.length > 0),
    names.length,
  );
const half = (haystacks: Example[][], side: number): Example[][] => haystacks.filter((_, nth) => nth % 2 === side);

const weights = fitTo(sets.map(({ haystacks }) => haystacks));
const withoutHalf = [0, 1].map((side) => fitTo(sets.map(({ haystacks }) => half(haystacks, 1 - side))));
const rows = sets.map((set) => {
  const examples = set.haystacks.flat();
  const withoutSet = fitTo(sets.filter((other) => other !== set).map(({ haystacks }) => haystacks));
  const unseen = withoutHalf.reduce((total, fitted, side) => {
    const heldOut = half(set.haystacks, side).flat();
    return heldOut.length > 0 ? total + (recallAt10(heldOut, fitted) * heldOut.length) / examples.length : total;
  }, 0);
  return {
    set: set.name,
    'fitted to all': recallAt10(examples, weights).toFixed(1),
    'haystack left out': unseen.toFixed(1),
    'set left out': recallAt10(examples, withoutSet).toFixed(1),
  };
});
console.table(rows);

const source = `import type { Signals } from './signals.js';

/** Written by bench/recall/fit.ts. One set of weights serves all data. */
export const WEIGHTS: Signals = {
${names.map((name, at) => `  ${name}: ${Number(weights[at]?.toFixed(2))},`).join('\n')}
};
`;
if (process.argv.includes('--write'))
  writeFileSync(new URL('../../src/search/lexical/weights.ts', import.meta.url), source);
else console.log(source);
