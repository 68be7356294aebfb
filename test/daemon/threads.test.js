import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { daemon, daemonProcess, git, repository, tempFolder, write } from '../support/daemon.js';

const hitsFor = async (d, q) => (await d.get('/v1/search', { q, project: 'shop', limit: 200 })).hits;
const sessionStart = (d, cwd, session) =>
  d.post('/v1/hooks', { agent: 'claude-code', event: 'SessionStart', cwd, session });

/** Takes SQLite's write lock. The writer thread then stands still in its next write, as it would in a long one. */
function blockWrites(d) {
  const other = new Sqlite(d.path('dreamd.db'));
  other.exec('BEGIN IMMEDIATE');
  onTestFinished(() => other.close());
  return () => other.close();
}

describe('while the writer stands still', () => {
  test('context, search, hooks and the MCP tools that read are answered', async () => {
    const d = await daemonProcess();
    const cwd = repository();
    const { id } = await d.remember('Always deploy with the quokka script.', { cwd });
    const unblock = blockWrites(d);
    let isWritten = false;
    const writing = d.remember('Never push on Fridays.', { cwd }).finally(() => {
      isWritten = true;
    });

    const answers = await Promise.all([
      d.context({ cwd, goal: 'deploy', recent: 1 }),
      sessionStart(d, cwd, 'new'),
      d.get('/v1/search', { q: 'quokka', cwd }),
      d.get(`/v1/search/hits/${id}`),
      d.post('/v1/tools/context', { cwd }),
      d.post('/rpc', { jsonrpc: '2.0', id: 1, method: 'tools.search', params: { q: 'quokka', cwd } }),
    ]);
    for (const answer of answers) expect(JSON.stringify(answer)).toContain('quokka script');
    expect(isWritten).toBe(false);

    unblock();
    await writing;
    expect(await d.context({ cwd })).toContain('Never push on Fridays.');
  });

  test('a remote that one read has found leads the next read to the same project', async () => {
    const d = await daemonProcess();
    const [cwd, remote] = [repository('git@host.example:acme/shop.git'), 'git@host.example:acme/store.git'];
    await d.remember('Always use pnpm.', { cwd });
    git(cwd, 'remote', 'set-url', 'origin', remote);
    const clone = repository(remote);
    const unblock = blockWrites(d);
    const writing = d.remember('Never push on Fridays.');
    await d.send('GET', '/health');
    expect(await d.context({ cwd })).toContain('pnpm');
    expect(await d.context({ cwd: clone })).toContain('pnpm');
    unblock();
    await writing;
  });

  test('a session is not given the same note twice, though its record cannot be stored yet', async () => {
    const d = await daemonProcess();
    const cwd = repository();
    await d.remember('The ledger schema is generated.', { cwd, type: 'project', paths: ['ledger.sql'] });
    const unblock = blockWrites(d);
    const tool = { name: 'Read', input: { file_path: join(cwd, 'ledger.sql') } };
    const read = async () =>
      (await d.post('/v1/hooks', { agent: 'claude-code', event: 'PostToolUse', cwd, session: 's', tool })).context;
    expect(await read()).toContain('The ledger schema is generated.');
    expect(await read()).toBe('');
    unblock();
    await d.get('/v1/status');
    expect(await read()).toBe('');
  });
});

test('a read that follows an acknowledged write sees it', async () => {
  const d = await daemonProcess();
  for (let round = 0; round < 15; round++) {
    const { id } = await d.remember(`Always run wombat check ${round}.`);
    expect(await d.context()).toContain('wombat');
    await d.patch(`/v1/memories/${id}`, { body: `Always run quokka check ${round}.` });
    expect((await hitsFor(d, 'quokka')).map((hit) => hit.id)).toEqual([id]);
    expect(await hitsFor(d, 'wombat')).toEqual([]);
    await d.delete(`/v1/memories/${id}${round % 2 ? '?purge=true' : ''}`);
    expect(await d.context()).toBe('');
  }
});

test('no reader sees half a changeset', async () => {
  const d = await daemonProcess();
  const counts = new Set();
  let isWriting = true;
  const count = async () => {
    const { included, omittedCount } = await d.get('/v1/context', { project: 'shop' });
    return included.length + omittedCount;
  };
  const reading = (async () => {
    while (isWriting) counts.add(await count());
  })();

  const rules = Array.from({ length: 150 }, (_, nth) => `Always run tool${nth}a before you edit module${nth}b.`);
  const { changes } = await d.teach(rules);
  expect(changes).toHaveLength(1);
  await expect.poll(() => counts.has(rules.length)).toBe(true);
  await d.post(`/v1/changes/${changes[0]}/revert`);
  isWriting = false;
  await reading;
  expect([...counts].sort()).toEqual([0, rules.length]);
  expect(await count()).toBe(0);
});

test('after any run of changes, a daemon serves what a new one would', async () => {
  const step = fc.record({
    kind: fc.constantFrom('create', 'create', 'create', 'reword', 'pin', 'forget', 'undo'),
    pick: fc.nat(),
    type: fc.constantFrom('feedback', 'project', 'user', 'reference'),
    project: fc.constantFrom('shop', undefined),
  });
  const d = await daemon();
  const served = async (from) => ({
    context: await from.get('/v1/context', { project: 'shop', budget: 100 }),
    opening: await from.get('/v1/context', { project: 'shop', as: 'codex' }),
    hits: await hitsFor(from, 'topic3 detail'),
  });
  for (const [nth, { kind, pick, type, project }] of fc.sample(step, { seed: 7, numRuns: 60 }).entries()) {
    const notes = await d.all('/v1/memories');
    const path = `/v1/memories/${notes[pick % notes.length]?.id}`;
    const body = `Service${nth} has topic${pick % 5} as a detail.`;
    if (kind === 'create' || notes.length === 0) await d.remember(body, { type, project });
    else if (kind === 'reword') await d.patch(path, { body, type });
    else if (kind === 'pin') await d.patch(path, { pinned: pick % 2 === 0 });
    else if (kind === 'forget') await d.delete(path);
    else await d.send('POST', `/v1/changes/${(await d.get('/v1/changes')).items[0].id}/revert`);
    // Some changes are taken in one at a time, and some together.
    if (pick % 3 > 0) await served(d);
  }
  const before = await served(d);
  expect(before.context.omittedCount).toBeGreaterThan(0);
  await d.stop();
  expect(await served(await daemon({ home: d.home }))).toEqual(before);
});

test('an error that the writer does not catch ends the process, so that a hook or a service starts it again', async () => {
  const [script, flag] = ['fail.mjs', 'flag'].map((name) => join(tempFolder(), name));
  write(
    script,
    `import { existsSync } from 'node:fs';
     import { isMainThread } from 'node:worker_threads';
     if (!isMainThread) setInterval(() => { if (existsSync(${JSON.stringify(flag)})) throw new Error('a fault'); }, 20);`,
  );
  const d = await daemonProcess({ nodeArguments: ['--import', script] });
  write(flag, '');
  expect((await d.exited)[0]).toBe(1);
  expect(d.output()).toContain('a fault');
});
