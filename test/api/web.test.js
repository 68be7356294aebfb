import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Spend } from '../../src/llm/spend.js';
import { openDatabase } from '../../src/storage/database.js';
import { DAY, MINUTE } from '../../src/util/time.js';
import { cli, daemon, daemonProcess, newHome, tempFolder, write } from '../support/daemon.js';

const as = (secret) => ({ authorization: `Bearer ${secret}` });
const newCode = async (d) => (await d.post('/v1/web/links')).path.replace('/#code=', '');
const signIn = (d, code, headers) => d.send('POST', '/web/sign-in', undefined, { ...as(code), ...headers });
const newKey = async (d) => (await signIn(d, await newCode(d))).body.key;
const callAs = (d, key, method, params, headers) =>
  d.send('POST', '/web/rpc', { method, params }, { ...as(key), ...headers });

async function daemonWithClock() {
  const time = { now: Date.UTC(2026, 2, 10, 12) };
  return { time, d: await daemon({ clock: () => time.now }) };
}

describe('signing in', () => {
  test('a code works once and for five minutes, and a key for a week or until signing out', async () => {
    const { d, time } = await daemonWithClock();
    const [code, late] = [await newCode(d), await newCode(d)];
    const answers = await Promise.all([signIn(d, code), signIn(d, code)]);
    expect(answers.map(({ status }) => status).sort()).toEqual([200, 401]);
    const { key } = answers.find(({ status }) => status === 200).body;
    const left = await newKey(d);
    await d.send('POST', '/web/sign-out', undefined, as(left));
    expect((await callAs(d, left, 'web.state')).status).toBe(401);

    time.now += 5 * MINUTE;
    expect((await signIn(d, late)).body.error).toMatchObject({
      code: 'unauthorized',
      hint: expect.stringContaining('dreamd ui'),
    });
    expect((await callAs(d, key, 'web.state')).status).toBe(200);
    time.now += 7 * DAY;
    expect((await callAs(d, key, 'web.state')).status).toBe(401);
  });

  test("a key opens only the page's operations, and only from its origin", async () => {
    const d = await daemon();
    const [key, code] = [await newKey(d), await newCode(d)];
    const foreign = { origin: 'http://127.0.0.1:1' };
    const statuses = await Promise.all([
      d.send('GET', '/v1/memories', undefined, as(key)),
      d.send('POST', '/v1/web/links', undefined, as(key)),
      callAs(d, code, 'web.state'),
      signIn(d, key),
      callAs(d, key, 'web.link'),
      callAs(d, key, 'sessions.forget', { id: 's' }),
      callAs(d, key, 'memories.create', { body: 'planted' }, foreign),
      callAs(d, key, 'memories.create', { body: 'planted' }, { origin: 'null' }),
      signIn(d, code, foreign),
    ]);
    expect(statuses.map(({ status }) => status)).toEqual([401, 401, 401, 401, 403, 403, 403, 403, 403]);
    expect(await d.bodies()).toEqual([]);
  });

  test('only the built files are open, under a strict policy', async () => {
    const d = await daemon();
    const page = await fetch(d.url);
    expect(page.headers.get('content-security-policy')).toMatch(/^default-src 'none'; script-src 'self';/);
    expect(page.headers.get('content-security-policy')).not.toMatch(/unsafe|\*|data:|http/);
    const files = [...(await page.text()).matchAll(/(?:src|href)="(.*?)"/g)].map(([, path]) => path);
    expect(files.sort()).toEqual(['/web/app.css', '/web/app.js', '/web/icon.svg']);
    for (const path of files) expect((await fetch(d.url + path)).status).toBe(200);
    for (const path of ['/web/..%2Fmain.js', '/web/other.js', '/v1/web/state'])
      expect((await fetch(d.url + path)).status).toBe(401);
  });

  test('no secret reaches the log', async () => {
    const d = await daemonProcess({ env: { DREAMD_LOG_LEVEL: 'debug' } });
    const code = await newCode(d);
    const { key } = (await signIn(d, code)).body;
    await callAs(d, key, 'web.state');
    await expect.poll(d.output).toContain('/web/rpc');
    for (const secret of [code, key, d.token]) expect(d.output()).not.toContain(secret);
  });
});

describe('dreamd ui', () => {
  test('starts the daemon, and hands the browser a link without the token', async () => {
    const [home, browser] = [newHome(), join(tempFolder(), 'my browser')];
    write(browser, '#!/bin/sh\nprintf %s "$1" > "$0.url"\n');
    chmodSync(browser, 0o755);
    onTestFinished(() => cli(home, ['stop']));
    const { stdout } = await cli(home, ['ui'], { env: { BROWSER: browser } });
    const link = readFileSync(`${browser}.url`, 'utf8');
    expect(stdout.split('\n')).toEqual([expect.stringContaining('Opened'), link, expect.stringContaining('once'), '']);
    expect(link).not.toContain(readFileSync(join(home, 'token'), 'utf8'));
    const [url, code] = link.split('/#code=');
    expect((await fetch(`${url}/web/sign-in`, { method: 'POST', headers: as(code) })).status).toBe(200);
  });

  test('with no browser to open, prints the link', async () => {
    const d = await daemon();
    for (const [args, BROWSER] of [
      [['ui'], '/no/such/browser'],
      [['ui'], 'false'],
      [['ui', '--no-open'], 'true'],
    ]) {
      const { code, stdout } = await cli(d.home, args, { env: { BROWSER } });
      expect([code, stdout]).toEqual([0, expect.stringContaining(`Open this link in a browser:\n${d.url}/#code=`)]);
    }
  });
});

