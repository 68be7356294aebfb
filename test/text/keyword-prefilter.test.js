import fc from 'fast-check';
import { expect, test } from 'vitest';
import { matchOfKeywords } from '../../src/text/redaction/keyword-prefilter.js';
import { matchOf } from '../../src/text/redaction/prefilter.js';
import { fuzz, textOf } from '../support/fuzz.js';

const PIECES = 'pass PASS pw PWD pin ab abc ac sig= ПАР пар 密码 密 :* |x x a b c ( ] 12'.split(' ');

function positionsIn(text, prefilter) {
  const positions = [];
  for (let at = prefilter(text, 0); at !== -1; at = prefilter(text, at + 1)) positions.push(at);
  return positions;
}

test.each([
  /pass|pw|\bpin\b|sig=/i,
  /pass|PWD/,
  /\bpwd?\b|ab?c|ab*x|ab{0,2}\(|ab+a/i,
  /пар|密码/i,
  /:\*|\n\w|x|\|x/,
  /pa(?:ss|x)|a[|\](]|ac/,
  /(?:pw|ab)c|\d\d|[ab]x|.pin/i,
])('%s is found where the expression alone finds it', (pattern) => {
  const quick = matchOfKeywords(pattern);
  const plain = matchOf(new RegExp(pattern, `g${pattern.flags}`));
  let found = 0;
  fuzz(
    500,
    fc.property(textOf(PIECES), (text) => {
      const expected = positionsIn(text, plain);
      found += expected.length;
      expect(positionsIn(text, quick)).toEqual(expected);
    }),
  );
  expect(found).toBeGreaterThan(50);
});
