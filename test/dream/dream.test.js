import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { guard } from '../../src/dream/guard.js';
import { Draft } from '../../src/notes/draft.js';
import { USER_SCOPE } from '../../src/notes/layout.js';
import { newNote } from '../../src/notes/note.js';
import { renderNote } from '../../src/notes/note-file.js';
import { searchTerms } from '../../src/text/search-terms.js';
import { daemon, git, repository, write } from '../support/daemon.js';
import { fixtureHome } from '../support/fixtures.js';
import { codexFile, codexPrompt } from '../support/transcripts.js';

const countsOf = (dream) => Object.assign({}, ...dream.phases.map((phase) => phase.counts));

function settableClock(start) {
  let now = Date.parse(start);
  return { clock: () => now++, set: (time) => (now = Date.parse(time)) };
}

describe('gather', () => {
  test.each([
    [['the clock is UTC here', 'no, the clock is utc here', 'clock is UTC here. now add the report']],
    [['use the shared logger', 'use the shared logger please', 'again: use the shared logger']],
    [
      [
        'two blank lines between functions',
        'two blank lines between the functions',
        'nope, two blank lines between functions',
      ],
    ],
    [['金额用分做单位', '不对，金额用分做单位', '金額用分做單位']],
  ])('%j in three sessions is a note after the next dream', async (texts) => {
    const d = await daemon();
    await d.teach([texts[0], texts[0]]);
    await d.teach(texts[1]);
    await d.dream();
    expect(await d.bodies()).toEqual([]);
    await d.type(texts[2]);
    await d.dream();
    const memories = await d.all('/v1/memories');
    expect(memories.map(({ type, evidence }) => [type, evidence.length])).toEqual([['feedback', 3]]);
    await d.delete(`/v1/memories/${memories[0].id}`);
    await d.dream();
    expect(await d.bodies()).toEqual([]);
  });

  test('routine commands, small talk and scripted runs are never repetition', async () => {
    const d = await daemon();
    const routine = [
      'commit and push',
      'continue',
      'run the tests and fix what fails',
      'looks good, thanks',
      'keep going',
      'update the changelog',
      'tail the worker logs',
      'git status',
      'the build is still broken',
      'write tests for the parser',
      'yes, go ahead with the plan',
      '提交并推送代码',
      '继续',
      '重启一下开发服务器',
      '--- PASS: TestTotal (1.2s)\nPASS',
      'Limits are reset',
      'mark the parser as done in the review table',
      'bitte alles committen und pushen',
      'haz commit y sube los cambios',
      'コミットしてプッシュしてください',
      'запусти тесты ещё раз',
    ];
    for (const id of ['a', 'b', 'c', 'd']) {
      await d.type([
        ...routine,
        `the clock is UTC here. ${'Review the nightly report and list the findings. '.repeat(5)}`,
      ]);
      await d.post(
        '/v1/transcripts?project=shop',
        codexFile({ id, source: 'exec' }, codexPrompt('prices go in cents')),
      );
    }
    await d.dream();
    expect(await d.bodies()).toEqual([]);
  });

  test('a missing path or script only marks a note stale, until it is back', async () => {
    const d = await daemon();
    const cwd = repository();
    write(join(cwd, 'src/here.ts'), '');
    write(join(cwd, 'web/lib/cart.ts'), '');
    git(cwd, 'add', '-A');
    write(join(cwd, 'package.json'), '{"scripts": {"lint": "x"}}');
    const bodies = [
      'Routes are in src/here.ts, and/or see docs.example.com/a.html',
      'Check with npm run lint. Totals are in lib/cart.ts, behind cmd/readFile/stat',
      'Auth is in src/gone.ts',
      'Seed with `npm run seed`',
    ];
    const ids = [];
    for (const body of bodies) ids.push((await d.remember(body, { cwd })).id);
    const states = () => Promise.all(ids.map(async (id) => (await d.get(`/v1/memories/${id}`)).state));
    await d.dream({ cwd });
    expect(await states()).toEqual(['active', 'active', 'stale', 'stale']);
    expect(await d.context({ cwd })).toContain('src/gone.ts was not found');
    write(join(cwd, 'src/gone.ts'), '');
    await d.dream({ cwd });
    expect(await states()).toEqual(['active', 'active', 'active', 'stale']);
    expect((await d.patch(`/v1/memories/${ids[3]}`, { body: 'Seed with the script in tools' })).state).toBe('active');
  });
});

