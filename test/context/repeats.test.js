import { expect, test } from 'vitest';
import { browserTest, expectAccessible, openPage, openView, press, rowsOf, sees, told } from '../support/browser.js';
import { cli, daemon, repository } from '../support/daemon.js';
import { inTerminal, terminalTest } from '../support/terminal.js';

const DAY = 86_400_000;
const RULE = 'never edit the generated client';

/** A home that has learned RULE on a Wednesday, and a way to say it again on a later day. */
async function taught(env) {
  let now = Date.parse('2026-03-04T12:00:00Z');
  const [d, cwd] = [await daemon({ clock: () => now, env }), repository()];
  const [id] = (await d.teach(RULE, { cwd })).kept;
  const start = async (session) =>
    (await d.post('/v1/hooks', { agent: 'claude-code', event: 'SessionStart', cwd, session })).context;
  async function repeat(session, { days = 1, hooked = true } = {}) {
    now += days * DAY;
    const context = hooked ? await start(session) : '';
    await d.teach(RULE, { cwd, session });
    return context;
  }
  return {
    d,
    cwd,
    id,
    repeat,
    start,
    pass() {
      now += 1000;
    },
    report: async () => (await d.get('/v1/status')).repeats,
  };
}

test('a repeat is counted once in its week, by whether the agent had the note', async () => {
  const { d, cwd, id, repeat, report } = await taught();
  expect((await report()).memories).toEqual([]);
  expect(await repeat('a')).toContain(RULE);
  await d.teach([RULE, 'and again', RULE], { cwd, session: 'a' });
  await repeat('b', { days: 7, hooked: false });
  await d.teach(RULE, { cwd, at: '2025-01-01T00:00:00Z' });
  const { weeks, memories } = await report();
  expect(weeks.slice(-2)).toEqual([
    { week: '2026-03-02', served: 1, unserved: 0, unknown: 0 },
    { week: '2026-03-09', served: 0, unserved: 0, unknown: 1 },
  ]);
  expect(memories).toMatchObject([{ id, text: RULE, served: 1, unknown: 1 }]);
  expect((await cli(d.home, ['status'])).stdout).toMatch(
    /week of 2026-03-02: 1 \(1 though served\)[\s\S]*2 times.*generated client/,
  );
  await d.delete('/v1/sessions/a');
  expect((await report()).weeks).toEqual(weeks);
});

test('a note that had to be repeated because it was left out moves up', async () => {
  const { d, cwd, repeat, start, report } = await taught({ DREAMD_CONTEXT_BUDGET: '200' });
  const others = Array.from(
    { length: 12 },
    (_, n) => `always give the ${'abcdefghijkl'[n].repeat(6)} module ${n} an owner`,
  );
  for (let round = 0; round < 3; round++) await d.teach(others, { cwd });
  expect(await repeat('a')).not.toContain(RULE);
  expect((await report()).weeks.at(-1)).toMatchObject({ served: 0, unserved: 1 });
  expect(await start('b')).toContain(RULE);
  expect((await d.get('/v1/review')).items.filter(({ kind }) => kind === 'repeated')).toEqual([]);
});

test('one that was served waits in review until it is reworded, given a trigger or kept, and is served meanwhile', async () => {
  const { d, cwd, id, repeat, pass } = await taught();
  const kinds = async () => (await d.get('/v1/review')).items.map(({ kind }) => kind);
  const answers = [
    () => d.post(`/v1/memories/${id}/settle`, { keep: 'this' }),
    () => d.patch(`/v1/memories/${id}`, { paths: ['client/**'] }),
    () => d.patch(`/v1/memories/${id}`, { body: 'Never edit the generated client, since the build overwrites it' }),
  ];
  for (const [at, answer] of answers.entries()) {
    await repeat(`s${at}`);
    expect([await kinds(), await d.context({ cwd })]).toEqual([
      ['repeated'],
      expect.stringContaining('generated client'),
    ]);
    pass();
    await answer();
    expect(await kinds()).toEqual([]);
  }
});

terminalTest('`dreamd review` sets a trigger, or takes new words', async () => {
  const { d, id, repeat } = await taught();
  await repeat('a');
  await inTerminal(
    d.home,
    ['review'],
    [
      ['1 to go', 't'],
      ['Recall it', '\r'],
      ['Which?', 'client/**\r'],
    ],
  );
  await repeat('b');
  await inTerminal(
    d.home,
    ['review'],
    [
      ['1 to go', 'e'],
      ['Its new words', ' by hand\r'],
    ],
  );
  expect(await d.get(`/v1/memories/${id}`)).toMatchObject({ paths: ['client/**'], body: `${RULE} by hand` });
});

browserTest('Activity shows the repeats, and Review asks for a trigger', async () => {
  const { d, id, repeat } = await taught();
  await repeat('a');
  const page = await openPage(d);
  await openView(page, 'Activity');
  await sees(rowsOf(page, 'Repeated most'), RULE);
  expect(await page.getByRole('region', { name: 'Repeated corrections' }).locator('td').allInnerTexts()).toEqual([
    '1',
    '0',
    '0',
  ]);
  await expectAccessible(page);
  await openView(page, 'Review');
  await press(page, 'Triggers');
  await page.getByLabel('Files').fill('client/**');
  await press(page, 'Save');
  await told(page, 'Saved');
  await sees(page, 'Nothing waits for review');
  expect((await d.get(`/v1/memories/${id}`)).paths).toEqual(['client/**']);
});
