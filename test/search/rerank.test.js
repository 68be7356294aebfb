import { expect, test } from 'vitest';
import { rerank } from '../../src/search/rerank.js';

const HITS = [1, 0.95, 0.9, 0.1].map((score, at) => ({ id: 'abcd'[at], score }));
const orderBy = (scores) =>
  rerank(HITS, scores)
    .map(({ id }) => id)
    .join('');

test('a reranker decides among close hits, but does not lift one from far behind', () => {
  expect(orderBy([-5, 0, 5, 10])).toBe('cbad');
  expect(rerank(HITS, [-5, 0, 5, 10]).map(({ score }) => score)).toEqual([1, 0.95, 0.9, 0.1]);
});

test('hits that it had no time for keep their places', () => {
  expect([orderBy([-10, -5]), orderBy([])]).toEqual(['bacd', 'abcd']);
});
