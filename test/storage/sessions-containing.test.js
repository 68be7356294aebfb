import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { openDatabase } from '../../src/storage/database.js';
import { sessionsContaining } from '../../src/storage/sessions/containing.js';
import { daemon } from '../support/daemon.js';

const WORDS =
  'Deploy deploys the use staging mirror rate-limit parseURL v1.2 don\'t café 部署 зеркало "so" NEAR a/b,'.split(' ');

test('it names the same sessions as reading every message does, wherever a text starts and ends', async () => {
  const sentence = fc
    .array(fc.constantFrom(...WORDS), { minLength: 12, maxLength: 12 })
    .map((words) => words.join(' '));
  const texts = fc.sample(sentence, { seed: 1, numRuns: 24, unbiased: true });
  const d = await daemon();
  for (const [nth, content] of texts.entries()) {
    // A system message is not in the search index.
    const role = ['user', 'assistant', 'tool', 'system'][nth % 4];
    await d.type([{ role, content }], { session: `s${nth}`, project: `p${nth % 3}`, extract: false });
  }
  await d.stop();
  const db = openDatabase(d.path('dreamd.db'));
  onTestFinished(() => db.close());

  const part = fc
    .tuple(fc.constantFrom(...texts), fc.nat(40), fc.integer({ min: 3, max: 50 }))
    .map(([text, start, length]) => text.slice(start, start + length));
  fc.assert(
    fc.property(fc.array(part, { minLength: 1, maxLength: 3 }), (parts) => {
      const expected = texts.flatMap((text, nth) => (parts.some((one) => text.includes(one)) ? `s${nth}` : []));
      expect(sessionsContaining(db, parts)).toEqual(expected);
    }),
    { seed: 1, numRuns: 500, unbiased: true },
  );
});
