import { existsSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { loadChecker, SETS_FOLDER } from '../../bench/recall/sets.js';
import { daemon, filesUnder, write } from '../support/daemon.js';

const hitsOf = async (d, q, fields) => (await d.post('/v1/search', { q, project: 'shop', ...fields })).hits;
const textsOf = async (d, q, fields) => (await hitsOf(d, q, fields)).map((hit) => hit.text);
const assistant = (content) => ({ role: 'assistant', content });
const tool = (content) => ({ role: 'tool', content });

describe('words', () => {
  test('finds names whole and by their parts, other forms of a word, and words with accents', async () => {
    const d = await daemon();
    const cases = {
      'call getUserById first': ['getUserById', 'getuserbyid', 'get_user_by_id', 'user'],
      'raise MAX_RETRY_COUNT': ['maxRetryCount', 'retries'],
      'the HTTPServer hangs': ['server', 'http'],
      'it fails with TS2345': ['ts2345', '2345'],
      'port it to C++': ['c++'],
      'port it to C#': ['C#'],
      'pin 3.11.4': ['3.11.4'],
      'a rate-limit applies': ['rateLimit', 'limits'],
      'we bought licences': ['buying', 'licence'],
      'Zoë’s café in der Straße': ['zoe', 'cafe', 'cafe\u0301', 'strasse'],
      'ＦＵＬＬ width': ['full'],
      'Привет, мир': ['привет'],
      'to be or not': ['OR', 'NOT'],
    };
    await d.type([...Object.keys(cases), 'port it to C', 'pin 3.11.5']);
    for (const [text, queries] of Object.entries(cases)) {
      for (const q of queries) expect(await textsOf(d, q), q).toEqual([text]);
    }
  });

  test('a path finds itself before another with the same parts', async () => {
    const d = await daemon();
    for (const text of ['see src/cart/api.ts', 'see src/api/cart.ts', 'see api/src/cart.ts']) await d.type(text);
    expect((await textsOf(d, 'src/api/cart.ts'))[0]).toBe('see src/api/cart.ts');
  });

  test('finds Chinese in either script, Japanese, Korean, and Latin words that touch them', async () => {
    const d = await daemon();
    const cases = {
      我們的緩存用Redis實現: ['缓存', 'redis', '实现', '现'],
      保存数据库很慢: ['數據庫'],
      テストを削除する: ['テスト', '削除'],
      '배포는 금요일에': ['배포'],
    };
    await d.type(Object.keys(cases));
    for (const [text, queries] of Object.entries(cases)) {
      for (const q of queries) expect(await textsOf(d, q), q).toEqual([text]);
    }
  });

  test('takes any text as words', async () => {
    const d = await daemon();
    await d.type('the parser');
    const trace = Array.from({ length: 2000 }, (_, n) => `at Object.<anonymous> (/a/b${n}.js:${n}:2)`).join('\n');
    for (const q of [
      '"parser',
      'parser AND NOT*',
      '-parser',
      'entries: (parser',
      `parser ${trace}`,
      `${trace} parser`,
    ]) {
      expect(await textsOf(d, q)).toEqual(['the parser']);
    }
    expect(await textsOf(d, '*-"|')).toEqual([]);
    await fc.assert(
      fc.asyncProperty(fc.string({ unit: 'binary' }), async (noise) => {
        await d.type(`x ${noise}`, { project: 'noise' });
        expect(await textsOf(d, `${noise} parser`)).toEqual(['the parser']);
      }),
      { seed: 1, numRuns: 60 },
    );
  });
});

describe('ranking', () => {
  test('a question finds the answer that has none of its words, across tool output, but keywords do not', async () => {
    const d = await daemon();
    await d.type(['which queue handles the invoices?', ...Array(5).fill(tool('ok')), assistant('RabbitMQ does.')]);
    expect(await textsOf(d, 'which queue is for invoices?')).toEqual([
      'RabbitMQ does.',
      expect.stringContaining('queue'),
    ]);
    expect(await textsOf(d, 'invoices queue')).toHaveLength(1);
    expect(await textsOf(d, 'where do the penguins live?')).toEqual([]);
  });

  test('prefers the speaker that a question names', async () => {
    const d = await daemon();
    const said = (speaker, content) => d.type({ role: 'user', speaker, content });
    await said('Ada', 'I chose the blue theme, Grace');
    await said('Grace', 'I chose the green theme, Ada');
    expect((await textsOf(d, 'Which theme did Ada choose?'))[0]).toContain('blue');
    expect((await textsOf(d, 'Which theme did Grace choose?'))[0]).toContain('green');
  });

  test('prefers the time that a question names, among many equal matches', async () => {
    const d = await daemon({ clock: () => Date.parse('2026-06-17T12:00:00Z') });
    for (const day of ['2025-11-20', '2026-03-03', '2026-06-10'])
      await d.type('deployed 部署', { at: `${day}T12:00:00Z` });
    await d.type(Array(150).fill('deployed 部署'), { at: '2026-01-20T12:00:00Z' });
    await d.type('renamed the footer', { at: '2026-06-16T12:00:00Z' });
    const cases = {
      '2026-03-03': ['on 3 March 2026', 'on March 3rd', '2026-03-03', '03.03.2026', 'in March', '3月3日'],
      '2025-11-20': ['in 2025', 'Nov 2025', '去年'],
      '2026-06-10': ['last week', '7 days ago'],
    };
    for (const [day, phrases] of Object.entries(cases)) {
      for (const phrase of phrases) expect((await hitsOf(d, `deployed ${phrase}`))[0].timestamp, phrase).toContain(day);
    }
    expect((await textsOf(d, 'what did we do yesterday?'))[0]).toBe('renamed the footer');
  });

  test('what a person said outranks tool output, but not an error that only a tool printed', async () => {
    const d = await daemon();
    const said = 'so the thing about that walrus timeout is that staging has a slower disk than production';
    await d.type([...Array(150).fill(tool('walrus timeout '.repeat(5))), tool('error EWALRUS42')]);
    await d.type([...Array(20).fill('go on'), said]);
    expect((await textsOf(d, 'walrus timeout'))[0]).toBe(said);
    for (let n = 0; n < 20; n++) await d.type(`I saw an error in my step ${n}`);
    for (const q of ['EWALRUS42 error', 'where did the error EWALRUS42 come from?']) {
      expect((await textsOf(d, q))[0], q).toBe('error EWALRUS42');
    }
  });

  test('a very common word does not hide an old message with a rare one, nor one within until', async () => {
    const d = await daemon();
    await d.type('build walrus', { at: '2025-01-01T00:00:00Z' });
    await d.type(Array(3500).fill('build '.repeat(8)), { at: '2026-01-01T00:00:00Z' });
    expect((await textsOf(d, 'build walrus'))[0]).toBe('build walrus');
    expect(await textsOf(d, 'build', { until: '2025-06-01' })).toEqual(['build walrus']);
    expect(await hitsOf(d, 'build', { limit: 200 })).toHaveLength(200);
  });
});

describe('hits', () => {
  test('are notes and messages of the scope alone, and never harness text', async () => {
    const d = await daemon();
    await d.type(['the walrus cache is slow', { role: 'system', content: 'walrus instructions' }], { session: 'here' });
    const alone = await hitsOf(d, 'why is the walrus slow?');
    await d.type('walrus elsewhere', { project: 'other' });
    await d.remember('walrus note elsewhere', { project: 'other' });
    expect(await hitsOf(d, 'why is the walrus slow?')).toEqual(alone);
    const note = await d.remember('The walrus lives in cache/');
    expect((await hitsOf(d, 'where is the walrus?')).map(({ kind, id, session }) => [kind, session ?? id])).toEqual([
      ['memory', note.id],
      ['message', 'here'],
    ]);
    expect((await d.get('/v1/search', { q: 'walrus' })).hits).toHaveLength(4);
    expect((await d.get('/v1/search', { q: 'walrus', in: 'transcripts' })).hits).toHaveLength(2);
  });

  test('include notes by their cues, and wiki pages', async () => {
    const first = await daemon();
    await first.stop();
    write(first.path('memory/projects/shop/notes/pg.md'), '---\ncues: [database]\n---\nWe run Postgres 16.\n');
    write(first.path('memory/projects/shop/wiki/storage.md'), '# Storage\n\nOne database for each tenant.\n');
    const hits = await hitsOf(await daemon({ home: first.home }), 'databases');
    expect(hits.map(({ kind }) => kind)).toEqual(['memory', 'page']);
  });

  test('are never a replaced or forgotten note', async () => {
    const d = await daemon();
    await d.teach('always use npm for installs', { at: '2026-01-01T00:00:00Z' });
    const { kept } = await d.teach('from now on use pnpm instead of npm for installs', { at: '2026-02-01T00:00:00Z' });
    await d.dream();
    expect(await textsOf(d, 'npm installs', { in: 'memories' })).toEqual([expect.stringContaining('pnpm')]);
    await d.delete(`/v1/memories/${kept[0]}`);
    expect(await textsOf(d, 'npm installs', { in: 'memories' })).toEqual([]);
  });

  test('keep to since and until, neighbours too', async () => {
    const d = await daemon();
    await d.type('early parser', { session: 'long', at: '2026-01-01T10:00:00Z' });
    await d.type(
      { id: 'later', role: 'user', content: 'late parser' },
      { session: 'long', at: '2026-02-01T10:00:00Z' },
    );
    expect(await textsOf(d, 'where is the parser?', { until: '2026-01-01' })).toEqual(['early parser']);
    expect(await textsOf(d, 'where is the parser?', { since: '2026-01-02' })).toEqual(['late parser']);
    expect(await textsOf(d, 'parser', { since: '2027-01-01' })).toEqual([]);
  });

  test('show the part of a long message that matches, and can be read on from', async () => {
    const d = await daemon();
    const padding = 'padding 🙂 '.repeat(30_000);
    await d.type(['one', 'two', `cache ${padding}the Café retries its cache ${padding}`, 'four', 'five']);
    const [hit] = await hitsOf(d, 'cafe retry cache');
    expect(hit.text).toMatch(/^….*the Café retries its cache.*…$/);
    expect([hit.text.length <= 700, hit.text.isWellFormed()]).toEqual([true, true]);
    const { items } = await d.get(`/v1/sessions/${hit.session}/messages`, { around: hit.id, limit: 3 });
    expect(items.map(({ text }) => text.slice(0, 5))).toEqual(['two', 'cache', 'four']);
  });
});

describe('the index', () => {
  const QUERIES = ['walrus', 'why is module 7 slow?', 'module 130 output', 'what did Ada say in January 2026?'];
  const answers = (d) => Promise.all(QUERIES.map((q) => hitsOf(d, q, { limit: 30 })));

  async function fill(d) {
    const turns = (n) => [{ role: 'user', speaker: 'Ada', content: `module ${n} is slow` }, tool(`output ${n}`)];
    await d.type(Array.from({ length: 200 }, (_, n) => turns(n)).flat(), { at: '2026-01-05T00:00:00Z' });
    await d.type(['the walrus is slow', { role: 'system', content: 'walrus' }, assistant('Module 7 is why.')]);
    await d.remember('The walrus is module 7.');
  }

  test('is as before once a session is erased', async () => {
    const d = await daemon();
    await fill(d);
    const before = await answers(d);
    await d.type([{ role: 'user', speaker: 'Zebulon', content: 'slow walrus quokka' }, tool('quokka')], {
      session: 'gone',
    });
    await d.get('/v1/context', { project: 'shop', goal: 'slow walrus quokka' });
    await d.delete('/v1/sessions/gone');
    await d.type('unrelated', { project: 'other' });
    expect(await answers(d)).toEqual(before);
    await d.stop();
    expect(Object.values(filesUnder(d.home)).join()).not.toMatch(/quokka|zebulon/i);
  });

  test.each([
    ['intact', ''],
    ['lost', "INSERT INTO search (search) VALUES ('delete-all'); DELETE FROM turns; DELETE FROM speakers"],
    ['out of step', 'DELETE FROM turns WHERE message % 3 = 0; UPDATE speakers SET turns = 1'],
  ])('is rebuilt with the same results when it is %s', async (_, damage) => {
    const first = await daemon();
    await fill(first);
    const before = await answers(first);
    expect(before.map((hits) => hits.length > 0)).not.toContain(false);
    await first.stop();
    new Sqlite(first.path('dreamd.db')).exec(damage).close();
    const d = await daemon({ home: first.home });
    expect(await d.post('/v1/search/rebuild')).toEqual({ messages: 402 });
    expect(await answers(d)).toEqual(before);
  });
});

describe('what was recalled', () => {
  test.each([
    ['parsecart', 'applied'],
    ['cart', 'proposed'],
  ])('after a search for "%s", a merge that loses the parts of a name is %s', async (q, outcome) => {
    let ahead = 0;
    const d = await daemon({ clock: () => Date.now() + ahead });
    await d.remember('Never skip the parsecart checks');
    ahead = 5;
    await d.remember('Never skip the ParseCart checks');
    await hitsOf(d, q);
    expect(await d.dream()).toMatchObject({ outcome });
  });

  test('does not change a ranking', async () => {
    const d = await daemon();
    const { id } = await d.remember('The walrus eats clams at noon.');
    await d.remember('The walrus sleeps.');
    const before = await hitsOf(d, 'walrus');
    expect(before).toHaveLength(2);
    await Promise.all([hitsOf(d, 'clams'), d.get(`/v1/memories/${id}`), d.context({ project: 'shop', goal: 'clams' })]);
    await d.stop();
    expect(await hitsOf(await daemon({ home: d.home }), 'walrus')).toEqual(before);
  });
});

if (existsSync(SETS_FOLDER)) {
  // The measured figures are in docs/benchmarks.md. The ranking is deterministic, so each floor is about a point below.
  const floors = { locomo: 80, realtalk: 55, beam: 54, memdaily: 68, sde: 70 };
  test.each(Object.entries(floors))('recall@10 on %s is at least %d', { timeout: 120_000 }, async (name, floor) => {
    const { scoreSet, readSet } = await loadChecker();
    const result = await scoreSet((await daemon()).home, name, readSet(name));
    expect(result.strayHits).toBe(0);
    expect(result.recall10).toBeGreaterThanOrEqual(floor);
  });
} else {
  console.warn('Skipped: the recall sets, since ../shared is not there.');
  test.skip('the recall sets need ../shared', () => undefined);
}
