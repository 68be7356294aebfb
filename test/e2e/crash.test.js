import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, test } from 'vitest';
import { crashRounds } from '../../bench/crash/rounds.js';
import { daemonProcess, newHome, ROOT, write } from '../support/daemon.js';
import { claudeFile } from '../support/transcripts.js';

const NOTES = 'memory/projects/shop/notes';

/** A daemon that kills itself with SIGKILL at a chosen rename, once `dieAt` has been called. */
async function doomedDaemon() {
  const home = newHome();
  const DIE_SWITCH = `${home}-switch`;
  const d = await daemonProcess({
    home,
    env: { DIE_SWITCH },
    nodeArguments: ['--import', join(ROOT, 'test/support/die-on-rename.js')],
  });
  return { ...d, dieAt: (rename) => write(DIE_SWITCH, String(rename)) };
}

async function diesOf(d, request) {
  await expect(request).rejects.toThrow('fetch failed');
  expect((await d.exited)[1]).toBe('SIGKILL');
}

test('kill -9 during ingest loses no acknowledged post, and the cut-off one can be sent again', async () => {
  const first = await daemonProcess();
  await first.type('always use pnpm', { session: 'acknowledged' });
  const file = claudeFile(
    'large',
    Array.from({ length: 30_000 }, (_, index) => `message number ${index}`),
  );
  const upload = first.post('/v1/transcripts', file);
  upload.catch(() => undefined);
  await expect.poll(async () => (await first.send('GET', '/v1/sessions/large')).status, { interval: 1 }).toBe(200);
  await first.kill();
  await diesOf(first, upload);

  const d = await daemonProcess({ home: first.home, env: { DREAMD_EXTRACT_IDLE: '1ms' } });
  await expect.poll(() => d.bodies()).toEqual(['always use pnpm']);
  expect((await d.post('/v1/transcripts', file)).total).toBe(30_000);
  await d.kill();
  const db = new Sqlite(d.path('dreamd.db'));
  expect(db.pragma('integrity_check', { simple: true })).toBe('ok');
  db.close();
});

test('kill -9 during extraction neither loses nor doubles a note, and the job resumes', async () => {
  const first = await doomedDaemon();
  const said = Array.from({ length: 450 }, (_, index) =>
    index % 50 === 0 ? `always run check ${index} first` : 'carry on',
  );
  await first.type(said, { session: 's' });
  first.dieAt(6);
  await diesOf(first, first.extract('s'));
  expect(readdirSync(first.path(NOTES)).filter((name) => name.endsWith('.md'))).toHaveLength(5);

  const d = await daemonProcess({ home: first.home, env: { DREAMD_EXTRACT_IDLE: '1ms' } });
  await expect.poll(async () => (await d.get('/v1/sessions/s')).state).toBe('done');
  expect(await d.bodies()).toEqual(said.filter((text) => text !== 'carry on').sort());
  expect(readdirSync(d.path(NOTES))).toHaveLength(9);
});

test('kill -9 during apply leaves the changeset whole, except for a file that was edited since', async () => {
  const first = await doomedDaemon();
  const notes = [];
  for (const word of ['alpha', 'beta', 'gamma'])
    for (const end of ['', '!']) notes.push(await first.remember(`Never touch ${word}${end}`));
  const { id } = await first.dream({ review: true });
  first.dieAt(2);
  await diesOf(first, first.post(`/v1/dreams/${id}/apply`));
  write(first.path(notes[5].path), 'Edited after the crash');

  const d = await daemonProcess({ home: first.home });
  expect(await d.bodies()).toEqual([
    'Edited after the crash',
    'Never touch alpha',
    'Never touch beta',
    'Never touch gamma',
  ]);
  expect(readdirSync(d.path(NOTES))).toHaveLength(4);
  expect((await d.get(`/v1/dreams/${id}`)).outcome).toBe('applied');
  expect((await d.dream()).status).toBe('completed');
});

test('a dream that was killed is marked as failed, and one that was queued still runs', async () => {
  const first = await doomedDaemon();
  await first.type(Array.from({ length: 2000 }, (_, index) => (index === 1999 ? 'always use pnpm' : 'carry on')));
  first.dieAt(1);
  const call = (id) => ({ jsonrpc: '2.0', id, method: 'dreams.create' });
  const [running, queued] = (await first.post('/rpc', [call(1), call(2)])).map((answer) => answer.result.id);
  await first.exited;

  const d = await daemonProcess({ home: first.home });
  expect((await d.get(`/v1/dreams/${running}`)).status).toBe('failed');
  await expect.poll(async () => (await d.get(`/v1/dreams/${queued}`)).status).toBe('completed');
  expect(await d.bodies()).toEqual(['always use pnpm']);
});

test('a short run of the crash harness finds nothing wrong', async () => {
  const { acknowledged, erasures, problems } = await crashRounds({ root: newHome(), rounds: 8, seed: 7 });
  expect(problems).toEqual([]);
  expect(acknowledged).toBeGreaterThan(100);
  expect(erasures).toBeGreaterThan(0);
});

test.each([
  ['lost writes', 'must be one of', (home) => rmSync(home.root, { recursive: true })],
  [
    'erased text',
    'erased text is in',
    (home) => write(join(home.root, 'copy'), [...'bcdefghijk'].map((last) => `zqbbbbb${last}zq`).join(' ')),
  ],
  ['a stray note', 'hand edit', (home) => write(join(home.memory, 'user/notes/stray.md'), 'half a changeset')],
])('the crash harness notices %s', async (_, problem, afterKill) => {
  const { problems } = await crashRounds({ root: newHome(), rounds: 8, seed: 7, afterKill });
  expect(problems.join('\n')).toContain(problem);
});

test('500 concurrent writes from 50 clients are all there, also after kill -9', async () => {
  const first = await daemonProcess();
  const counter = await first.remember('0', { project: 'counter' });
  const expected = { notes: [], messages: [] };
  async function increment() {
    const { body, revision } = await first.get(`/v1/memories/${counter.id}`);
    const { status } = await first.send('PATCH', `/v1/memories/${counter.id}`, {
      body: `${Number(body) + 1}`,
      ifRevision: revision,
    });
    if (status === 409) return increment();
    expect(status).toBe(200);
  }
  await Promise.all(
    Array.from({ length: 50 }, async (_, client) => {
      for (let turn = 0; turn < 10; turn++) {
        const text = `client ${client}, write ${turn}`;
        expected.notes.push((await first.remember(text)).body);
        await first.type([{ id: text, role: 'user', content: text }], { session: 'shared', extract: false });
        expected.messages.push(text);
      }
      await increment();
    }),
  );
  await first.kill();

  const d = await daemonProcess({ home: first.home });
  expect(await d.bodies({ project: 'shop' })).toEqual(expected.notes.sort());
  expect(readdirSync(d.path(NOTES))).toHaveLength(500);
  expect((await d.messages('shared')).map(({ text }) => text).sort()).toEqual(expected.messages.sort());
  expect(await d.bodies({ project: 'counter' })).toEqual(['50']);
});
