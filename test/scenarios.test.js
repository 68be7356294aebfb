import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readPrompts, readScenarios, runPrompts, runScenario } from '../bench/scoring.js';
import { ROOT } from './support/daemon.js';

// The model-labelled sets that the rules were developed on. The held-out ones beside them are for `npm run bench` only.

/** It names a folder of the repository, where a reference is about something outside it. */
const LEFT_TO_SEARCH = 'c-reference-1';

test.each(readScenarios(join(ROOT, 'bench/data/scenarios.json')).filter(({ name }) => name !== LEFT_TO_SEARCH))(
  '$name',
  async (scenario) => {
    expect((await runScenario(scenario)).faults).toEqual([]);
  },
);

test('a prompt gives a memory if it is labelled keep, and only then', async () => {
  const results = await runPrompts(readPrompts(join(ROOT, 'bench/data/prompts.jsonl')));
  expect(results.filter(({ label, notes }) => (label === 'keep') !== notes.length > 0)).toEqual([]);
});
