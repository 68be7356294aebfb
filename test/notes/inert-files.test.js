import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { describe, expect, test } from 'vitest';
import { fileStateOf } from '../../src/notes/scan.js';
import { cli, daemon, tempFolder, write } from '../support/daemon.js';

const INDEX = 'memory/projects/shop/MEMORY.md';
const LIVE = 'See ![a](http://h/a.png) <img src=x> <!-- c --> @~/.ssh/id \u001b[2J in red';
const INERT = 'See !\\[a](http://h/a.png) \\<img src=x> \\<!-- c --> \\@~/.ssh/id \\u{1b}[2J in red';

test('a note is inert in MEMORY.md, and an edit of its line changes only what was edited', async () => {
  const d = await daemon();
  await d.remember(LIVE);
  expect(d.read(INDEX)).toContain(INERT);
  write(d.path(INDEX), d.read(INDEX).replace('See', 'Look at'));
  await expect.poll(() => d.bodies()).toEqual([LIVE.replace('See', 'Look at')]);
});

test('a note is inert in the block of AGENTS.md', async () => {
  const d = await daemon();
  await d.remember(LIVE, { shared: true });
  for (const options of [[], ['--private']]) {
    const file = join(tempFolder(), 'AGENTS.md');
    await cli(d.home, ['context', '--project', 'shop', '--write', file, ...options]);
    expect(readFileSync(file, 'utf8')).toContain(`${INERT}\n</dreamd-memory>\n`);
  }
});

describe('a file that is not UTF-8 is named in a warning and left alone', () => {
  const bytes = Buffer.from('Always order at the café\n', 'latin1');
  const NOTE = 'projects/shop/notes/cafe.md';

  async function expectLeftAlone(d, path) {
    await expect.poll(() => d.warnings()).toMatch(new RegExp(`${path} is not UTF-8`));
    expect((await d.send('PATCH', '/v1/memories/cafe', { pinned: true })).status).toBeOneOf([404, 409]);
    await d.remember('another note');
    await d.dream();
    expect([readFileSync(d.path('memory', path)), (await d.bodies()).join()]).toEqual([
      bytes,
      expect.not.stringContaining('caf'),
    ]);
  }

  test.each([NOTE, 'projects/shop/wiki/cafe.md', 'projects/shop/MEMORY.md'])('%s', async (path) => {
    const d = await daemon();
    await d.remember('a first note');
    write(d.path('memory', path), bytes);
    await expectLeftAlone(d, path);
    write(d.path('memory', path), bytes.toString('latin1'));
    await expect.poll(() => d.warnings()).toBe('');
  });

  test('also a note that version 0.1.0 had taken in', async () => {
    const first = await daemon();
    write(first.path('memory', NOTE), bytes.toString());
    await expect.poll(() => first.bodies()).toEqual(['Always order at the caf\uFFFD']);
    await first.stop();
    writeFileSync(first.path('memory', NOTE), bytes);
    const db = new Sqlite(first.path('dreamd.db'));
    db.prepare('UPDATE files SET stamp = ?').run(fileStateOf(first.path('memory'), NOTE).stamp);
    db.close();
    await expectLeftAlone(await daemon({ home: first.home }), NOTE);
  });
});
