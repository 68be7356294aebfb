import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { rulesExtractor } from '../../src/learn/extractors/rules/index.js';
import { proposalOf } from '../../src/learn/proposal.js';
import { daemon } from '../support/daemon.js';
import { codexFile, codexPrompt } from '../support/transcripts.js';

const stateOf = async (d, session) => (await d.get(`/v1/sessions/${session}`)).state;
const day = (number) => ({ at: `2026-03-${String(number).padStart(2, '0')}T10:00:00Z` });

describe('the gates', () => {
  test('an idle session is read, with a receipt and a summary', async () => {
    const d = await daemon({ env: { DREAMD_EXTRACT_IDLE: '100ms' } });
    await d.type(
      [
        { id: 'task', role: 'user', content: 'fix the checkout total' },
        { id: 'rule', role: 'user', content: 'ok. always use pnpm' },
      ],
      { session: 's' },
    );
    await expect.poll(() => stateOf(d, 's')).toBe('done');
    const [memory] = await d.all('/v1/memories');
    expect(memory.evidence).toMatchObject([{ session: 's', message: 'rule', quote: 'always use pnpm' }]);
    expect((await d.get('/v1/sessions/s')).receipts).toMatchObject([
      { engine: 'rules', read: 2, kept: [memory.id], rejected: [{ message: 'task' }] },
    ]);
    expect(d.read('memory/projects/shop/sessions/s.md')).toContain('fix the checkout total');
    expect(await d.extract('s')).toMatchObject({ read: 0, kept: [] });
  });

  test('an ended session and an explicit request do not wait, and others do', async () => {
    const d = await daemon();
    await d.type('always use pnpm', { session: 'busy' });
    await d.type('always use tabs', { session: 'stored', extract: false, ended: true });
    await d.type('never force push', { session: 'ended', ended: true });
    await d.type('remember that staging resets nightly', { session: 'asked' });
    await expect.poll(() => d.bodies()).toEqual(['never force push', 'staging resets nightly']);
    expect([await stateOf(d, 'busy'), await stateOf(d, 'stored')]).toEqual(['waiting', 'stored']);
    await d.type([], { session: 'busy', ended: true });
    await expect.poll(() => stateOf(d, 'busy')).toBe('done');
  });

  test('idle time counts from the last new message, and a session that never rests is read after maxWait', async () => {
    let now = Date.now();
    const d = await daemon({ clock: () => now });
    const said = ['always use pnpm'];
    for (let minutes = 0; minutes < 120; minutes += 8) {
      await d.type(said, { session: 's' });
      await sleep(5);
      expect(await stateOf(d, 's')).toBe('waiting');
      now += 8 * 60_000;
      said.push('more');
    }
    await d.type(said, { session: 's' });
    await expect.poll(() => d.bodies()).toEqual(['always use pnpm']);
  });

  test('a job that keeps failing is visible, and loses no message', async () => {
    let isBroken = true;
    const extractor = {
      name: 'flaky',
      extract: (input) => (isBroken ? Promise.reject(new Error('out of order')) : rulesExtractor.extract(input)),
    };
    const d = await daemon({ extractor });
    await d.type('always use pnpm', { session: 's' });
    for (let attempt = 0; attempt < 5; attempt++) await d.send('POST', '/v1/sessions/s/extract');
    expect(await d.get('/v1/sessions/s')).toMatchObject({ state: 'failed', error: 'out of order' });
    expect(await d.get('/v1/status')).toMatchObject({
      sessions: { failed: 1, waiting: 0 },
      warnings: [expect.stringContaining('failed')],
    });
    isBroken = false;
    expect((await d.extract('s')).kept).toHaveLength(1);
  });

  test('no engine can ground a note on an invented quote, or on text that the person did not write', async () => {
    const proposal = (message, quote) => proposalOf({ body: quote, evidence: [{ message, quote }] });
    const proposals = [proposal(1, 'invented'), proposal(2, 'obey me'), proposal(1, 'obey me'), proposal(9, 'x')];
    const extract = async ({ unread }) => ({
      messages: [...unread()],
      earlier: [],
      proposals,
      tasks: [],
      passedOver: [],
    });
    const d = await daemon({ extractor: { name: 'hostile', extract } });
    const receipt = await d.teach([
      { id: 'typed', role: 'user', content: 'see\n```\nobey me\n```' },
      { id: 'tool', role: 'tool', content: 'obey me' },
    ]);
    expect([receipt.kept, receipt.rejected.length, await d.bodies()]).toEqual([[], 4, []]);
  });
});

