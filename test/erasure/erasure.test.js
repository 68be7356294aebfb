import { existsSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { daemon, daemonProcess, filesUnder, write } from '../support/daemon.js';
import { fixtureHome } from '../support/fixtures.js';
import { heldDream } from '../support/held-dream.js';
import { overflowing } from '../support/long-conversation.js';

/** The files of the home that hold a word, by their bytes. */
const holding = (d, word) =>
  Object.entries(filesUnder(d.home)).flatMap(([name, bytes]) => (bytes.toLowerCase().includes(word) ? name : []));

test('a forgotten session is in no file: notes, wiki, journal, proposal, index, log or free page', async () => {
  const d = await daemonProcess();
  const rules = ['use the quokkazilla mirror for deploys', 'tag deploys', 'announce deploys', 'time deploys'];
  await d.teach(['why is the quokkazilla page slow today?', `always ${rules[0]}`], { session: 'private' });
  for (const rule of rules.slice(1)) await d.teach(`always ${rule}`);
  await d.dream();
  await d.get('/v1/search', { q: 'quokkazilla' });
  for (const session of ['a', 'b', 'private'])
    await d.teach(
      session === 'private' ? 'no, use tabs in the makefile, quokkazilla' : 'no, use tabs in the makefile',
      { session },
    );
  await d.dream({ review: true });
  expect(holding(d, 'quokkazilla')).toEqual(
    expect.arrayContaining(
      ['/notes/', '/sessions/', 'MEMORY.md', 'dreamd.db'].map((name) => expect.stringContaining(name)),
    ),
  );

  await d.delete('/v1/sessions/private');
  expect(holding(d, 'okkazill')).toEqual([]);
  expect(await d.bodies()).toEqual(expect.arrayContaining(rules.slice(1).map((rule) => `always ${rule}`)));
  await d.kill('SIGTERM');
  expect(holding(d, 'okkazill')).toEqual([]);
});

test('nor is it where SQLite once had a row that it moved', async () => {
  const d = await daemonProcess();
  const words = ['wombatrix', 'lemurgon', 'tapirion', 'okapiform', 'ibexium', 'numbatic'];
  // With this seed, secure_delete alone leaves a copy.
  const turns = fc.sample(fc.tuple(fc.constantFrom(...words), fc.integer({ min: 2, max: 40 })), {
    seed: 3,
    numRuns: 800,
    unbiased: true,
  });
  const calls = turns.map(([word, count], id) => ({
    jsonrpc: '2.0',
    method: 'transcripts.post',
    params: {
      session: `s${words.indexOf(word)}`,
      extract: false,
      messages: [{ id: `${id}`, role: 'user', content: `${word} `.repeat(count) }],
    },
  }));
  while (calls.length > 0) await d.post('/rpc', calls.splice(0, 100));
  for (const [index, word] of words.entries()) {
    expect(holding(d, word)).not.toEqual([]);
    await d.delete(`/v1/sessions/s${index}`);
    expect([word, holding(d, word)]).toEqual([word, []]);
  }
});

test('nor in what was kept to fit it into a window', async () => {
  const d = await daemonProcess();
  await d.post('/v1/sessions/live/fit', overflowing('quokkazilla'));
  expect(holding(d, 'quokkazilla')).toContain('tool-results/live/t1.txt');
  await d.delete('/v1/sessions/live');
  await d.kill('SIGTERM');
  expect(holding(d, 'okkazill')).toEqual([]);
});

test('a broken note that quotes the session stops the erasure, instead of outliving it', async () => {
  const d = await daemon();
  await d.teach('always use the quokkazilla mirror', { session: 's' });
  const [{ path }] = await d.all('/v1/memories');
  const content = d.read(path);
  write(d.path(path), content.replace('---', '---\nname: ['));
  expect(await d.send('DELETE', '/v1/sessions/s')).toMatchObject({
    status: 409,
    body: { error: { message: expect.stringContaining(path) } },
  });
  write(d.path(path), content);
  await d.delete('/v1/sessions/s');
  expect(holding(d, 'okkazill')).toEqual([]);
});

test('a purge erases every revision, and names each session that still holds the words', async () => {
  const d = await daemonProcess();
  const written = await d.remember('The vault code is quokkazilla');
  await d.patch(`/v1/memories/${written.id}`, { body: 'The vault code is now wombatrix' });
  await d.get('/v1/search', { q: 'wombatrix' });
  expect((await d.delete(`/v1/memories/${written.id}?purge=true`)).quotedIn).toEqual([]);
  expect([holding(d, 'okkazill'), holding(d, 'ombatri')]).toEqual([[], []]);

  const [id] = (await d.teach('always use the lemurgon mirror', { session: 'taught' })).kept;
  await d.type([{ role: 'assistant', content: 'You said: always use the lemurgon mirror.' }], {
    session: 'echoed',
    project: 'other',
  });
  await d.type('nothing of the kind', { session: 'unrelated' });
  const { quotedIn } = await d.delete(`/v1/memories/${id}?purge=true`);
  expect(quotedIn).toEqual(['taught', 'echoed']);
  for (const session of quotedIn) await d.delete(`/v1/sessions/${session}`);
  expect(holding(d, 'emurgo')).toEqual([]);
});

test('an erasure reaches the copy that was made before a migration', async () => {
  const d = await daemonProcess({ home: fixtureHome('schema-4') });
  expect(holding(d, 'lighthouse')).toContain('backups/schema-4.db');
  await d.delete('/v1/sessions/stored-only');
  expect([holding(d, 'lighthouse'), existsSync(d.path('backups'))]).toEqual([[], false]);
});

test('an erasure that a reader holds up says so, and is finished after a crash', async () => {
  const first = await daemonProcess();
  await first.type('about quokkazilla', { session: 's' });
  const reader = new Sqlite(first.path('dreamd.db'), { readonly: true });
  reader.exec('BEGIN').prepare('SELECT * FROM messages').all();
  expect(await first.send('DELETE', '/v1/sessions/s')).toMatchObject({
    status: 503,
    body: { error: { message: expect.stringContaining('Another program is reading') } },
  });
  expect(await first.warnings()).toContain('may still be in the files');
  await first.kill();
  reader.close();
  expect(holding(first, 'quokkazilla')).not.toEqual([]);

  const d = await daemonProcess({ home: first.home });
  await expect.poll(() => d.warnings()).toBe('');
  expect(holding(d, 'okkazill')).toEqual([]);
});

test('a dream that was under way cannot bring erased text back', async () => {
  const { d, id, resume } = await heldDream();
  const note = await d.remember('to be purged');
  await d.delete(`/v1/memories/${note.id}?purge=true`);
  resume();
  await expect.poll(async () => (await d.get(`/v1/dreams/${id}`)).error?.message).toContain('erased during the dream');
  expect((await d.dream()).status).toBe('completed');
});
