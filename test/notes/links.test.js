import { lstatSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { daemon, newHome, tempFolder, write } from '../support/daemon.js';
import { cliJson } from '../support/environment.js';
import { claudeFile } from '../support/transcripts.js';

test('a linked folder under memory/ is read, watched, written and backed up, and stays a link', async () => {
  const [home, dotfiles] = [newHome(), tempFolder()];
  write(join(dotfiles, 'notes/before.md'), 'Written before the start.');
  mkdirSync(join(home, 'memory/projects'), { recursive: true });
  symlinkSync(dotfiles, join(home, 'memory/projects/shop'));
  symlinkSync('..', join(dotfiles, 'notes/circle'));
  const d = await daemon({ home });
  await d.remember('Remembered.');
  write(join(dotfiles, 'notes/after.md'), 'Written after the start.');
  const all = ['Remembered.', 'Written after the start.', 'Written before the start.'];
  await expect.poll(() => d.bodies()).toEqual(all);
  expect(lstatSync(d.path('memory/projects/shop')).isSymbolicLink()).toBe(true);

  const { path } = await cliJson(home, ['backup']);
  expect(readdirSync(join(path, 'memory/projects/shop/notes'))).toHaveLength(3);
});

test('a link to another part of memory/ makes no second copy of its notes', async () => {
  const first = await daemon();
  await first.remember('Only once.');
  await first.stop();
  symlinkSync('shop', first.path('memory/projects/old-name'));
  expect(await (await daemon({ home: first.home })).bodies()).toEqual(['Only once.']);
});

test('import counts a link that leads nowhere as skipped', async () => {
  const [d, history] = [await daemon(), tempFolder()];
  write(join(history, 'a.jsonl'), claudeFile('a', ['hello']));
  symlinkSync('unmounted', join(history, 'archive'));
  symlinkSync('itself', join(history, 'itself'));
  expect((await cliJson(d.home, ['import', history])).skipped).toEqual(
    ['archive', 'itself'].map((name) => ({ file: join(history, name), reason: 'It is a link that leads nowhere.' })),
  );
});
