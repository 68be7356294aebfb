import { appendFileSync, cpSync, existsSync, rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { daemon, newHome, repository, write } from '../support/daemon.js';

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
