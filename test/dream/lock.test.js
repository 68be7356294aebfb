import { spawnSync } from 'node:child_process';
import { utimesSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import { describe, expect, onTestFinished, test } from 'vitest';
import { rulesExtractor } from '../../src/learn/extractors/rules/index.js';
import { daemon, daemonProcess, write } from '../support/daemon.js';

const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;

function holdLock(d, pid, minutesAgo) {
  write(d.path('dream.pid'), `${pid}\n`);
  const takenAt = new Date(Date.now() - minutesAgo * MINUTE);
  utimesSync(d.path('dream.pid'), takenAt, takenAt);
}

/** A daemon with a dream that holds the lock, has a merge ahead of it, and stands still until `resume`. */
async function duringDream() {
  let resume;
  const gate = new Promise((resolve) => {
    resume = resolve;
  });
  let signal;
  const extract = (input) => {
    signal = input.signal;
    return gate.then(() => rulesExtractor.extract(input));
  };
  const d = await daemon({ extractor: { name: 'held', extract } });
  onTestFinished(resume);
  for (const body of ['Never force push', 'never force push!']) await d.remember(body);
  await d.type('hello');
  const { id } = await d.post('/v1/dreams');
  await expect.poll(async () => (await d.get('/v1/status')).dream.running).toBe(true);
  const ended = async (dream = id) => {
    await expect.poll(async () => (await d.get(`/v1/dreams/${dream}`)).finishedAt).not.toBeNull();
    return d.get(`/v1/dreams/${dream}`);
  };
  return { d, id, resume, ended, isAborted: () => signal?.aborted };
}

describe('the lock', () => {
  test('a live holder at 59 minutes gives 409', async () => {
    const d = await daemon();
    holdLock(d, process.ppid, 59);
    expect(await d.send('POST', '/v1/dreams')).toMatchObject({
      status: 409,
      body: { error: { code: 'dream_locked' } },
    });
    expect([d.read('dream.pid'), await d.all('/v1/dreams')]).toEqual([`${process.ppid}\n`, []]);
  });

  test.each([
    ['a live holder at 61 minutes', () => process.ppid, 61],
    ['a dead holder', () => spawnSync(process.execPath, ['-e', '0']).pid, 0],
    ['a file with no pid', () => 'garbage', 0],
  ])('is reclaimed from %s', async (_, pid, minutes) => {
    const d = await daemon();
    holdLock(d, pid(), minutes);
    expect((await d.dream()).status).toBe('completed');
  });

  test.each([
    ['its file', (d) => holdLock(d, process.ppid, 0)],
    [
      'its row in SQLite',
      (d) =>
        new Sqlite(d.path('dreamd.db')).exec("UPDATE state SET value = 'other' WHERE key = 'dream lock owner'").close(),
    ],
  ])('a dream that lost %s cannot commit, and does not count', async (_, steal) => {
    const { d, resume, ended } = await duringDream();
    expect(d.read('dream.pid')).toBe(String(process.pid));
    steal(d);
    const stolen = d.read('dream.pid');
    resume();
    expect(await ended()).toMatchObject({ status: 'failed', change: null, error: { code: 'dream_locked' } });
    expect([(await d.bodies()).length, d.read('dream.pid'), (await d.get('/v1/status')).dream.last]).toEqual([
      2,
      stolen,
      null,
    ]);
    expect(Object.keys(d.memoryFiles()).filter((path) => path.endsWith('.tmp'))).toEqual([]);
  });
});

describe('the queue', () => {
  test('a request during a dream waits its turn', async () => {
    const { d, resume, ended } = await duringDream();
    const second = await d.post('/v1/dreams');
    expect(second.status).toBe('pending');
    resume();
    expect([(await ended()).outcome, (await ended(second.id)).outcome]).toEqual(['applied', 'unchanged']);
  });

  test('a canceled dream changes nothing, running or pending', async () => {
    const { d, id, resume, isAborted } = await duringDream();
    await expect.poll(isAborted).toBe(false);
    const pending = await d.post('/v1/dreams');
    const canceled = d.post(`/v1/dreams/${id}/cancel`);
    expect((await d.post(`/v1/dreams/${pending.id}/cancel`)).status).toBe('canceled');
    await expect.poll(isAborted).toBe(true);
    resume();
    expect([(await canceled).status, (await d.bodies()).length]).toEqual(['canceled', 2]);
    expect((await d.send('POST', `/v1/dreams/${(await d.dream()).id}/cancel`)).status).toBe(409);
  });
});

describe('the schedule', () => {
  const dreamt = async (d) =>
    (await d.all('/v1/dreams')).reverse().map(({ trigger, scope }) => `${trigger} ${scope?.project}`);

  test('dreams once over a scope that has enough new sessions, and not over one that has too few', async () => {
    const d = await daemon({ env: { DREAMD_DREAM_SCHEDULE: '* * * * * *' } });
    for (const project of ['quiet', 'quiet', 'busy', 'busy', 'busy']) await d.teach('hello', { project });
    await expect.poll(() => dreamt(d)).toEqual(['schedule busy']);
    const nextRun = async () => Date.parse((await d.get('/v1/status')).dream.next);
    const twoRunsLater = (await nextRun()) + 2000;
    await expect.poll(nextRun).toBeGreaterThanOrEqual(twoRunsLater);
    expect(await dreamt(d)).toEqual(['schedule busy']);
  });

  test('leaves to the person what a waiting proposal holds', async () => {
    const d = await daemon({ env: { DREAMD_DREAM_SCHEDULE: '* * * * * *' } });
    for (const body of ['Never force push', 'never force push!']) await d.remember(body);
    const { id } = await d.dream({ review: true });
    for (let session = 0; session < 3; session++) await d.teach('hello');
    await expect
      .poll(async () => (await d.all('/v1/dreams'))[0])
      .toMatchObject({ trigger: 'schedule', outcome: 'unchanged' });
    expect([(await d.get(`/v1/dreams/${id}`)).outcome, (await d.bodies()).length]).toEqual(['proposed', 2]);
  });

  test('a run that falls while the process is suspended happens when it goes on', async () => {
    const due = new Date(Date.now() + 6000);
    const env = {
      DREAMD_DREAM_SCHEDULE: `${due.getSeconds()} ${due.getMinutes()} ${due.getHours()} * * *`,
      DREAMD_DREAM_MIN_SESSIONS: '1',
    };
    const d = await daemonProcess({ env });
    await d.teach('hello');
    process.kill(d.pid, 'SIGSTOP');
    await sleep(due - Date.now() + 3000);
    process.kill(d.pid, 'SIGCONT');
    await expect.poll(() => dreamt(d)).toEqual(['schedule shop']);
  });

  test('a run that was missed happens on waking, busiest scope first, and a week is enough for any news', async () => {
    const env = { DREAMD_DREAM_SCHEDULE: '0 3 * * *' };
    const before = await daemon({ env });
    await before.remember('one fact', { project: 'a-quiet' });
    await before.remember('one fact', { project: 'read-often' });
    for (let read = 0; read < 5; read++) await before.context({ project: 'read-often' });
    expect((await before.get('/v1/status')).dream.next).toMatch(/T03:00:00/);
    await before.stop();

    const tooSoon = await daemon({ home: before.home, env, clock: () => Date.now() + 2 * DAY });
    expect(await dreamt(tooSoon)).toEqual([]);
    await tooSoon.stop();
    const d = await daemon({ home: before.home, env, clock: () => Date.now() + 8 * DAY });
    await expect.poll(() => dreamt(d)).toEqual(['schedule read-often', 'schedule a-quiet']);
  });
});
