import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { postsAbout } from '../support/changed-redaction.js';
import { daemon, filesUnder, newHome, ROOT } from '../support/daemon.js';
import { claudeFile, claudeRecords, jsonLines } from '../support/transcripts.js';

const PASSWORD = ['falcon', 8213].join('');
const [NAMED, BARE] = [`the password is ${PASSWORD}`, `always log in with ${PASSWORD} on staging`];

const holding = (d, word) =>
  Object.entries(filesUnder(d.home)).flatMap(([name, bytes]) => (bytes.includes(word) ? name : []));
const textsOf = async (d, session) => (await d.messages(session)).map(({ text }) => text);
const postFile = (d, body) => d.post('/v1/transcripts', body);

describe('a password that was named once', () => {
  test('is blanked in later posts, other sessions, notes and tool results, also after a restart', async () => {
    const first = await daemon();
    await first.type(NAMED, { session: 's' });
    await first.type(`try ${PASSWORD} again`, { session: 's' });
    await first.stop();

    const d = await daemon({ home: first.home });
    await d.teach(BARE, { session: 's' });
    await d.teach(`ssh with ${PASSWORD}, please`, { session: 'other', project: 'other' });
    await d.remember(BARE, { name: PASSWORD });
    await d.post('/v1/tools/remember', { project: 'shop', body: `${BARE} too`, quote: BARE });
    await d.post('/v1/memory-tool', { input: { command: 'create', path: '/memories/a', file_text: BARE } });
    const messages = [
      { role: 'user', content: 'read it' },
      { role: 'assistant', content: [{ type: 'tool_use', id: 't', name: 'read', input: {} }] },
      { role: 'user', content: [{ type: 'tool_result', tool_use_id: 't', content: `${BARE}\n`.repeat(1000) }] },
    ];
    await d.post('/v1/sessions/live/fit', { window: 200_000, messages });
    await d.dream();
    expect(await textsOf(d, 'other')).toEqual(['ssh with [REDACTED], please']);
    expect(await d.context({ project: 'shop', recent: 1 })).toContain('log in with [REDACTED]');
    await d.stop();
    expect(holding(d, 'log in with [REDACTED]')).toContain('tool-results/live/t.txt');
    expect(holding(d, PASSWORD)).toEqual([]);
  });

  test('is blanked far back in a long post', async () => {
    const d = await daemon();
    await postFile(d, claudeFile('s', [BARE, ...Array(30).fill('some words '.repeat(9000)), NAMED]));
    await d.stop();
    expect(holding(d, PASSWORD)).toEqual([]);
  });

  test('is blanked in the turns that its session had stored, which are not doubled', async () => {
    const d = await daemon();
    await postFile(d, claudeFile('s', [`why does ${PASSWORD} fail on staging today?`]));
    await d.extract('s');
    expect(await d.context({ cwd: '/home/dev/shop', recent: 1 })).toContain(PASSWORD);
    await postFile(d, claudeFile('s', [`why does ${PASSWORD} fail on staging today?`, NAMED]));
    expect(await textsOf(d, 's')).toEqual(['why does [REDACTED] fail on staging today?', 'the password is [REDACTED]']);
    expect(await d.context({ cwd: '/home/dev/shop', recent: 1 })).not.toContain(PASSWORD);
    const hits = async (q) => JSON.stringify(await d.get('/v1/search', { q }));
    expect(await hits('staging')).toContain('why does [REDACTED] fail');
    expect(await hits(PASSWORD)).not.toContain('why does');
  });

  test('is forgotten when the key is lost, and the message that held it is still not stored twice', async () => {
    const first = await daemon();
    await first.type(NAMED);
    await postFile(first, claudeFile('s', [BARE]));
    await first.stop();
    rmSync(first.path('secrets.key'));
    const d = await daemon({ home: first.home });
    expect((await postFile(d, claudeFile('s', [BARE]))).added).toBe(0);
    expect((await d.remember(BARE)).body).toBe(BARE);
  });
});

