// Fits the weights that order messages from work, and scores each history with weights that were fitted to the others:
// tsx bench/recall/fit-answers.ts [--write]
import { writeFileSync } from 'node:fs';
import { type AnswerSignals, answerSignalsFor } from '../../src/search/lexical/answer-signals.js';
import { rankAnswers, shortlist } from '../../src/search/lexical/answers.js';
import { corpusOf } from '../../src/search/lexical/corpus.js';
import { type Findings, findCandidates } from '../../src/search/lexical/findings.js';
import { readMessage, termWeightsOf } from '../../src/search/lexical/message-search.js';
import { passageOf } from '../../src/search/passage.js';
import { parseQuery } from '../../src/search/query.js';
import { openDatabase } from '../../src/storage/database.js';
import { says, withHistories } from '../histories.js';
import { type Example, fitWeights } from './softmax.js';

const HITS = 5;

interface Question {
  history: string;
  findings: Findings;
  answer: string[];
  example: Example;
}

let names: string[] = [];

function exampleOf(findings: Findings, answer: string[]): Example {
  const signalsOf = answerSignalsFor(findings);
  const candidates = shortlist(findings).readings.map((reading) => {
    const signals = signalsOf(reading);
    names = Object.keys(signals);
    return { signals: Object.values(signals), isEvidence: says(answer, reading.passage.text) };
  });
  return { candidates, evidence: candidates.filter(({ isEvidence }) => isEvidence).length };
}

function fitTo(questions: Question[]): AnswerSignals {
  const examples = questions.map(({ example }) => example).filter(({ evidence }) => evidence > 0);
  const weights = fitWeights([examples], names.length);
  return Object.fromEntries(names.map((name, at) => [name, Number(weights[at]?.toFixed(2))])) as AnswerSignals;
}

const countAnswered = (questions: Question[], weights: AnswerSignals): number =>
  questions.filter(({ findings, answer }) =>
    rankAnswers(findings, weights)
      .slice(0, HITS)
      .some(({ item }) =>
        says(answer, passageOf(readMessage(findings.corpus, item)?.text ?? '', termWeightsOf(findings)).text),
      ),
  ).length;

const weights = await withHistories(async (histories, home) => {
  const db = openDatabase(home.database);
  const questions = histories.flatMap(({ name, gold }) =>
    gold.questions.map(({ q, answer }): Question => {
      const findings = findCandidates(corpusOf(db, { project: name }), parseQuery(q, Date.now()), HITS);
      return { history: name, findings, answer, example: exampleOf(findings, answer) };
    }),
  );
  const fitted = fitTo(questions);
  const rows = histories.map(({ name }) => {
    const own = questions.filter(({ history }) => history === name);
    const leftOut = countAnswered(own, fitTo(questions.filter(({ history }) => history !== name)));
    return { history: name, questions: own.length, fitted: countAnswered(own, fitted), leftOut };
  });
  const total = (key: 'questions' | 'fitted' | 'leftOut'): number => rows.reduce((sum, row) => sum + row[key], 0);
  console.table([
    ...rows,
    { history: 'all', questions: total('questions'), fitted: total('fitted'), leftOut: total('leftOut') },
  ]);
  db.close();
  return fitted;
});

const source = `import type { AnswerSignals } from './answer-signals.js';

/** Written by bench/recall/fit-answers.ts. */
export const ANSWER_WEIGHTS: AnswerSignals = {
${Object.entries(weights)
  .map(([name, weight]) => `  ${name}: ${weight},`)
  .join('\n')}
};
`;
if (process.argv.includes('--write'))
  writeFileSync(new URL('../../src/search/lexical/answer-weights.ts', import.meta.url), source);
else console.log(source);
