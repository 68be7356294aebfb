import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isUnder } from '../../src/agents/folders.js';
import { daemon, newHome, tempFolder, write } from '../support/daemon.js';

test.each([
  ['real', 'link/src'],
  ['link', 'real/src'],
  ['link/', 'real/gone/since'],
])('excluding %s keeps out %s', async (excluded, cwd) => {
  const [folder, home] = [tempFolder(), newHome()];
  mkdirSync(join(folder, 'real/src'), { recursive: true });
  symlinkSync(join(folder, 'real'), join(folder, 'link'));
  write(join(home, 'config.yaml'), JSON.stringify({ agents: { exclude: [join(folder, excluded)] } }));
  const d = await daemon({ home });
  const statusIn = async (name) => (await d.send('POST', '/v1/tools/context', { cwd: join(folder, name) })).status;
  expect([await statusIn(cwd), await statusIn('real-other')]).toEqual([422, 200]);
});

test.each([
  ['darwin', '/Users/dev/Work/a', '/users/dev/work', true],
  ['darwin', '/Users/dev/cafe\u0301', '/Users/dev/caf\u00e9', true],
  ['linux', '/home/dev/Work', '/home/dev/work', false],
  ['linux', '/home/dev/..work', '/home/dev', true],
  ['linux', '/home/dev', '/', true],
  ['win32', 'c:/work/Client/a', 'C:\\Work\\client', true],
  ['win32', 'D:\\work', 'C:\\work', false],
  ['win32', 'C:\\workshop', 'C:\\work', false],
  ['win32', '\\\\nas\\share\\a', '\\\\NAS\\share', true],
])('on %s, whether %s lies under %s', (platform, inner, outer, expected) =>
  expect(isUnder(inner, outer, platform)).toBe(expected),
);
