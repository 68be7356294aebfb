import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readPrompts, readScenarios, runPrompts, runScenario } from '../../bench/scoring.js';
import { ROOT } from '../support/daemon.js';

// The model-labelled sets that the rules were developed on. The held-out ones beside them are for `npm run bench` only.

/** Rules leave these to search: a folder of the repository, and a repeated phrase with no verb. */
const LEFT_TO_SEARCH = ['c-reference-1', 'e-repeated-correction-headings'];
const scenarios = readScenarios(join(ROOT, 'bench/data/scenarios.json')).filter(
  ({ name }) => !LEFT_TO_SEARCH.includes(name),
);
const waiting = [];

test.each(scenarios)('$name', async (scenario) => {
  const { faults, waitsInReview } = await runScenario(scenario);
  if (waitsInReview) waiting.push(scenario.name);
  else expect(faults).toEqual([]);
});

test('at most one scenario in eight waits in review', () => {
  expect(waiting.length).toBeLessThanOrEqual(scenarios.length / 8);
});

test('a prompt gives a memory if it is labelled keep, and only then', async () => {
  const results = await runPrompts(readPrompts(join(ROOT, 'bench/data/prompts.jsonl')));
  expect(results.filter(({ label, notes }) => (label === 'keep') !== notes.length > 0)).toEqual([]);
});
