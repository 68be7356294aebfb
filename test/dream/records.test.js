import { expect, test } from 'vitest';
import { conflictWarnings, warnOfConflict } from '../../src/dream/records.js';

test('conflicts are told from other warnings by the record, whatever their wording', () => {
  const dream = { warnings: ['Memory is mentioned here by chance.'], conflicts: [] };
  expect(conflictWarnings(dream)).toEqual([]);
  warnOfConflict(dream, 'Two notes disagree.');
  dream.warnings.push('Left out 1 change.');
  expect(conflictWarnings(dream)).toEqual(['Two notes disagree.']);
});

test('a record from before there was such a field still gives its conflicts', () => {
  const conflict = 'Memory m1 seems to contradict m2. Both are served.';
  expect(conflictWarnings({ warnings: ['Left out 1 change.', conflict] })).toEqual([conflict]);
});
