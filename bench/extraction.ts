// Scores the configured engine on real histories, or on scenario files (.json) and labelled prompts (.jsonl).
// Usage: npm run eval [-- [--verbose] [--dream-every DAYS] [--limit N] [--sets] HISTORY... FILE...]
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { groupBy } from '../src/util/collections.js';
import { messageOf } from '../src/util/errors.js';
import { HISTORIES, scoreHistories } from './histories.js';
import { configuredMeter } from './meter.js';
import { readPrompts, readScenarios, runPrompts, runScenario } from './scoring.js';

const { values, positionals } = parseArgs({
  options: {
    verbose: { type: 'boolean' },
    limit: { type: 'string' },
    sets: { type: 'boolean' },
    'dream-every': { type: 'string', default: '2' },
  },
  allowPositionals: true,
});
const limit = Number(values.limit ?? Infinity);
if (!(limit > 0)) throw new Error('--limit takes a number of cases for each file.');
const meter = configuredMeter(process.env);
const DEFAULT_FILES = ['../../shared/extraction/', 'data/held-out-'].flatMap((set) => [
  `${set}scenarios.json`,
  `${set}prompts.jsonl`,
]);

async function scoreScenarios(path: string): Promise<void> {
  const results = [];
  for (const scenario of readScenarios(path).slice(0, limit))
    results.push({ ...scenario, ...(await runScenario(scenario, meter)) });
  const passed = (list: { faults: string[] }[]): string =>
    `${list.filter(({ faults }) => faults.length === 0).length}/${list.length}`;
  const expected = results.filter((result) => !result.needsModel);
  console.log(
    `  scenarios passed: ${passed(expected)} (and ${passed(results.filter((result) => result.needsModel))} of those that need a model)`,
  );
  console.log(
    `  by kind: ${[...groupBy(expected, (result) => result.kind)].map(([kind, list]) => `${kind} ${passed(list)}`).join(', ')}`,
  );
  const waiting = expected.filter(({ waitsInReview }) => waitsInReview).map(({ name }) => name);
  console.log(`  of the others, ${waiting.length} wait in review: ${waiting.join(', ')}`);
  for (const { name, faults, text, sessions } of values.verbose
    ? expected.filter(({ faults, waitsInReview }) => faults.length > 0 && !waitsInReview)
    : []) {
    const typed = sessions.flatMap(({ messages }) =>
      messages.filter(({ role }) => role === 'user').map(({ content }) => `    > ${JSON.stringify(content)}`),
    );
    console.log(
      [
        `  ${name}: ${faults.join(', ')}`,
        ...typed,
        ...text
          .split('\n')
          .filter((line) => line.startsWith('- '))
          .map((line) => `    ${line}`),
      ].join('\n'),
    );
  }
}

async function scorePrompts(path: string): Promise<void> {
  const results = await runPrompts(readPrompts(path).slice(0, limit), meter);
  for (const [label, list] of groupBy(results, (result) => result.label)) {
    const fired = list.filter(({ notes }) => notes.length > 0).length;
    console.log(
      `  "${label}" prompts that gave a memory: ${fired}/${list.length} (${((100 * fired) / list.length).toFixed(1)}%), and ${list.filter(({ suggestions }) => suggestions > 0).length} gave a suggestion`,
    );
  }
  const fired = results.filter(({ notes }) => notes.length > 0);
  console.log(
    `  precision (keep or maybe, of those that gave one): ${fired.filter(({ label }) => label !== 'skip').length}/${fired.length}`,
  );
  for (const { label, text, notes } of values.verbose ? results : []) {
    if (label === 'keep' && notes.length === 0) console.log(`  missed: ${JSON.stringify(text)}`);
    if (label === 'skip' && notes.length > 0)
      console.log(`  junk: ${JSON.stringify(notes)} from ${JSON.stringify(text)}`);
  }
}

async function score(path: string): Promise<void> {
  console.log(path);
  if (!existsSync(path)) {
    console.log('  skipped: there is no such file');
    if (positionals.length > 0) process.exitCode = 1;
  } else await (path.endsWith('.jsonl') ? scorePrompts(path) : scoreScenarios(path));
}

const isFile = (name: string): boolean => /\.jsonl?$/.test(name);
const [files, histories] = [positionals.filter(isFile), positionals.filter((name) => !isFile(name))];
// Without the histories, the written sets are all that there is to run.
const runsSets = values.sets || (positionals.length === 0 && !existsSync(HISTORIES));
if (runsSets) files.push(...DEFAULT_FILES.map((file) => fileURLToPath(new URL(file, import.meta.url))));
console.log(`Engine: ${meter.description}`);
try {
  if (histories.length > 0 || files.length === 0)
    await scoreHistories(histories, meter, {
      dreamEvery: Number(values['dream-every']),
      verbose: values.verbose ?? false,
    });
  for (const path of files) await score(path);
} catch (error) {
  // A score with the model down would only measure the outage.
  console.error(`Stopped, with no score for this file. ${messageOf(error)}`);
  process.exitCode = 1;
}
console.log(`Tokens spent: ${meter.tokens}`);
