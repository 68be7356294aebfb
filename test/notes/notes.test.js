import { appendFileSync, cpSync, existsSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { daemon, filesUnder, newHome, repository, write } from '../support/daemon.js';

const NOTES = 'memory/projects/shop/notes';
const INDEX = 'memory/projects/shop/MEMORY.md';
const lastChange = async (d) => (await d.get('/v1/changes')).items[0];

describe('notes', () => {
  test('are Markdown files with front matter, listed in MEMORY.md', async () => {
    const d = await daemon();
    const memory = await d.remember('---\nOrders: see #12', { name: 'orders: "how"', type: 'reference' });
    expect(memory).toMatchObject({
      project: 'shop',
      author: 'person',
      state: 'active',
      revision: 1,
      body: '---\nOrders: see #12',
      name: 'orders: "how"',
      handWritten: false,
    });
    expect(d.read(memory.path)).toMatch(/^---\nname: .*\ndescription: .*\ntype: reference\n/);
    expect(d.read(INDEX)).toContain(`(notes/${memory.id}.md)`);
  });

  test('an update checks the revision, and the id survives a move', async () => {
    const d = await daemon();
    const { id, path } = await d.remember('old');
    expect((await d.patch(`/v1/memories/${id}`, { body: 'new', ifRevision: 1 })).revision).toBe(2);
    expect((await d.send('PATCH', `/v1/memories/${id}`, { body: 'lost', ifRevision: 1 })).status).toBe(409);
    expect(await d.patch(`/v1/memories/${id}`, { project: null })).toMatchObject({
      id,
      project: null,
      body: 'new',
      description: 'new',
    });
    expect(existsSync(d.path(path))).toBe(false);
    await d.post(`/v1/changes/${(await lastChange(d)).id}/revert`);
    expect(await d.get(`/v1/memories/${id}`)).toMatchObject({ path, revision: 4 });
  });

  test('a quote becomes evidence only if a person typed it', async () => {
    const d = await daemon();
    await d.type(['the queue is FIFO', { role: 'tool', content: 'the queue is LIFO' }], { session: 's' });
    expect((await d.remember('FIFO', { quote: 'the queue is FIFO' })).evidence).toMatchObject([{ session: 's' }]);
    expect((await d.remember('LIFO', { quote: 'the queue is LIFO' })).evidence).toEqual([]);
  });

  test('MEMORY.md keeps its limits, and every note is one link further at most', async () => {
    const home = newHome();
    for (let index = 0; index < 700; index++)
      write(`${home}/${NOTES}/n${index}.md`, `${index} ${index % 2 ? '长'.repeat(200) : 'short'}`);
    const d = await daemon({ home });
    const linked = [...d.read(INDEX).matchAll(/\((indexes\/.+?)\)/g)].map(([, path]) =>
      d.read(`memory/projects/shop/${path}`),
    );
    for (const text of [d.read(INDEX), ...linked]) {
      expect(text.split('\n').length).toBeLessThanOrEqual(200);
      expect(Buffer.byteLength(text)).toBeLessThanOrEqual(25_000);
    }
    expect([d.read(INDEX), ...linked].join('').match(/notes\/n\d+\.md/g)).toHaveLength(700);
  });

  test.each([
    ['nothing', () => {}, 300],
    ['a deleted topic index', (folder) => rmSync(`${folder}/indexes/project-1.md`), 300],
    ['a deleted MEMORY.md', (folder) => rmSync(`${folder}/MEMORY.md`), 300],
    ['a line added to MEMORY.md', (folder) => appendFileSync(`${folder}/MEMORY.md`, '- the queue is FIFO\n'), 301],
    ['a deleted note', (folder) => rmSync(`${folder}/notes/n299.md`), 299],
    ['a broken note', (folder) => write(`${folder}/notes/n299.md`, '---\nname: [\n---\nx'), 299],
  ])('the indexes list every note after a restart with %s', async (_, change, count) => {
    const home = newHome();
    for (let index = 0; index < 300; index++) write(`${home}/${NOTES}/n${index}.md`, `fact ${index}`);
    await (await daemon({ home })).stop();
    change(`${home}/memory/projects/shop`);
    const d = await daemon({ home });
    const indexes = Object.entries(d.memoryFiles()).filter(([path]) => !path.includes('/notes/'));
    const listed = indexes.flatMap(([, text]) => text.match(/(?<=notes\/)[\w-]+(?=\.md)/g) ?? []);
    expect(listed).toHaveLength(count);
    expect(listed.sort()).toEqual((await d.all('/v1/memories')).map(({ id }) => id).sort());
  });

  test('a note from before a restart is changed and brought back byte for byte', async () => {
    const first = await daemon();
    const [changed, forgotten] = [await first.remember('the queue is FIFO'), await first.remember('deploy on Monday')];
    const before = first.memoryFiles();
    await first.stop();
    const d = await daemon({ home: first.home });
    await d.patch(`/v1/memories/${changed.id}`, { body: 'the queue is LIFO' });
    await d.delete(`/v1/memories/${forgotten.id}`);
    for (const { id } of (await d.get('/v1/changes')).items.slice(0, 2)) await d.post(`/v1/changes/${id}/revert`);
    expect(d.memoryFiles()).toEqual(before);
  });

  test('a copy of memory/ in an empty home is served again, with what was forgotten', async () => {
    const d = await daemon();
    const cwd = repository();
    const said = ['always use pnpm', 'never mock the database', "I'm a designer"];
    const { kept } = await d.teach(said, { cwd, at: '2026-01-01T00:00:00Z' });
    await d.delete(`/v1/memories/${kept[1]}`);
    const home = newHome();
    cpSync(d.path('memory'), `${home}/memory`, { recursive: true });
    const copy = await daemon({ home });
    expect(copy.memoryFiles()).toEqual(d.memoryFiles());
    expect(await copy.context({ cwd })).toBe(await d.context({ cwd }));
    await copy.teach(said, { cwd, at: '2026-01-01T00:00:00Z' });
    expect(await copy.bodies()).toEqual(["I'm a designer", 'always use pnpm']);
  });
});

describe('the journal', () => {
  test('a revert restores every byte, and can itself be reverted', async () => {
    const d = await daemon();
    const { id } = await d.remember('keep me');
    const before = d.memoryFiles();
    const { change } = await d.delete(`/v1/memories/${id}`);
    const undo = await d.post(`/v1/changes/${change}/revert`);
    expect(d.memoryFiles()).toEqual(before);
    expect((await d.send('POST', `/v1/changes/${change}/revert`)).status).toBe(409);
    await d.post(`/v1/changes/${undo.id}/revert`);
    expect(await d.bodies()).toEqual([]);
  });

  test('one fact can be reverted alone, unless it was edited since', async () => {
    const d = await daemon();
    const { kept, changes } = await d.teach(['always use pnpm', 'never force push']);
    await d.patch(`/v1/memories/${kept[1]}`, { pinned: true });
    const revert = (memory) => d.send('POST', `/v1/changes/${changes[0]}/revert`, { memory });
    expect([(await revert()).status, (await revert(kept[1])).status, (await revert('other')).status]).toEqual([
      409, 409, 404,
    ]);
    expect((await revert(kept[0])).body.edits).toMatchObject([{ memory: kept[0], op: 'delete', after: null }]);
    expect(await d.bodies()).toEqual(['never force push']);
  });

  test('a purge leaves the text in no file', async () => {
    const d = await daemon();
    const { id } = await d.remember('always test the zanzibar flag');
    await d.remember('never skip a test');
    await d.dream();
    await d.get('/v1/search', { q: 'zanzibar' });
    await d.delete(`/v1/memories/${id}`);
    expect(Object.values(filesUnder(d.home)).join()).toContain('zanzibar');
    await d.delete(`/v1/memories/${id}?purge=true`);
    expect(Object.values(filesUnder(d.home)).join()).not.toContain('zanzibar');
    expect((await d.send('POST', `/v1/changes/${(await lastChange(d)).id}/revert`)).status).toBe(409);
  });

  test('erasing a session takes what only it supported, and a re-post does not bring it back', async () => {
    const d = await daemon();
    const said = [
      'always use the zanzibar linter',
      'never force push to main because of zanzibar outages',
      'fix the zanzibar page',
    ];
    await d.teach(said, { session: 'secret' });
    await d.teach('never force push to main', { session: 'other' });
    expect((await d.delete('/v1/sessions/secret')).forgotten).toHaveLength(1);
    expect(await d.all('/v1/memories')).toMatchObject([
      { body: 'never force push to main', evidence: [{ session: 'other' }] },
    ]);
    expect(await d.type([...said, 'something new'], { session: 'secret' })).toMatchObject({
      added: 1,
      skippedCount: 3,
    });
    expect(Object.values(filesUnder(d.home)).join()).not.toContain('zanzibar');
  });
});

describe('hand edits', () => {
  test('a changed file is served, journaled, and keeps its unknown keys and comments', async () => {
    const d = await daemon();
    const { id, path } = await d.remember('deploy on Monday');
    write(
      d.path(path),
      d
        .read(path)
        .replace(/Monday\n$/, 'Tuesday\n')
        .replace('type:', '# mine\nowner: ops\ntype:'),
    );
    await expect.poll(() => d.context()).toContain('Tuesday');
    expect(await lastChange(d)).toMatchObject({ cause: 'hand-edit', edits: [{ memory: id, op: 'update' }] });
    expect(d.read(INDEX)).not.toContain('Monday');
    expect(await d.patch(`/v1/memories/${id}`, { pinned: true })).toMatchObject({ handWritten: true, revision: 3 });
    expect(d.read(path)).toContain('# mine\nowner: ops\n');
  });

  test('an edit that the watcher has not seen yet still wins', async () => {
    const d = await daemon();
    const { id, path } = await d.remember('first');
    write(d.path(path), 'by hand');
    expect((await d.send('PATCH', `/v1/memories/${id}`, { body: 'by the API', ifRevision: 1 })).status).toBe(409);
    expect(d.read(path)).toBe('by hand');
  });

  test('a dropped file is a note, in a new folder too, however it was saved', async () => {
    const d = await daemon();
    write(d.path(NOTES, 'plain note.md'), 'No front matter.\n');
    write(
      d.path('memory/user/notes/plain note.md'),
      Buffer.from('\uFEFF---\r\ntype: Reference\r\n---\r\n\r\nFrom Notepad.\r\n', 'utf16le'),
    );
    write(d.path(NOTES, '.hidden.md'), 'an editor file');
    await expect.poll(() => d.bodies()).toEqual(['From Notepad.', 'No front matter.']);
    expect(await d.bodies({ type: 'reference' })).toEqual(['From Notepad.']);
    expect(d.read(`${NOTES}/plain note.md`)).toBe('No front matter.\n');
    expect(d.read(INDEX)).toContain('(notes/plain%20note.md)');
  });

  test('a line added to MEMORY.md becomes one note, and a reworded line rewords its note', async () => {
    const d = await daemon();
    await d.remember('tabs for Go');
    write(d.path(INDEX), `${d.read(INDEX).replace('tabs for Go', 'tabs for Make')}- Always squash.\n`);
    await d.remember('written meanwhile');
    await expect.poll(() => d.bodies()).toEqual(['Always squash.', 'tabs for Make', 'written meanwhile']);
    await d.stop();
    appendFileSync(d.path(INDEX), 'added while stopped\n');
    expect(await (await daemon({ home: d.home })).bodies()).toEqual([
      'Always squash.',
      'added while stopped',
      'tabs for Make',
      'written meanwhile',
    ]);
  });

  test('broken front matter is a warning, and the file is never overwritten', async () => {
    const d = await daemon();
    const { kept } = await d.teach(['always use pnpm', 'never force push']);
    const path = `${NOTES}/${kept[0]}.md`;
    const [good, broken] = [d.read(path), '---\nname: [oops\n---\nalways use pnpm\n'];
    write(d.path(path), broken);
    await expect.poll(() => d.warnings()).toContain(path);
    expect(await d.bodies()).toEqual(['never force push']);
    expect((await d.send('PATCH', `/v1/memories/${kept[0]}`, { pinned: true })).status).toBe(409);
    await d.dream();
    await d.stop();
    const restarted = await daemon({ home: d.home });
    expect([d.read(path), await restarted.warnings()]).toEqual([broken, expect.stringContaining(path)]);
    write(d.path(path), good);
    await expect.poll(() => restarted.warnings()).toBe('');
    expect(await restarted.bodies()).toHaveLength(2);
  });

  test('a link out of the folder is not followed', async () => {
    const d = await daemon();
    await d.remember('a note');
    symlinkSync(d.path('token'), d.path(NOTES, 'link.md'));
    await expect.poll(() => d.warnings()).toContain('link.md is a link');
    expect(await d.bodies()).toEqual(['a note']);
  });

  test('deleting a file forgets it, but saving by rename or moving it does not', async () => {
    const d = await daemon();
    const said = [['always use pnpm', 'never force push', 'always pin versions'], { at: '2026-01-01T00:00:00Z' }];
    const [saved, deleted, moved] = (await d.teach(...said)).kept.map((id) => d.path(NOTES, `${id}.md`));
    await d.remember('mine', { project: undefined });
    renameSync(saved, `${saved}~`);
    await sleep(200);
    renameSync(`${saved}~`, saved);
    renameSync(moved, moved.replace('projects/shop', 'user'));
    rmSync(deleted);
    await expect.poll(() => d.bodies({ project: 'shop', only: 'project' })).toEqual(['always use pnpm']);
    await d.teach(...said);
    expect(await d.bodies()).toEqual(['always pin versions', 'always use pnpm', 'mine']);
  });

  test.each(['memory', NOTES])('a missing %s pauses writes until the person restores it', async (folder) => {
    const d = await daemon();
    const { path } = await d.remember('precious');
    rmSync(d.path(folder), { recursive: true });
    await expect.poll(() => d.warnings()).toContain('paused');
    expect((await d.send('POST', '/v1/memories', { body: 'x' })).body.error.code).toBe('memory_paused');
    await d.type('remember that the queue is FIFO');
    await d.post('/v1/deletion/confirm', { action: 'restore' });
    await expect.poll(() => d.bodies()).toEqual(['precious', 'the queue is FIFO']);
    await sleep(1500);
    write(d.path(path), 'still watched');
    await expect.poll(() => d.context()).toContain('still watched');
  });

  test('a mass deletion waits across a restart, until the person lets it go', async () => {
    const first = await daemon();
    const memories = [];
    for (let index = 0; index < 8; index++) memories.push(await first.remember(`fact ${index}`));
    await first.stop();
    for (const { path } of memories.slice(2)) rmSync(first.path(path));
    const d = await daemon({ home: first.home });
    expect(await d.warnings()).toContain('6 files');
    await d.post('/v1/deletion/confirm', { action: 'forget' });
    expect([await d.warnings(), await d.bodies()]).toEqual(['', ['fact 0', 'fact 1']]);
    await d.post(`/v1/changes/${(await lastChange(d)).id}/revert`);
    expect(await d.bodies()).toHaveLength(8);
  });
});
