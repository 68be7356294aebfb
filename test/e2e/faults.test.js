import { chmodSync, cpSync, existsSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { describe, expect, onTestFinished, test } from 'vitest';
import { audit } from '../../bench/crash/audit.js';
import { homeOf } from '../../src/config/home.js';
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
import { heldDream } from '../support/held-dream.js';
import { smallDisk } from '../support/small-disk.js';

const refusal = (status, cause) => ({ status, body: { error: { message: expect.stringMatching(cause) } } });

describe('a full disk', () => {
  const NO_NAMESPACE = 'this system allows no private mount namespace';

  test('refuses writes by name, serves reads, and needs nothing but space to go on', async ({ skip }) => {
    const disk = await smallDisk(60);
    skip(!disk, NO_NAMESPACE);
    const logged = ['sh', '-c', 'exec "$@" 2>> "$DREAMD_HOME/dreamd.log"', 'sh'];
    const d = await daemonProcess({
      ...disk,
      launcher: [...disk.launcher, ...logged],
      env: { DREAMD_LOG_LEVEL: 'debug' },
    });
    const note = await d.remember('always use pnpm');
    await d.type('never use yarn', { session: 'unread' });
    const files = d.memoryFiles();
    disk.fill();

    const post = { session: 'large', messages: [{ role: 'user', content: 'word '.repeat(400_000) }] };
    for (const [method, path, body] of [
      ['POST', '/v1/memories', { project: 'shop', body: 'no room' }],
      ['PATCH', `/v1/memories/${note.id}`, { body: 'no room' }],
      ['DELETE', `/v1/memories/${note.id}`],
      ['POST', '/v1/transcripts', post],
      ['POST', '/v1/sessions/unread/extract'],
    ])
      expect([path, await d.send(method, path, body)]).toMatchObject([path, refusal(507, /disk is full/)]);
    for (let read = 0; read < 50; read++) expect(await d.context()).toContain('always use pnpm');
    expect(await d.warnings()).toMatch(/disk .* is full/);
    expect(d.memoryFiles()).toEqual(files);

    disk.free();
    expect((await d.post('/v1/transcripts', post)).added).toBe(1);
    await d.extract('unread');
    expect(await d.bodies()).toEqual(['always use pnpm', 'never use yarn']);
    expect(d.read('dreamd.log')).toContain('linesLost');
  });

  test('wherever in a write it is met, the answer says what happened', async ({ skip }) => {
    const disk = await smallDisk(8);
    skip(!disk, NO_NAMESPACE);
    const first = await daemonProcess(disk);
    const answers = [];
    for (let pages = 0; pages < 24; pages++) {
      disk.fill(pages * 4096);
      const body = `with ${pages} pages free`;
      answers.push({ body, status: (await first.send('POST', '/v1/memories', { body })).status });
      disk.free();
    }
    expect(new Set(answers.map(({ status }) => status))).toEqual(new Set([201, 507]));
    await first.kill();

    disk.fill();
    const [program, ...args] = [...disk.launcher, process.execPath, BIN, 'backup'];
    expect((await run(program, args, { env: envFor(disk.home) })).stderr).toMatch(/disk is full|Could not write/);
    disk.free();
    const d = await daemonProcess(disk);
    expect(await d.bodies()).toEqual(answers.flatMap(({ body, status }) => (status === 201 ? body : [])).sort());
    expect(new Set((await d.all('/v1/changes')).map(({ cause }) => cause))).toEqual(new Set(['api']));
  });
});

test('a read-only memory folder refuses each kind of change whole, and is served, also after a restart', async ({
  skip,
}) => {
  // Root ignores permissions, unless it gives that up.
  const launcher =
    process.getuid() === 0 ? ['setpriv', '--bounding-set=-dac_override', '--inh-caps=-dac_override'] : [];
  skip(
    launcher.length > 0 && (await run(launcher[0], [...launcher.slice(1), 'true'], {})).code !== 0,
    'root cannot give up its rights here',
  );
  const first = await daemonProcess({ launcher });
  const note = await first.remember('always use pnpm');
  await first.type('never use yarn', { session: 'unread' });
  const [files, notes] = [first.memoryFiles(), first.path('memory/projects/shop/notes')];
  chmodSync(notes, 0o500);
  onTestFinished(() => chmodSync(notes, 0o700));
  for (const [method, path, body] of [
    ['POST', '/v1/memories', { project: 'shop', body: 'refused' }],
    ['PATCH', `/v1/memories/${note.id}`, { project: null }],
    ['DELETE', `/v1/memories/${note.id}`],
    ['POST', '/v1/sessions/unread/extract'],
  ])
    expect([method, await first.send(method, path, body)]).toMatchObject([
      method,
      refusal(507, /read-only.*shop\/notes/),
    ]);
  await first.kill();

  const d = await daemonProcess({ home: first.home, launcher });
  expect([await d.bodies(), d.memoryFiles()]).toEqual([['always use pnpm'], files]);
  expect(await d.warnings()).toContain(`${notes} is read-only`);
  chmodSync(notes, 0o700);
  await d.extract('unread');
  expect([await d.bodies(), await d.warnings()]).toEqual([['always use pnpm', 'never use yarn'], '']);
});

test.each(['while it runs', 'while it is stopped'])(
  'a memory folder that is deleted %s forgets nothing',
  async (when) => {
    let d = await daemon();
    for (const body of ['one', 'two']) await d.remember(body);
    const files = d.memoryFiles();
    if (when === 'while it is stopped') await d.stop();
    // In one step, since the daemon writes a missing MEMORY.md again, which fails a deletion that is under way.
    renameSync(d.path('memory'), d.path('trash'));
    rmSync(d.path('trash'), { recursive: true });
    if (when === 'while it is stopped') d = await daemon({ home: d.home });
    expect(await d.send('POST', '/v1/memories', { project: 'shop', body: 'at once' })).toMatchObject(
      refusal(409, /paused/),
    );
    await expect.poll(() => d.warnings()).toContain('2 files went missing');
    await d.post('/v1/deletion/confirm', { action: 'restore' });
    expect(d.memoryFiles()).toEqual(files);
    await d.stop();
    expect(audit(homeOf({ DREAMD_HOME: d.home }))).toEqual([]);
  },
);

describe('a damaged database', () => {
  async function stoppedHome() {
    const d = await daemon();
    await d.teach('always use pnpm', { session: 's' });
    await d.stop();
    return d;
  }

  function damageTable(path, table) {
    const db = new Sqlite(path);
    const page = db.prepare('SELECT rootpage FROM sqlite_schema WHERE name = ?').pluck().get(table);
    db.close();
    writeFileSync(path, readFileSync(path).fill(7, (page - 1) * 4096, page * 4096));
  }

  test.each([
    ['overwritten', (path) => writeFileSync(path, 'not a database '.repeat(500))],
    ['emptied', (path) => writeFileSync(path, '')],
    ['cut short', (path) => writeFileSync(path, readFileSync(path).subarray(0, 10_000))],
    ['broken where a start reads', (path) => damageTable(path, 'files')],
  ])('%s: the start says so, changes nothing, and its advice works', async (_, damage) => {
    const d = await stoppedHome();
    damage(d.path('dreamd.db'));
    const files = filesUnder(d.home);
    expect(await cli(d.home, ['serve'])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/is damaged.*\n.*dreamd restore/),
    });
    expect(filesUnder(d.home)).toEqual(files);
    renameSync(d.path('dreamd.db'), `${tempFolder()}/aside.db`);
    expect(await (await daemon({ home: d.home })).bodies()).toEqual(['always use pnpm']);
  });

  test('found later: the request, status, doctor and backup say so, and notes are still served', async () => {
    const { home, path } = await stoppedHome();
    damageTable(path('dreamd.db'), 'messages');
    const d = await daemonProcess({ home });
    expect(await d.send('GET', '/v1/sessions/s/messages')).toMatchObject(refusal(507, /database is damaged/));
    expect(await d.warnings()).toContain('database is damaged');
    expect(await d.context()).toContain('always use pnpm');
    expect((await cli(home, ['doctor'])).stdout).toMatch(/FIX database/);
    const backup = `${tempFolder()}/backup`;
    expect([(await cli(home, ['backup', backup])).stderr, existsSync(backup)]).toEqual([
      expect.stringContaining('is damaged'),
      false,
    ]);
  });

  test('the log that a crash left is not played into a new database', async () => {
    const first = await daemonProcess();
    await first.teach('always use pnpm');
    await first.kill();
    rmSync(first.path('dreamd.db'));
    const d = await daemon({ home: first.home });
    expect([await d.bodies(), await d.all('/v1/sessions')]).toEqual([['always use pnpm'], []]);
  });
});