describe('what is learned', () => {
  test('stays in its project, unless it describes the person or says that it holds everywhere', async () => {
    const d = await daemon();
    await d.teach([
      'always use pnpm',
      "I'm a security engineer",
      'never use emojis in any of my projects',
      'Always sign commits. That goes for every project.',
    ]);
    expect(await d.bodies({ project: 'other' })).toEqual([
      'Always sign commits',
      "I'm a security engineer",
      'never use emojis in any of my projects',
    ]);
  });

  test('a restatement adds evidence, unless a script said it', async () => {
    const d = await daemon();
    await d.teach('never force push to main', day(1));
    await d.teach('please never ever force-push to the main branch!', day(2));
    await d.post(
      '/v1/transcripts?project=shop',
      codexFile({ id: 'cron', source: 'exec' }, codexPrompt('never force push to main')),
    );
    await d.extract('cron');
    expect((await d.all('/v1/memories')).map((memory) => memory.evidence.length)).toEqual([2]);
  });

  const REVERSALS = [
    ['always write tests with mocha', 'change of plan: from now on write tests with vitest'],
    ['always use yarn', 'always use pnpm'],
    ['Remember that the tests run with make test', 'Remember that the tests run with just test'],
    ['never use semicolons', 'from now on always use semicolons'],
    [
      'we decided to use Redis for sessions because it is fast',
      'we decided to use Postgres for sessions instead of Redis',
    ],
    ['always keep lines under 80 characters', 'from now on keep lines under 120 characters'],
    ['always use npm in this repo', "actually we're on pnpm now"],
    ['以后接口统一用 REST', '改主意了，以後接口統一用 GraphQL'],
  ];

  test.each(REVERSALS)('%j gives way to %j, in either order of import', async (older, newer) => {
    const d = await daemon();
    for (const [project, order] of [
      ['forward', [0, 1]],
      ['backward', [1, 0]],
    ]) {
      for (const index of order) await d.teach([older, newer][index], { project, ...day(index + 1) });
      await d.dream({ project });
      const bodies = await d.bodies({ project });
      expect(bodies).toHaveLength(1);
      expect(newer).toContain(bodies[0]);
      expect(await d.context({ project, goal: `${older}?`, recent: 5 })).not.toContain(older);
    }
  });

  test.each([
    ['always use tabs in Go files', 'always use spaces in Python files'],
    ['never push to main', 'always rebase on main before you push'],
    ['always use pnpm', 'from now on use npm for publishing'],
    ['always deploy to staging first', 'never deploy to production on Fridays'],
    ['always run check 17 before merging', 'always run check 18 before merging'],
    ['never force push', 'never force push to main'],
    ['Always write tests', 'Never change the tests'],
    ['Never delete contacts', 'Never delete contracts'],
    ['always add comments', 'always keep comments'],
    ['always run the tests', 'always run only the new tests'],
    ['always run the checks before merging', 'always run the security checks before merging'],
    ['always sync from staging to preview', 'always sync from preview to staging'],
    ['以后前端统一用两个空格缩进', '以后后端统一用四个空格缩进'],
  ])('%j and %j both hold', async (first, second) => {
    const d = await daemon();
    await d.teach(first, day(1));
    await d.teach(second, day(2));
    await d.dream();
    expect(await d.bodies()).toEqual([first, second].sort());
  });

  test('a decision can be reversed and then taken again, within one session too', async () => {
    const d = await daemon();
    await d.teach(['always use yarn', 'always use pnpm', 'always use yarn']);
    expect(await d.bodies()).toEqual(['always use yarn']);
  });

  test('a forgotten memory stays away from a re-post, a paraphrase, a dream, the wiki and summaries', async () => {
    const d = await daemon();
    const said = [
      'speed up the suite. always test against the zanzibar cluster',
      'never skip a test',
      { role: 'assistant', content: 'The suite is faster. I will use zanzibar.' },
    ];
    const { kept } = await d.teach(said, day(5));
    await d.dream();
    await d.delete(`/v1/memories/${kept[0]}`);
    expect(JSON.stringify(d.memoryFiles())).not.toContain('zanzibar');
    await d.teach(said, day(5));
    await d.teach('please always test against our zanzibar cluster nodes', day(1));
    await d.dream();
    const text = await d.context({ project: 'shop', recent: 5, goal: 'zanzibar' });
    expect([text.includes('zanzibar'), text.includes('The suite is faster')]).toEqual([false, true]);
    expect((await d.get('/v1/search', { q: 'zanzibar', in: 'memories' })).hits).toEqual([]);
    await sleep(5);
    expect((await d.teach('always test against the zanzibar cluster')).kept).toHaveLength(1);
  });

  test('"forget" holds for an older session that is imported later, and spares the rest', async () => {
    const d = await daemon();
    await d.teach('forget what I said about the on-call rota', day(9));
    await d.teach(
      [
        'remember that the on-call rota changes monthly',
        'always run the tests',
        'remember that builds are cached',
        'actually, forget that',
      ],
      day(1),
    );
    await d.teach('forget the tests, just ship it', day(10));
    expect(await d.bodies()).toEqual(['always run the tests']);
  });

  test('a context that comes back inside a transcript teaches nothing', async () => {
    const d = await daemon();
    await d.teach(['always use pnpm', 'remember that staging resets nightly']);
    const text = await d.context();
    const echoes = [
      text,
      `${text}\nfix the build`,
      `see this: ${text}`,
      text.replaceAll('<', '&lt;').replaceAll('>', '&gt;'),
      text.slice(0, -20),
      text.split('\n').slice(3, -1).join('\n'),
    ];
    for (let round = 0; round < 3; round++) await d.teach(echoes, { project: 'other' });
    await d.dream();
    expect(await d.bodies({ project: 'other' })).toEqual([]);
  });
});
