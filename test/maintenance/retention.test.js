import { existsSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, test } from 'vitest';
import { DAY } from '../../src/util/time.js';
import { cli, daemon, tempFolder, write } from '../support/daemon.js';
import { overflowing } from '../support/long-conversation.js';
import { claudeFile } from '../support/transcripts.js';

const KEEP_3_DAYS = { DREAMD_RETENTION_TRANSCRIPTS: '3d', DREAMD_RETENTION_TOOL_RESULTS: '3d' };

/** A daemon whose clock can be put forward. */
async function ageing(env = KEEP_3_DAYS) {
  let ahead = 0;
  const d = await daemon({
    env: { DREAMD_EXTRACT_IDLE: '999d', DREAMD_EXTRACT_MAX_WAIT: '999d', ...env },
    clock: () => Date.now() + ahead,
  });
  const expireAfter = (days) => {
    ahead += days * DAY;
    return d.post('/v1/retention/run');
  };
  return { ...d, expireAfter };
}

const texts = async (d, session) => (await d.messages(session)).flatMap(({ text }) => text || []);
const found = async (d, q) => (await d.get('/v1/search', { q, in: 'transcripts' })).hits.map(({ text }) => text);
const chatter = Array.from({ length: 250 }, (_, index) => `what about walrus ${index}?`);

test('old text goes, but not what a note cites, what is unread, or what arrived lately', async () => {
  const d = await ageing();
  await d.teach([...chatter, 'always use pnpm', 'walrus at the end?'], { session: 'old' });
  await d.type('an unread walrus', { session: 'unread' });
  await d.type('a walrus for search only', { session: 'stored', extract: false });
  expect(await d.expireAfter(2)).toEqual({ messages: 0, toolResults: 0 });
  await d.teach('a walrus of long ago', { session: 'imported', at: '2020-01-01T00:00:00Z' });
  expect((await d.expireAfter(2)).messages).toBe(252);

  expect(await texts(d, 'old')).toEqual(['always use pnpm']);
  expect(Object.keys(d.memoryFiles()).filter((path) => path.includes('/sessions/'))).toEqual([
    'projects/shop/sessions/imported.md',
  ]);
  for (const _ of ['before', 'after a rebuild']) {
    expect((await found(d, 'walrus')).sort()).toEqual(['a walrus of long ago', 'an unread walrus']);
    expect(await found(d, 'pnpm')).toEqual(['always use pnpm']);
    await cli(d.home, ['reindex']);
  }
  await d.dream();
  expect(await d.all('/v1/memories')).toMatchObject([{ body: 'always use pnpm', state: 'active' }]);
});

test('what has expired is not imported or learned again, and a session that goes on is', async () => {
  const d = await ageing();
  const said = ['always use pnpm', 'what about the walrus?'];
  const nameless = [{ role: 'user', content: 'a walrus in a chat with no id?' }];
  const file = join(tempFolder(), 'old.jsonl');
  write(file, claudeFile('old', said));
  await cli(d.home, ['import', file]);
  const { session } = await d.post('/v1/transcripts', nameless);
  await d.extract(session);
  expect((await d.expireAfter(4)).messages).toBe(2);

  expect(await d.post('/v1/transcripts', nameless)).toMatchObject({ session, added: 0 });
  write(file, `\n${claudeFile('old', [...said, 'never use yarn'])}`);
  await cli(d.home, ['import', file]);
  expect(await texts(d, 'old')).toEqual(['always use pnpm', 'never use yarn']);
  expect((await d.get('/v1/sessions/old')).receipts.map(({ read }) => read)).toEqual([2, 1]);
  expect([await found(d, 'walrus'), await found(d, 'yarn')]).toEqual([[], ['never use yarn']]);
});

test('the message of a forgotten note stays for as long again, so that an undo finds it', async () => {
  const d = await ageing();
  const [id] = (await d.teach('always use pnpm', { session: 's' })).kept;
  await d.expireAfter(4);
  await d.delete(`/v1/memories/${id}`);
  expect((await d.expireAfter(2)).messages).toBe(0);
  expect((await d.expireAfter(2)).messages).toBe(1);
});

test('old tool results go, and with the settings off nothing does', async () => {
  for (const [env, removed] of [
    [KEEP_3_DAYS, 1],
    [{}, 0],
  ]) {
    const d = await ageing(env);
    await d.teach('what about the walrus?');
    const [old, fresh] = [d.path('tool-results/a/old.txt'), d.path('tool-results/b/fresh.txt')];
    for (const path of [old, fresh]) write(path, 'output');
    utimesSync(old, new Date(Date.now() - 2 * DAY), new Date(Date.now() - 2 * DAY));
    expect((await d.expireAfter(2)).toolResults).toBe(removed);
    expect([existsSync(d.path('tool-results/a')), existsSync(fresh)]).toEqual([!removed, true]);
    expect((await d.expireAfter(400)).messages).toBe(removed);
  }
});

test('the summaries of a fitted conversation go with it, and it can still be fitted again', async () => {
  const d = await ageing();
  const compactions = () => {
    const db = new Sqlite(d.path('dreamd.db'), { readonly: true });
    const count = db.prepare('SELECT count(*) FROM fit_compactions').pluck().get();
    db.close();
    return count;
  };
  await d.post('/v1/sessions/live/fit', overflowing('walrus'));
  await d.extract('live');
  expect(compactions()).toBe(1);
  await d.expireAfter(4);
  expect([compactions(), await found(d, 'walrus')]).toEqual([0, []]);
  expect((await d.get('/v1/sessions/live/note')).text).not.toContain('walrus');
  expect((await d.post('/v1/sessions/live/fit', overflowing('walrus'))).tokens.after).toBeLessThan(40_000);
});

test('it runs by itself', async () => {
  const d = await daemon({ env: { DREAMD_RETENTION_TRANSCRIPTS: '1s' } });
  await d.teach(['always use pnpm', 'what about the walrus?'], { session: 's' });
  await expect.poll(() => texts(d, 's')).toEqual(['always use pnpm']);
});
