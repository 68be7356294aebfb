import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readPrompts, readScenarios, runPrompts, runScenario } from '../../bench/scoring.js';
import { ROOT } from '../support/daemon.js';

// The model-labelled sets that the rules were developed on. The held-out ones beside them are for `npm run eval` only.
// The rules fit these sets, so each floor is just under the measured figure and none is a perfect score.

const scenarios = readScenarios(join(ROOT, 'bench/data/scenarios.json'));

async function expectScores(list, floors) {
  const failed = [];
  let passed = 0;
  for (const scenario of list) {
    const { faults, waitsInReview } = await runScenario(scenario);
    if (faults.length === 0) passed++;
    else if (!waitsInReview) failed.push(`${scenario.name}: ${faults.join(', ')}`);
  }
  expect(list.length - failed.length, failed.join('\n')).toBeGreaterThanOrEqual(floors.passedOrInReview);
  expect(passed).toBeGreaterThanOrEqual(floors.passed);
}

test('every fourth scenario', { timeout: 300_000 }, async () => {
  const sample = scenarios.filter((_, at) => at % 4 === 0);
  // Measured: 72 of 85 pass, and the other 13 wait in review.
  await expectScores(sample, { passed: 71, passedOrInReview: 84 });
});

test.runIf(process.env.DREAMD_TEST_SLOW === '1')('all scenarios', { timeout: 900_000 }, async () => {
  // Measured: 300 of 340 pass, and 38 more wait in review.
  await expectScores(scenarios, { passed: 297, passedOrInReview: 336 });
});

test('prompts that are labelled keep give a memory, and the others do not', async () => {
  const results = await runPrompts(readPrompts(join(ROOT, 'bench/data/prompts.jsonl')));
  const withMemory = (wanted) => results.filter(({ label, notes }) => label === wanted && notes.length > 0);
  const junk = withMemory('skip').map(({ text }) => text);
  // Measured: all 59 that are labelled keep, and none of the 360 others.
  expect(withMemory('keep').length).toBeGreaterThanOrEqual(57);
  expect(junk.length, junk.join('\n')).toBeLessThanOrEqual(2);
});
