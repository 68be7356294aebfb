import { join, posix, win32 } from 'node:path';
import { expect, test } from 'vitest';
import { cwdIn } from '../../src/agents/memory-file.js';
import { expandTilde } from '../../src/config/home.js';
import { folderOfSlug, rootOfSlug, slugOf } from '../../src/ingest/paths.js';
import { isSamePath, isWithin } from '../../src/util/paths.js';
import { tempFolder, write } from '../support/daemon.js';

test.each([
  ['C:\\work\\shop', 'C:\\work\\shop\\src', win32, true],
  ['C:\\work\\shop', 'c:/Work/shop', win32, true],
  ['C:\\', 'C:\\work', win32, true],
  ['\\\\server\\share\\shop', '\\\\server\\share\\shop\\src', win32, true],
  ['C:\\work\\shop', 'C:\\work\\shopping', win32, false],
  ['C:\\work\\shop', 'D:\\work\\shop', win32, false],
  ['/', '/work', posix, true],
  ['/work/shop', '/work/shop\\src', posix, false],
  ['/work/shop', '/work/Shop/src', posix, false],
])('%s holding %s', (folder, inner, platform, expected) => {
  expect(isWithin(folder, inner, platform)).toBe(expected);
});

test('on Windows alone, paths that differ in case or slashes are the same', () => {
  expect([isSamePath('c:/work', 'C:\\Work', win32), isSamePath('/work', '/Work', posix)]).toEqual([true, false]);
});

test("Claude Code's and Cursor's folder names lead back to their drive", () => {
  expect(rootOfSlug(slugOf('c:\\work\\shop'), win32)).toEqual(['C:\\', '-work-shop']);
  expect(rootOfSlug('c-work-shop', win32)).toEqual(['C:\\', '-work-shop']);
  expect(rootOfSlug('c-work-shop', posix)).toEqual(['/', 'c-work-shop']);
  const folder = join(tempFolder(), '.my shop');
  write(join(folder, 'file'), '');
  expect(folderOfSlug(slugOf(folder))).toBe(folder);
});

test('a tilde before a backslash, and a drive in a note of Codex, are paths too', () => {
  expect(expandTilde('~\\.dreamd', { HOME: 'C:\\Users\\me' })).toBe('C:\\Users\\me\\.dreamd');
  expect(cwdIn('applies_to: cwd=C:\\work\\shop; reuse_rule=always', {})).toBe('C:\\work\\shop');
});