describe('consolidate and prune', () => {
  test('merges, replaces, dates and expires in one changeset, and a second dream changes no byte', async () => {
    const { clock, set } = settableClock('2026-03-02T10:00:00Z');
    const d = await daemon({ clock });
    const bodies = [
      'Never force push to main',
      'never force-push to the main branch',
      'Use jest for unit tests',
      'Use vitest for unit tests, not jest',
      'The freeze lasts until tomorrow',
      'The audit starts next Monday',
      'Always sign commits',
    ];
    for (const body of bodies) await d.remember(body);
    const before = d.memoryFiles();
    set('2027-06-01T00:00:00Z');
    const dream = await d.dream();
    expect(dream).toMatchObject({
      status: 'completed',
      outcome: 'applied',
      phases: ['orient', 'gather', 'consolidate', 'prune'].map((name) => ({ name })),
    });
    expect(countsOf(dream)).toMatchObject({ merged: 1, replaced: 1, dated: 2, expired: 1 });
    expect(await d.bodies()).toEqual([
      'Always sign commits',
      'The audit starts on 2026-03-09',
      'Use vitest for unit tests, not jest',
      'never force-push to the main branch',
    ]);

    const after = d.memoryFiles();
    expect(await d.dream()).toMatchObject({ outcome: 'unchanged', change: null, extractions: [] });
    expect(d.memoryFiles()).toEqual(after);
    await d.post(`/v1/changes/${dream.change}/revert`);
    expect(d.memoryFiles()).toEqual(before);
    await d.dream();
    expect(await d.bodies()).toEqual(bodies.toSorted());
  });

  test('pinned and hand-written notes are never lost or reworded', async () => {
    const d = await daemon();
    await d.remember('Always use yarn', { pinned: true });
    write(d.path('memory/projects/shop/notes/mine.md'), 'Never force push, starting tomorrow');
    await expect.poll(() => d.bodies()).toHaveLength(2);
    await d.remember('never force push, starting tomorrow', { pinned: true });
    await d.teach('from now on use pnpm, not yarn');
    await d.dream();
    expect(await d.bodies()).toHaveLength(4);
    expect(d.read('memory/projects/shop/notes/mine.md')).toBe('Never force push, starting tomorrow');
    expect(await d.warnings()).toContain('seems to contradict');
  });

  test("what was said in three projects becomes the user's", async () => {
    const d = await daemon();
    for (const project of ['a', 'b']) await d.teach(['always sign your commits', 'the clock is UTC here'], { project });
    await d.dream();
    expect(await d.context({ project: 'new' })).toBe('');
    await d.teach(['always sign commits', 'the clock is UTC here'], { project: 'c' });
    await d.dream();
    expect((await d.all('/v1/memories')).map(({ project, evidence }) => [project, evidence.length])).toEqual([
      [null, 3],
      [null, 3],
    ]);
  });

  test('writes no page that would only list notes, and removes those of earlier versions', async () => {
    const d = await daemon({ home: fixtureHome('schema-10') });
    await d.teach(['always write table tests', 'never mock the clock in tests']);
    expect((await d.all('/v1/pages')).map(({ title }) => title)).toContain('Other rules');
    const { change } = await d.dream();
    expect(await d.all('/v1/pages')).toEqual([]);
    await d.post(`/v1/changes/${change}/revert`);
    expect((await d.all('/v1/pages')).map(({ title }) => title)).toContain('Other rules');
  });

  test("repairs the links of a person's page, and leaves its words", async () => {
    const d = await daemon();
    const [kept, merged] = [await d.remember('Never force push'), await d.remember('never force push!')];
    write(
      d.path('memory/projects/shop/wiki/mine.md'),
      `# Mine\nSee [the rule](../notes/${merged.id}.md), [[nowhere]] and [docs](https://a.example/b.md).\n`,
    );
    await d.dream();
    expect(d.read('memory/projects/shop/wiki/mine.md')).toBe(
      `# Mine\nSee [the rule](../notes/${kept.id}.md), [[nowhere]] and [docs](https://a.example/b.md).\n`,
    );
  });

  test('a scoped dream leaves other projects alone', async () => {
    const d = await daemon();
    for (const project of ['shop', 'shop', 'other', 'other']) await d.remember('Never force push', { project });
    await d.dream({ project: 'shop' });
    expect([(await d.bodies({ project: 'shop' })).length, (await d.bodies({ project: 'other' })).length]).toEqual([
      1, 2,
    ]);
  });
});