test('a newer database is untouched even if its daemon was killed', async () => {
  const d = await daemonProcess();
  await d.remember('a fact');
  new Sqlite(d.path('dreamd.db')).exec('PRAGMA user_version = 999').close();
  await d.kill();
  const bytes = () => ['dreamd.db', 'dreamd.db-wal'].map((name) => readFileSync(d.path(name), 'latin1'));
  const before = bytes();
  for (const command of ['serve', 'backup']) expect((await cli(d.home, [command])).stderr).toContain('newer dreamd');
  expect(bytes()).toEqual(before);
});

test("a dead daemon's pid, now a live process's, holds neither the home nor the dream lock, and gets no signal", async () => {
  const { d: first } = await heldDream();
  // As a crash in mid-dream leaves it. The pid in it is this test's, which is alive and no daemon of the copy.
  const home = newHome();
  cpSync(first.home, home, { recursive: true, filter: (path) => !/token$|-shm$/.test(path) });
  write(`${home}/token`, 'its own token');
  expect(readFileSync(`${home}/dream.pid`, 'utf8')).toBe(String(process.pid));

  expect((await cli(home, ['stop'])).stdout).toContain('not running');
  expect((await (await daemonProcess({ home })).dream()).status).toBe('completed');
});

test('the log of a background daemon is rotated while it runs', async () => {
  const home = newHome();
  const log = `${home}/dreamd.log`;
  onTestFinished(() => cli(home, ['stop']));
  const { url } = JSON.parse((await cli(home, ['start', '--json'], { env: { DREAMD_LOG_LEVEL: 'debug' } })).stdout);
  for (const filler of ['a', 'b']) {
    writeFileSync(log, filler.repeat(5 * 2 ** 20), { flag: 'a' });
    await fetch(`${url}/health`);
    await expect.poll(() => readFileSync(log, 'utf8').slice(0, 200)).toMatch(/^\{.*"route":"\/health"/);
    expect(readFileSync(`${log}.1`, 'utf8').slice(-1000)).toContain(filler.repeat(100));
    expect(statSync(`${log}.1`).mode & 0o777).toBe(0o600);
  }
});
