import { expect, onTestFinished, test, vi } from 'vitest';
import { FolderCheck } from '../../src/util/folder-check.js';

test('a check of many folders is made again when an input changes, or after five seconds', () => {
  vi.useFakeTimers({ toFake: ['performance'] });
  onTestFinished(() => vi.useRealTimers());
  const check = new FolderCheck();
  let runs = 0;
  const run = (folders, input) => check.run(folders, [input], () => ++runs);

  expect([run(300, 'a'), run(300, 'a'), run(300, 'b')]).toEqual([1, 1, 2]);
  vi.advanceTimersByTime(4999);
  expect(run(300, 'b')).toBe(2);
  vi.advanceTimersByTime(1);
  expect(run(300, 'b')).toBe(3);
  expect([run(20, 'b'), run(20, 'b')]).toEqual([4, 5]);
});