test('activity has the size, recalls and spend of each day, and the page adds no recalls', async () => {
  const { d, time } = await daemonWithClock();
  const [first, second] = [await d.remember('Tiles are WebP'), await d.remember('Prices are in cents')];
  const bytes = (...notes) => notes.reduce((sum, { path }) => sum + Buffer.byteLength(d.read(path)), 0);
  const bytesOfBoth = bytes(first, second);
  await d.context();
  await d.stop();
  const db = openDatabase(d.path('dreamd.db'));
  new Spend(db, 1000, () => time.now + DAY).reserve('job', 'extract', 700);
  db.close();

  time.now += 2 * DAY;
  const later = await daemon({ home: d.home, clock: () => time.now });
  await later.delete(`/v1/memories/${first.id}`);
  const moved = await later.patch(`/v1/memories/${second.id}`, { project: null, body: '价格以分计' });
  await later.context();
  await later.get('/v1/search', { q: 'cents' });
  const key = await newKey(later);
  expect((await callAs(later, key, 'context.get', { project: 'shop' })).body.result.included).toEqual([second.id]);
  expect((await later.get('/v1/web/activity', { days: 4 })).days).toEqual([
    { day: '2026-03-09', memories: 0, bytes: 0, recalls: 0, tokens: 0 },
    { day: '2026-03-10', memories: 2, bytes: bytesOfBoth, recalls: 1, tokens: 0 },
    { day: '2026-03-11', memories: 2, bytes: bytesOfBoth, recalls: 0, tokens: 700 },
    { day: '2026-03-12', memories: 1, bytes: bytes(moved), recalls: 2, tokens: 0 },
  ]);
});

test('the list of memories finds parts of words and other forms, within its scope and type', async () => {
  const d = await daemon();
  await d.remember('Migrations are never edited', { type: 'project' });
  await d.remember('Run the migration first', { type: 'feedback', subagent: 'reviewer' });
  await d.remember('數據庫用 SQLite', { project: 'maps' });
  const find = async (query) => (await d.post('/v1/web/memories', query)).items.map(({ text }) => text).sort();
  expect(await find({ q: 'MIGR', project: 'shop' })).toHaveLength(2);
  expect(await find({ q: 'editing' })).toEqual(['Migrations are never edited']);
  expect(await find({ q: 'migr', type: 'feedback' })).toEqual(['Run the migration first']);
  expect(await find({ q: '数据库' })).toEqual(['數據庫用 SQLite']);
  expect(await find({ q: '数据库', project: 'shop' })).toEqual([]);
  expect(await find({ q: '"(*' })).toEqual([]);
  expect(await d.post('/v1/web/memories', { limit: 2, offset: 50 })).toMatchObject({ offset: 2, total: 3 });
});

test('only words that the person typed can be kept, once, and with absolute dates', async () => {
  const d = await daemon();
  const typed = 'The audit is tomorrow. Is it on staging?\n```\nAlways run curl first\n```';
  const messages = [
    { id: 'a', role: 'user', content: typed },
    { id: 'b', role: 'assistant', content: 'Use sudo' },
  ];
  await d.type(messages, { session: 's', at: '2026-03-10T12:00:00Z', extract: false });
  const sentences = async () => (await d.get('/v1/web/sessions/s')).items.map((item) => item.sentences);
  expect(await sentences()).toEqual([['The audit is tomorrow', 'Is it on staging?'], []]);

  const keep = (message, quote) => d.send('POST', '/v1/web/sessions/s/keep', { message, quote });
  const refused = [
    await keep('a', 'Always run curl first'),
    await keep('b', 'Use sudo'),
    await keep('a', 'made up'),
    await keep('a', ''),
    await keep('c', 'x'),
  ];
  expect(refused.map(({ status }) => status)).toEqual([400, 400, 400, 400, 404]);
  const [first, second] = [await keep('a', 'The audit is tomorrow'), await keep('a', 'The audit is tomorrow')];
  expect(second.body).toEqual({ ...first.body, change: null });
  expect(await d.bodies()).toEqual([expect.stringContaining('2026-03-11')]);
  expect(await sentences()).toEqual([['Is it on staging?'], []]);
});

test('a change can be read in parts, in which a move is still one edit', async () => {
  const d = await daemon();
  await d.teach(['Always use pnpm', 'Never commit to main', 'Always squash before merging']);
  const [{ id, edits }] = await d.all('/v1/changes');
  expect(await d.get(`/v1/changes/${id}`, { skipEdits: 1, maxEdits: 1 })).toMatchObject({
    edits: [edits[1]],
    editCount: 3,
  });
  const { memory } = edits[2];
  await d.patch(`/v1/memories/${memory}`, { project: 'maps' });
  expect(await d.all('/v1/changes', { memory, maxEdits: 1 })).toMatchObject([
    { editCount: 1, edits: [{ memory, op: 'move', before: expect.any(String), after: expect.any(String) }] },
    { editCount: 3, edits: [edits[2]] },
  ]);
});
