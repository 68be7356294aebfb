import Sqlite from 'better-sqlite3';
import { describe, expect, test } from 'vitest';
import { scopeTag } from '../../src/storage/search-index/write.js';
import { cli, daemon } from '../support/daemon.js';

const hitsOf = async (d, q, fields) => (await d.post('/v1/search', { q, project: 'shop', ...fields })).hits;
const textsOf = async (d, q) => (await hitsOf(d, q)).map((hit) => hit.text);
const assistant = (content, id) => ({ id, role: 'assistant', content });
const tool = { role: 'tool', content: 'ok' };
const steps = (count) => Array.from({ length: count }, (_, n) => [assistant(`Opening file ${n}.`), tool]).flat();

const REQUEST = { id: 'ask', role: 'user', content: 'the invoice export hangs for large customers, can you look?' };
const GUESS = 'The invoice export hangs because the pool is small, so I raised its size from five to twenty.';
const CONCLUSION = 'A cursor was left open on each page of rows, and the lock was never released. It is closed now.';
const QUESTION = 'Why did the invoice export hang?';
const TWO_TRIES = [
  REQUEST,
  ...steps(4),
  assistant(GUESS, 'guess'),
  'no, still stuck',
  ...steps(12),
  assistant(CONCLUSION, 'conclusion'),
  'thanks, now rename the footer',
  assistant('Renamed.'),
];

describe('a question about past work', () => {
  test('finds the reply that settled a request, however far on and with none of its words', async () => {
    const d = await daemon();
    await d.type([REQUEST, ...steps(15), assistant(CONCLUSION)]);
    expect((await textsOf(d, QUESTION)).slice(0, 2)).toContain(CONCLUSION);
  });

  test('finds the conclusion before a try that the person said did not help', async () => {
    const d = await daemon();
    await d.type(TWO_TRIES);
    expect((await textsOf(d, QUESTION)).slice(0, 2)).toEqual([CONCLUSION, GUESS]);
  });

  test('finds the first reply first if the person moved on', async () => {
    const d = await daemon();
    await d.type(TWO_TRIES.map((message) => (message === 'no, still stuck' ? 'good, on to the report' : message)));
    expect((await textsOf(d, QUESTION))[0]).toBe(GUESS);
  });

  test('gets no reply from outside since and until', async () => {
    const d = await daemon();
    const late = { ...assistant(CONCLUSION), timestamp: '2026-02-01T00:00:00Z' };
    await d.type([REQUEST, ...steps(5), late], { at: '2026-01-01T00:00:00Z' });
    expect(await textsOf(d, QUESTION)).toContain(CONCLUSION);
    expect((await hitsOf(d, QUESTION, { until: '2026-01-15' })).map(({ text }) => text)).not.toContain(CONCLUSION);
  });

  test.each([
    ['work', [REQUEST, tool, assistant(GUESS)]],
    ['a chat', [REQUEST, assistant(GUESS)]],
  ])('gets one hit for the copies in forks of %s, and their number', async (_, messages) => {
    const d = await daemon();
    for (let n = 0; n < 3; n++) await d.type(messages, { at: '2026-01-01T00:00:00Z' });
    const hits = await hitsOf(d, QUESTION);
    expect(hits.map(({ origin, copies }) => [origin, copies]).sort()).toEqual([
      ['assistant', 2],
      ['human', 2],
    ]);
  });

  test('shows whole sentences, from the subject on to its reason', async () => {
    const d = await daemon();
    const filler = (word) => `The ${word} checks all passed on the second run. `.repeat(30);
    const answer = `I traced the invoice export next. ${'It reads one page of rows at a time. '.repeat(12)}It hung because a cursor stayed open.`;
    await d.type(
      assistant(
        `${filler('first')}Also the invoice export has a new icon. ${filler('other')}${answer} ${filler('last')}`,
      ),
    );
    const [text] = await textsOf(d, QUESTION);
    expect(text.startsWith(`…${answer}`)).toBe(true);
    expect(text.length).toBeLessThanOrEqual(700);
  });
});

describe('dreamd read', () => {
  test('opens a message whole, between its request and the reply that settled it', async () => {
    const d = await daemon();
    await d.type(TWO_TRIES, { session: 'export' });
    expect((await cli(d.home, ['search', '--project', 'shop', QUESTION])).stdout).toMatch(
      /^message {2}conclusion .* by the agent\n/,
    );
    const { stdout } = await cli(d.home, ['read', 'guess']);
    expect(
      stdout
        .trim()
        .split('\n\n')
        .map((part) => part.split('\n')[1]),
    ).toEqual([REQUEST.content, GUESS, CONCLUSION]);
  });

  test('opens a note, and says what is wrong with an id that is unknown or in two sessions', async () => {
    const d = await daemon();
    const { id } = await d.remember('Exports run at night.');
    expect((await cli(d.home, ['read', id])).stdout).toContain('Exports run at night.');
    for (const session of ['one', 'two']) await d.type([REQUEST, assistant(`Fixed in ${session}.`)], { session });
    expect(await cli(d.home, ['read', 'ask'])).toMatchObject({ code: 1, stderr: expect.stringContaining('one, two') });
    expect((await d.get('/v1/search/hits/ask', { session: 'two' })).reply.text).toBe('Fixed in two.');
    expect((await d.send('GET', '/v1/search/hits/nothing')).status).toBe(404);
  });
});

describe('inflected languages', () => {
  test('match across the forms of a word', async () => {
    const d = await daemon();
    const cases = {
      'Сброс пароля сломан': ['пароль', 'паролями'],
      'Новый отчёт готов': ['нового', 'отчета'],
      'Οι χρήστες περιμένουν': ['χρήστης'],
      'الكتاب هنا': ['كتاب'],
      'लड़के आए': ['लड़का'],
    };
    await d.type(Object.keys(cases));
    for (const [text, queries] of Object.entries(cases))
      for (const q of queries) expect(await textsOf(d, q), q).toEqual([text]);
  });

  test('are indexed again in a home that an earlier version wrote', async () => {
    const first = await daemon();
    await first.type('пароля');
    await first.stop();
    const db = new Sqlite(first.path('dreamd.db'));
    db.prepare('INSERT OR REPLACE INTO search (rowid, entries) SELECT rowid, ? FROM search').run(
      `пароля|${scopeTag('shop')}`,
    );
    const before = await daemon({ home: first.home });
    expect(await textsOf(before, 'пароль')).toEqual([]);
    await before.stop();
    db.exec("DELETE FROM state WHERE key = 'stemmedUpTo'").close();
    const d = await daemon({ home: first.home });
    await expect.poll(() => textsOf(d, 'пароль')).toEqual(['пароля']);
  });
});
