import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { daemon, repository, write } from '../support/daemon.js';

// The status keeps its figures from one request to the next. These tests ask for it between writes.

const LEFT_OUT = /^The context budget has no room for (\d+) standing rules? of ([^.]+)\./;

async function overflowIn(d) {
  const { warnings } = await d.get('/v1/status');
  const matches = warnings.map((warning) => LEFT_OUT.exec(warning)).filter(Boolean);
  return Object.fromEntries(matches.map(([, count, where]) => [where, Number(count)]));
}

test('the warnings of overflow agree with the contexts after every write', async () => {
  const d = await daemon({ env: { DREAMD_CONTEXT_BUDGET: '200' } });
  const scopes = { 'the user': { only: 'user' }, shop: { project: 'shop' }, blog: { project: 'blog' } };
  const rules = new Map();
  const seen = new Set();
  async function compare() {
    const expected = {};
    for (const [where, query] of Object.entries(scopes)) {
      const count = (await d.get('/v1/context', query)).omitted.filter(({ id }) => rules.has(id)).length;
      if (count > 0) expected[where] = count;
    }
    expect(await overflowIn(d)).toEqual(expected);
    seen.add(Object.keys(expected).sort().join());
  }
  const addRule = async (project) => {
    const body = `Always check part ${rules.size} of the release by hand.`;
    rules.set((await d.remember(body, { project, type: 'feedback' })).id, project);
  };

  await d.remember('The blog is hosted in Dublin.', { project: 'blog', type: 'project' });
  for (const project of [...Array(14).fill('shop'), 'blog', 'blog', ...Array(15).fill(undefined)]) {
    await addRule(project);
    await compare();
  }
  for (const [id, project] of rules) {
    if (project === 'shop') await d.patch(`/v1/memories/${id}`, { project: 'blog' });
    else await d.delete(`/v1/memories/${id}`);
    await compare();
  }
  expect([...seen]).toEqual(expect.arrayContaining(['', 'shop', 'blog,shop', 'blog,shop,the user', 'blog']));
});

test('past 50 overflowing scopes, the rest are counted', async () => {
  const d = await daemon({ env: { DREAMD_CONTEXT_BUDGET: '60' } });
  for (let nth = 0; nth < 52; nth++) await d.remember('It is written in Go.', { project: `p${nth}`, type: 'project' });
  expect(await overflowIn(d)).toEqual({});
  for (let nth = 0; nth < 6; nth++)
    await d.remember(`Always check part ${nth} of the release by hand.`, { project: undefined, type: 'feedback' });
  expect(Object.keys(await overflowIn(d))).toHaveLength(50);
  expect(await d.warnings()).toContain('There are 3 more warnings like these.');
});

test('a pair is counted while both of its notes are served', async () => {
  const d = await daemon();
  const pairs = async () => [(await d.get('/v1/status')).review.pairs, (await d.get('/v1/review')).total];
  const older = await d.remember('Deploys go out on Monday.', { project: undefined });
  const newer = await d.remember('Deploys go out on Friday.');
  expect(await pairs()).toEqual([0, 0]);
  write(d.path(newer.path), d.read(newer.path).replace('---\n', `---\nmay-replace: [${older.id}]\n`));
  await d.get(`/v1/memories/${newer.id}`);
  expect(await pairs()).toEqual([1, 1]);
  const { change } = await d.delete(`/v1/memories/${older.id}`);
  expect(await pairs()).toEqual([0, 0]);
  await d.post(`/v1/changes/${change}/revert`);
  expect(await pairs()).toEqual([1, 1]);
});

test('with many projects, the warning that two may be one follows each write at once', async () => {
  const d = await daemon();
  for (let nth = 0; nth < 25; nth++) await d.remember('It is written in Go.', { project: `p${nth}` });
  await d.type('hello', { cwd: repository(undefined, 'shop') });
  expect(await d.warnings()).toBe('');
  const gone = repository(undefined, 'shop-fix');
  const { project, session } = await d.type('hello', { cwd: gone });
  rmSync(gone, { recursive: true });
  expect(await d.warnings()).toContain(`Project ${project} may belong to shop-`);
  await d.delete(`/v1/sessions/${session}`);
  expect(await d.warnings()).toBe('');
  await d.remember('It is written in Go.', { project });
  expect(await d.warnings()).toContain(`Project ${project} may belong to shop-`);
  await d.post('/v1/projects/keep', { id: project });
  expect(await d.warnings()).toBe('');
});
