import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { describe, expect, test } from 'vitest';
import {
  BIN,
  cli,
  daemon,
  daemonProcess,
  envFor,
  filesUnder,
  newHome,
  run,
  tempFolder,
  write,
} from '../support/daemon.js';

const newFolder = () => join(tempFolder(), 'my backup');

async function backUp(home, ...args) {
  const { stdout, stderr } = await cli(home, ['backup', ...args, '--json']);
  expect(stderr).toBe('');
  return JSON.parse(stdout).path;
}

async function contentsOf(d) {
  const sessions = await d.all('/v1/sessions');
  return {
    sessions,
    messages: await Promise.all(sessions.map(({ id }) => d.messages(id))),
    memories: await d.all('/v1/memories'),
    changes: await d.all('/v1/changes'),
    dreams: await d.all('/v1/dreams'),
    hits: (await d.get('/v1/search', { q: 'pnpm' })).hits.map(({ id }) => id),
    files: d.memoryFiles(),
  };
}

test('a backup of a running daemon comes back whole, and the home that it replaces is kept', async () => {
  const first = await daemonProcess();
  await first.teach(['always use pnpm', '请记住：永远不要强制推送'], { cwd: '/somewhere/shop' });
  await first.delete(`/v1/memories/${(await first.remember('soon forgotten')).id}`);
  await first.dream();
  write(first.path('memory/user/notes/broken.md'), '---\nname: [\n---\nkept as it is');
  write(first.path('tool-results/s/t.txt'), 'a long result');
  write(first.path('config.yaml'), 'context.budget: 900\n');
  // The watcher writes the index of that note's scope when it sees the note.
  await expect.poll(first.warnings).toContain('broken.md');
  const before = await contentsOf(first);
  const backup = await backUp(first.home);
  expect(dirname(backup)).toBe(dirname(first.home));
  expect(Object.values(filesUnder(backup)).join()).not.toContain(first.token);
  for (const name of ['.', ...readdirSync(backup, { recursive: true })])
    expect([name, statSync(join(backup, name)).mode & 0o077]).toEqual([name, 0]);

  await first.remember('written after the backup');
  expect((await cli(first.home, ['restore', backup])).stderr).toContain('dreamd stop');
  await first.kill();
  const { previous } = JSON.parse((await cli(first.home, ['restore', backup, '--json'])).stdout);
  const elsewhere = newHome();
  expect((await cli(elsewhere, ['restore', backup])).code).toBe(0);

  for (const home of [first.home, elsewhere]) {
    const d = await daemon({ home });
    expect(await contentsOf(d)).toEqual(before);
    expect([d.read('tool-results/s/t.txt'), d.read('config.yaml')]).toEqual(['a long result', 'context.budget: 900\n']);
    expect(d.token === first.token).toBe(home === first.home);
  }
  const replaced = await daemon({ home: previous });
  expect(await replaced.bodies()).toContain('written after the backup');
  expect(await replaced.all('/v1/changes')).toHaveLength(before.changes.length + 1);
});

test('a backup amid writes holds one instant: its notes are those that its journal says', async () => {
  const d = await daemonProcess();
  const notes = [];
  for (let index = 0; index < 40; index++) notes.push(await d.remember(`note ${index}`));
  let isOver = false;
  const writing = (async () => {
    for (let turn = 0; !isOver; turn++) {
      await d.patch(`/v1/memories/${notes[turn % 40].id}`, { body: `turn ${turn}`, project: `p${turn % 3}` });
    }
  })();
  const backups = [await backUp(d.home, newFolder()), await backUp(d.home, newFolder())];
  isOver = true;
  await writing;

  for (const backup of backups) {
    const home = newHome();
    await cli(home, ['restore', backup]);
    const restored = await daemon({ home });
    expect((await restored.all('/v1/memories')).map(({ id }) => id).sort()).toEqual(notes.map(({ id }) => id).sort());
    expect(new Set((await restored.all('/v1/changes')).map(({ cause }) => cause))).toEqual(new Set(['api']));
    expect(await restored.warnings()).toBe('');
  }
});

describe('refusals change nothing', () => {
  test('a backup overwrites nothing, and does not go into the home', async () => {
    const d = await daemon();
    const taken = tempFolder();
    write(join(taken, 'mine.txt'), 'mine');
    expect((await cli(d.home, ['backup', taken])).stderr).toContain('already exists');
    expect(filesUnder(taken)).toEqual({ 'mine.txt': 'mine' });
    expect((await cli(d.home, ['backup', d.path('memory/copy')])).stderr).toContain('inside the home');
    expect((await cli(newHome(), ['backup'])).stderr).toContain('nothing to back up');
  });

  test('a damaged, incomplete or newer backup is not restored', async () => {
    const d = await daemon();
    const { path } = await d.remember('a fact');
    await d.stop();
    const backup = await backUp(d.home, newFolder());
    const home = filesUnder(d.home);
    const refused = async (from, cause) => {
      expect(await cli(d.home, ['restore', from])).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
      expect(filesUnder(d.home)).toEqual(home);
    };

    const [database, alone] = [readFileSync(join(backup, 'dreamd.db')), join(tempFolder(), 'alone.db')];
    writeFileSync(alone, database);
    new Sqlite(alone).exec('PRAGMA user_version = 999').close();
    await refused(alone, `${alone} has schema 999, from a newer dreamd`);
    writeFileSync(alone, Buffer.from(database).fill(7, 8192, 20_000));
    await refused(alone, 'damaged');
    rmSync(join(backup, path));
    await refused(backup, `${path} is missing`);
    writeFileSync(join(backup, 'dreamd.db'), database.subarray(0, 8192));
    await refused(backup, 'dreamd.db has changed');
    rmSync(join(backup, 'backup.json'));
    await refused(backup, 'not a backup');
    await refused(newFolder(), 'no such folder');
    expect(readdirSync(dirname(d.home))).toEqual(['.dreamd']);
  });
});

test('no daemon serves a restore that was cut off, and running it again finishes it', async () => {
  const first = await daemon();
  await first.remember('a fact');
  await first.stop();
  const backup = await backUp(first.home, newFolder());
  const aside = tempFolder();
  write(first.path('restoring'), aside);
  renameSync(first.path('dreamd.db'), join(aside, 'dreamd.db'));
  await expect(daemon({ home: first.home })).rejects.toThrow('has not finished');
  expect((await cli(first.home, ['restore', backup])).stdout).toContain(aside);
  expect(existsSync(join(aside, 'dreamd.db'))).toBe(true);
  expect(await (await daemon({ home: first.home })).bodies()).toEqual(['a fact']);
});

test('a home that is a file system of its own is restored too', async ({ skip }) => {
  const d = await daemon();
  await d.remember('a fact');
  const [backup, home] = [await backUp(d.home, newFolder()), join(tempFolder(), 'mounted')];
  mkdirSync(home);
  const mounted = (script) =>
    run(
      'unshare',
      ['-rm', 'sh', '-ec', `mount -t tmpfs none "$DREAMD_HOME"; ${script}`, process.execPath, BIN, backup],
      { env: envFor(home) },
    );
  skip((await mounted('true')).code !== 0, 'this system allows no private mount namespace');
  const { stdout } = await mounted('"$0" "$1" restore "$2" >&2; "$0" "$1" restore "$2" --json');
  expect(await (await daemon({ home: JSON.parse(stdout).previous })).bodies()).toEqual(['a fact']);
});
