import fc from 'fast-check';
import { expect, test } from 'vitest';
import { passagesOf } from '../../src/search/vector/passages.js';
import { normalized, pack, similarity, similarityToPacked } from '../../src/search/vector/vectors.js';

const textsOf = (text) => passagesOf(text).map(({ start, end }) => text.slice(start, end));

test('passages hold all of a text of ordinary length, in whole characters, and none is too long for a model', () => {
  const piece = fc.constantFrom('word ', 'end. ', '\n', '\n\n', '漢字', '。', '😀', 'x'.repeat(30));
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 400, size: 'max' }), (pieces) => {
      const texts = textsOf(pieces.join(''));
      expect(texts.join('').replace(/\s/g, '')).toBe(pieces.join('').replace(/\s/g, ''));
      expect(texts.filter((text) => !text.isWellFormed() || Buffer.byteLength(text) > 680)).toEqual([]);
    }),
  );
});

test('a passage ends with its paragraph', () => {
  const [first, second] = [`${'One thing. '.repeat(40)}\n\n`, 'Another thing. '.repeat(40)];
  expect(textsOf(first + second)).toEqual([first, second]);
});

test('of a huge paste, both ends get vectors', () => {
  const texts = textsOf(`Look at this.\n${'a line of the log\n'.repeat(100_000)}What went wrong?`);
  expect(texts).toHaveLength(16);
  expect([texts[0], texts[15]]).toEqual([expect.stringMatching(/^Look/), expect.stringMatching(/wrong\?$/)]);
});

test('a packed vector keeps its similarities', () => {
  const wave = (phase) => normalized(Float32Array.from({ length: 384 }, (_, at) => Math.sin(at + phase)));
  expect(similarityToPacked(wave(0), pack(wave(1)))).toBeCloseTo(similarity(wave(0), wave(1)), 2);
});