describe('review', () => {
  async function withDuplicates(options) {
    const d = await daemon(options);
    const notes = [];
    for (const body of ['Never force push', 'never force push!', 'Always pin versions', 'always pin versions!'])
      notes.push(await d.remember(body));
    return { d, notes };
  }

  test('a proposal changes nothing, a newer one replaces it, and a discard is final', async () => {
    const { d } = await withDuplicates({ env: { DREAMD_DREAM_REVIEW: 'true' } });
    const before = d.memoryFiles();
    const [first, second] = [await d.dream(), await d.dream()];
    expect(second.proposal.edits.filter((edit) => edit.op === 'merge')).toHaveLength(2);
    expect((await d.get(`/v1/dreams/${first.id}`)).outcome).toBe('discarded');
    expect(await d.warnings()).toContain(second.id);
    expect((await d.post(`/v1/dreams/${second.id}/discard`)).outcome).toBe('discarded');
    expect((await d.send('POST', `/v1/dreams/${second.id}/apply`)).status).toBe(409);
    expect(d.memoryFiles()).toEqual(before);
  });

  test('apply, after a restart too, skips a merge whole if one side was edited', async () => {
    const { d: first, notes } = await withDuplicates();
    const { id } = await first.dream({ review: true });
    await first.stop();
    const d = await daemon({ home: first.home });
    write(d.path(notes[0].path), 'Edited by hand');
    const applied = await d.post(`/v1/dreams/${id}/apply`);
    expect([applied.outcome, applied.skipped.toSorted()]).toEqual(['applied', [notes[0].id, notes[1].id].sort()]);
    await expect.poll(() => d.bodies()).toEqual(['Always pin versions', 'Edited by hand', 'never force push!']);
  });

  test('a dream that would retire over a quarter of a scope waits', async () => {
    const d = await daemon();
    for (let index = 0; index < 20; index++)
      await d.remember(index < 6 ? `Host ${index} is reserved until 2020-01-01` : `Host ${index} is spare`);
    const dream = await d.dream();
    expect(dream).toMatchObject({ outcome: 'proposed', guard: [expect.stringContaining('6 of the 20')] });
    await d.post(`/v1/dreams/${dream.id}/apply`);
    expect(await d.bodies()).toHaveLength(14);
  });
});

describe('the guard', () => {
  const now = '2026-01-01T00:00:00.000Z';
  const [walrus, seal, pinned] = [['the walrus rule'], ['the seal rule'], ['pinned', { pinned: true }]].map(
    ([body, fields]) => newNote(USER_SCOPE, body, now, fields),
  );
  const snapshot = [walrus, seal, pinned];

  test.each([
    [
      'not in its transcript',
      (draft) => draft.put({ ...seal, evidence: [{ session: 's', message: 'm', quote: 'made up' }] }),
    ],
    ['pinned or hand-written', (draft) => draft.merge(pinned, seal, 'unit')],
    ['would vanish', (draft) => draft.forget(seal)],
    ['would not find its successor', (draft) => draft.merge(walrus, seal, 'unit')],
  ])('objects: %s', (objection, change) => {
    const draft = new Draft(
      { content: (path) => snapshot.filter((note) => note.path === path).map((note) => renderNote(note))[0] ?? null },
      now,
    );
    change(draft);
    const store = { db: { get: () => undefined } };
    expect(guard({ draft, snapshot, store }, { queriesThatFound: () => searchTerms('walrus') })).toEqual([
      expect.stringContaining(objection),
    ]);
  });
});

test('a dream with no body is accepted, and removes its lock', async () => {
  const d = await daemon();
  const { id } = await d.post('/v1/dreams');
  await expect.poll(async () => (await d.get(`/v1/dreams/${id}`)).status).toBe('completed');
  await expect.poll(() => existsSync(d.path('dream.pid'))).toBe(false);
  expect((await d.get('/v1/status')).dream).toEqual({ running: false, last: expect.any(String), next: null });
});

test('a dream says so when it could not read a waiting session', async () => {
  const d = await daemon({ extractor: { name: 'broken', extract: () => Promise.reject(new Error('out of order')) } });
  await d.type('Always sign commits');
  expect((await d.dream()).warnings).toEqual([expect.stringContaining('1 waiting session could not be read')]);
});