test('a caller is told when redaction changed its note, and only then', async () => {
  const d = await daemon();
  const remember = async (body) => (await d.post('/v1/tools/remember', { project: 'shop', body })).text;
  const create = async (path, file_text) =>
    (await d.post('/v1/memory-tool', { input: { command: 'create', path, file_text } })).text;
  expect(await remember(NAMED)).toContain('The text was changed');
  expect(await remember('The tests need Redis')).not.toContain('changed');
  expect(await create('/memories/a', 'a <private>b</private>')).toContain('The text was changed');
  expect(await create('/memories/b', 'plain')).not.toContain('changed');
  const note = await d.remember('plain\r\n');
  expect(note).not.toHaveProperty('redacted');
  expect(await d.patch(`/v1/memories/${note.id}`, { body: NAMED })).toMatchObject({ redacted: true });
});

describe('an erased message stays erased', () => {
  const chat = (...texts) => texts.map((content, at) => ({ role: at % 2 ? 'assistant' : 'user', content }));

  test.each([
    ['a file', (texts) => claudeFile('s', texts)],
    ['a list with no ids', (texts) => chat(...texts)],
  ])('when a longer version of %s redacts it in another way', async (_, transcriptOf) => {
    const d = await daemon();
    const { session } = await postFile(d, transcriptOf([`quokkazilla: ${BARE}`]));
    await d.delete(`/v1/sessions/${session}`);
    for (const added of [1, 0])
      expect(await postFile(d, transcriptOf([`quokkazilla: ${BARE}`, NAMED]))).toMatchObject({ session, added });
    expect(holding(d, 'quokkazilla')).toEqual([]);
  });

  test('when another conversation with the same opening has taken its id', async () => {
    const d = await daemon();
    const [erased, other] = [chat('hello', 'quokkazilla'), chat('hello', 'something else')];
    await d.delete(`/v1/sessions/${(await postFile(d, erased)).session}`);
    const { session } = await postFile(d, other);
    const longer = await postFile(d, chat('hello', 'quokkazilla', 'go on'));
    expect([await textsOf(d, longer.session), await textsOf(d, session)]).toEqual([['go on'], ['something else']]);
  });

  test('when a resumed session copies it, but not when it is said again', async () => {
    const d = await daemon();
    const earlier = claudeRecords('first', ['about quokkazilla']);
    await postFile(d, jsonLines(earlier));
    await d.delete('/v1/sessions/first');
    await postFile(d, jsonLines([...earlier, ...claudeRecords('second', ['carry on'])]));
    await postFile(d, claudeFile('third', ['about quokkazilla']));
    expect([await textsOf(d, 'second'), await textsOf(d, 'third')]).toEqual([['carry on'], ['about quokkazilla']]);
  });

  test('but other text may use its id', async () => {
    const d = await daemon();
    await d.type({ id: '1', role: 'user', content: 'one' }, { session: 's' });
    await d.delete('/v1/sessions/s');
    expect((await d.type({ id: '1', role: 'user', content: 'two' }, { session: 's' })).added).toBe(1);
  });
});

test('what version 0.1.0 stored is not doubled, and what it erased stays erased', async () => {
  const home = newHome();
  cpSync(join(ROOT, 'test/fixtures/changed-redaction'), home, { recursive: true });
  const d = await daemon({ home });
  const addedBy = async (posts) => {
    const results = [];
    for (const body of posts) results.push(await postFile(d, body));
    return results.map(({ added, skippedCount }) => [added, skippedCount]);
  };
  expect(await addedBy(postsAbout('lemurgon'))).toEqual(Array(4).fill([0, 0]));
  expect(await addedBy(postsAbout('wombatrix'))).toEqual([...Array(3).fill([0, 6]), [1, 5]]);
  expect((await postFile(d, postsAbout('wombatrix')[0].split('\n')[3])).added).toBe(0);
});
