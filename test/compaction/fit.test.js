import { existsSync, readdirSync, statSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { connect } from '../../src/client/index.js';
import {
  assistant,
  cached,
  call,
  filler,
  fitterOf,
  image,
  result,
  resultsIn,
  text,
  turn,
  turns,
  user,
} from '../support/conversations.js';
import { daemon, filesUnder } from '../support/daemon.js';
import { faultsIn } from '../support/messages-server.js';

const USABLE = 24_000;
const SECRET = `ghp_${'aB3dE6gH9'.repeat(4)}`;
const NEXT = user('What next?');
const reading = (id, content) => [user('Read the log'), assistant([call(id)]), user([result(id, content)])];
const json = JSON.stringify;

describe('counting', () => {
  test.each([
    [200_000, 107_000, 'ok'],
    [200_000, 108_000, 'warn'],
    [200_000, 144_000, 'critical'],
    [32_000, 14_000, 'ok'],
    [32_000, 14_400, 'warn'],
    [32_000, 19_200, 'critical'],
  ])('in a window of %i, a usage of %i is %s', async (window, tokens, level) => {
    const fit = fitterOf(await daemon(), 's', { window });
    const first = await fit([...turns(4), NEXT]);
    const usage = { input_tokens: 100, cache_read_input_tokens: tokens - 300, cache_creation_input_tokens: 200 };
    const fitted = await fit([...first.messages, assistant(filler(80)), user(filler(160))], { usage });
    expect(fitted.level).toBe(level);
    expect(fitted.tokens.before - tokens).toBeGreaterThan(240);
    expect(fitted.tokens.before - tokens).toBeLessThan(280);
  });

  test('usage is of the messages last returned, also beside the full history, and a retry does not count it anew', async () => {
    const fit = fitterOf(await daemon());
    const history = [...turns(30), NEXT];
    expect((await fit(history)).applied).toEqual(['note']);
    history.push(assistant('Tests.'), user('Go on'));
    const small = await fit(history, { usage: { input_tokens: 9000, output_tokens: 500 } });
    expect([small.applied, Math.floor(small.tokens.before / 100)]).toEqual([[], 95]);
    history.push(assistant('More tests.'), user('And on'));
    const usage = { input_tokens: 20_000 };
    const large = await fit(history, { usage });
    expect(large).toMatchObject({ applied: ['note'], level: 'critical' });
    expect(await fit(history, { usage })).toMatchObject({ messages: large.messages, applied: [] });
  });

  test('counts the system prompt, tools and Chinese, and attachments not by their bytes', async () => {
    const d = await daemon();
    let sessions = 0;
    const count = async (content, more) => (await fitterOf(d, `s${sessions++}`)([user(content)], more)).tokens.before;
    const pdf = Buffer.from(`%PDF-1.4 ${'<< /Type /Page >> '.repeat(2)}${' '.repeat(900_000)}`).toString('base64');
    expect(await count([image(2_000_000)])).toBeCloseTo(1600, -2);
    expect(await count([{ type: 'document', source: { type: 'base64', data: pdf } }])).toBeCloseTo(5000, -2);
    expect(await count([{ type: 'document', source: { type: 'text', data: filler(4000) } }])).toBeCloseTo(4000, -2);
    expect(await count('数'.repeat(3000))).toBeCloseTo(3000, -2);
    expect(await count('Hi', { system: filler(1000), tools: [{ description: filler(1000) }] })).toBeCloseTo(2050, -2);
  });
});

describe('persist', () => {
  test('is frozen across a restart, and keeps the secret in the conversation and off the disk', async () => {
    const d = await daemon();
    const log = `token ${SECRET}\n${filler(8000)}`;
    const first = await fitterOf(d)(reading('toolu_1', log));
    const [{ content: preview }] = resultsIn(first.messages);
    expect(first.applied).toEqual(['persist']);
    expect([first.tokens.before > 8000, first.tokens.after < 800]).toEqual([true, true]);
    expect(preview).toMatch(/^<persisted-output>\n[\s\S]{2000,2500}<\/persisted-output>$/);
    for (const part of [
      log.slice(0, 1900),
      d.path('tool-results/s/toolu_1.txt'),
      '/v1/sessions/s/tool-results/toolu_1',
    ])
      expect(preview).toContain(part);
    expect(d.read('tool-results/s/toolu_1.txt')).toBe(log.replace(SECRET, '[REDACTED]'));
    expect(statSync(d.path('tool-results/s/toolu_1.txt')).mode & 0o777).toBe(0o600);
    await d.stop();
    const again = await daemon({ home: d.home });
    for (const messages of [reading('toolu_1', log), first.messages])
      expect(json((await fitterOf(again)(messages)).messages)).toBe(json(first.messages));
    expect(d.read('tool-results/s/toolu_1.txt')).toHaveLength(log.length - SECRET.length + 10);
    expect(json(filesUnder(d.home))).not.toContain(SECRET);
  });

  test('acts above 20 KB of bytes, and leaves images and the error flag', async () => {
    const d = await daemon();
    expect((await fitterOf(d, 'a')(reading('t', 'x '.repeat(10_240)))).applied).toEqual([]);
    const blocks = [text('数'.repeat(7000)), image(100)];
    const { messages } = await fitterOf(d)([
      ...reading('t').slice(0, 2),
      user([result('t', blocks, { is_error: true })]),
    ]);
    expect(resultsIn(messages)).toEqual([
      result('t', [text(expect.stringMatching(/\n数{666}\n<\/persisted-output>$/)), image(100)], { is_error: true }),
    ]);
  });

  test('ranges join up without splitting a character', async () => {
    const d = await daemon();
    const log = 'a数😀é '.repeat(2000);
    await fitterOf(d)(reading('t', log));
    const read = (query) => d.get('/v1/sessions/s/tool-results/t', query);
    const total = Buffer.byteLength(log);
    const pieces = [];
    for (let offset = 0; offset < total; offset += 997) pieces.push((await read({ offset, length: 997 })).text);
    expect(pieces.join('')).toBe(log);
    expect(await read({ offset: 1, length: 1 })).toEqual({ text: '数', total, next: 4 });
    expect(await read({ offset: 2, length: 1 })).toEqual({ text: '', total, next: 4 });
    expect(await read({ offset: total + 5 })).toEqual({ text: '', total, next: null });
    expect((await d.send('GET', '/v1/sessions/s/tool-results/t?offset=-1')).status).toBe(400);
    expect((await d.send('GET', '/v1/sessions/s/tool-results/other')).status).toBe(404);
  });

  test('no id steers a path', async () => {
    const d = await daemon();
    const client = await connect({ home: d.home });
    const ids = ['..', '../../out', 'a/b', 'a\\b', '.', '长'.repeat(200)];
    for (const id of ids) {
      await client.fit({ id, window: 32_000, messages: reading(id, filler(6000, id)) });
      expect((await client.call('toolResults.get', { id, toolUseId: id })).text).toBe(filler(6000, id));
    }
    expect(Object.keys(filesUnder(d.path('tool-results')))).toEqual(
      ids.map(() => expect.stringMatching(/^~\w{32}\/~\w{32}\.txt$/)),
    );
    expect(readdirSync(d.path('..'))).toEqual(['.dreamd']);
  });

  test('takes smaller results too when the last answer alone overflows', async () => {
    const d = await daemon();
    const ids = ['a', 'b', 'c', 'd', 'e', 'f', 'g'];
    const messages = [NEXT, assistant(ids.map((id) => call(id))), user(ids.map((id) => result(id, filler(4500, id))))];
    const fitted = await fitterOf(d)(messages);
    expect([fitted.applied, fitted.tokens.after <= USABLE]).toEqual([['persist'], true]);
    expect(d.read('tool-results/s/a.txt')).toBe(filler(4500, 'a'));
    expect((await fitterOf(d)(messages)).messages).toEqual(fitted.messages);
  });
});

describe('micro', () => {
  const isCleared = ({ content }) => content.includes('cleared');

  test('waits for a cold cache, keeps five results, and holds once the cache is warm again', async () => {
    let now = Date.parse('2026-03-02T09:00:00Z');
    const d = await daemon({ clock: () => now });
    const [fit, history] = [fitterOf(d), [...turns(8, 200), NEXT]];
    await fit(history);
    now += 60 * 60_000;
    const warm = await fit(history);
    expect(warm).toMatchObject({ messages: history, applied: [] });
    expect(warm.contextManagement.edits).toMatchObject([{ type: 'clear_tool_uses_20250919', keep: { value: 5 } }]);
    now += 61 * 60_000;
    const cold = await fit(history);
    expect([cold.applied, cold.contextManagement]).toEqual([['micro'], undefined]);
    expect(resultsIn(cold.messages).map(isCleared)).toEqual([...Array(3).fill(true), ...Array(5).fill(false)]);
    const later = await fit([...history, ...turn(9).slice(1, 3)]);
    expect([later.applied, later.messages.slice(0, history.length)]).toEqual([[], cold.messages]);
    expect((await d.get('/v1/search', { q: 'out0' })).hits).not.toEqual([]);
  });

  test('takes the time from lastCallAt, and spares kept results and those that the model has not seen', async () => {
    const ids = ['a', 'b', 'c', 'd', 'e', 'f'];
    const history = [
      ...turns(2, 50),
      NEXT,
      assistant(ids.map((id) => call(id))),
      user(ids.map((id) => result(id, id))),
    ];
    const { messages } = await fitterOf(await daemon())(history, { lastCallAt: '2020-01-01T00:00:00Z', keep: [1] });
    expect(resultsIn(messages).flatMap((block) => (isCleared(block) ? block.tool_use_id : []))).toEqual(['t1']);
  });
});

describe('note', () => {
  test('has ten sections from the structure, and brings the conversation down to half', async () => {
    const d = await daemon();
    const todos = [
      { content: 'Write the parser', status: 'completed' },
      { content: 'Wire up the exporter', status: 'pending' },
    ];
    const history = [
      user('Build the invoice export'),
      assistant([call('a', 'Edit', { file_path: 'src/invoice.ts' }), call('b', 'TodoWrite', { todos })]),
      user([result('a', 'ok'), result('b', 'ok')]),
      assistant([call('c', 'Bash', { command: 'npm run lint' })]),
      user([result('c', 'no such script', { is_error: true })]),
      assistant('It turns out that the script is called check.'),
      ...turns(20),
      NEXT,
    ];
    const fitted = await fitterOf(d)(history);
    expect(fitted).toMatchObject({ applied: ['note'], level: 'critical' });
    expect(fitted.tokens.after / USABLE).toSatisfy((share) => share > 0.3 && share <= 0.5);
    expect(fitted.messages.slice(-9)).toEqual(history.slice(-9));
    for (const note of [fitted.messages[0].content[0].text, (await d.get('/v1/sessions/s/note')).text]) {
      expect(note.match(/^# .+/gm)).toHaveLength(10);
      expect(note).toMatch(/# Current state\n[^#]*To do \(pending\): Wire up the exporter/);
      expect(note).toMatch(/# Task specification\n\[user\] Build the invoice export\n\[user\] Please look at part 0/);
      expect(note).toMatch(/# Files and functions\n- src\/invoice.ts \(Edit\)/);
      expect(note).toMatch(/# Workflow\n- npm run lint/);
      expect(note).toMatch(/# Errors and corrections\n- Bash npm run lint failed: no such script/);
      expect(note).toMatch(/# Learnings\n- It turns out/);
    }
  });

  describe.each(['full history', 'carrying on'])('with %s', (style) => {
    test.each([
      ['Never touch the billing tables.', (rule) => rule, 0],
      ['Amounts are whole cents in this service.', (rule) => `${filler(300)}\n${rule}`, 1500],
      ['Do not use the staging cluster.', (rule) => `${filler(4000)}\n\n${rule}\n\n${filler(4000)}`, 1500],
      [
        '以后提交信息一律用中文。',
        (rule) => `${'先看这个文件。'.repeat(700)}${rule}${'再看那个文件。'.repeat(700)}`,
        1500,
      ],
    ])('the first turn\'s "%s" is there after three compactions and a restart', async (rule, opening, chatter) => {
      let d = await daemon();
      let [messages, compactions] = [[user(opening(rule)), assistant('Understood.')], 0];
      for (let at = 0; compactions < 3; at++) {
        const next = turn(at, 3000, `Part ${at}: you must check it.\n${filler(chatter)}`);
        const fitted = await fitterOf(d)([...messages, ...next.slice(0, 3)]);
        messages = style === 'full history' ? [...messages, ...next] : [...fitted.messages, next[3]];
        expect(json(fitted.messages)).toContain(rule);
        if (!fitted.applied.includes('note') || ++compactions !== 2) continue;
        await d.stop();
        d = await daemon({ home: d.home });
      }
    });
  });

  test('keeps the answer that the latest request replies to, when the rest of that turn must go', async () => {
    const ending = [assistant('Shall I drop the table?'), user('yes')];
    const work = turns(20).filter(({ content }) => typeof content !== 'string');
    const { messages } = await fitterOf(await daemon())([NEXT, ...work, ...ending]);
    expect(messages.slice(1)).toEqual(ending);
  });

  test('is carried into another session that starts from a result', async () => {
    const d = await daemon();
    const { messages } = await fitterOf(d, 'old')([...turn('a', 10, 'Never touch billing.'), ...turns(30), NEXT]);
    const forked = await fitterOf(d)([...messages, assistant('Tests.'), ...turns(30, 1000, 30), NEXT]);
    expect([forked.applied, json(forked.messages).includes('Never touch billing.')]).toEqual([['note'], true]);
    expect(json((await d.messages('s')).filter(({ origin }) => origin === 'human'))).not.toContain('billing');
  });
});

describe('keep', () => {
  test.each([5, 6])(
    'holds both halves of a tool pair from index %i, in either style, through every layer',
    async (index) => {
      const d = await daemon();
      const history = [...turn('a'), ...turn('plan', 3000), ...turns(25), NEXT];
      const first = await fitterOf(d)(history, { keep: [index], lastCallAt: '2020-01-01T00:00:00Z', window: 12_000 });
      const more = [assistant('Tests.'), ...turns(30, 1000, 30), NEXT];
      const carried = await fitterOf(d)([...first.messages, ...more], { keep: first.keep });
      const full = await fitterOf(d)([...history, ...more], { keep: [index] });
      expect([first.applied, carried.applied, full.messages]).toEqual([['micro', 'note'], ['note'], carried.messages]);
      for (const { messages, keep } of [first, carried, full]) {
        expect(messages[keep[0]]).toEqual(history[index]);
        expect(cached(messages)).toEqual(expect.arrayContaining(cached(history.slice(5, 7))));
        expect(faultsIn({ model: 'm', max_tokens: 1, messages })).toEqual([]);
      }
    },
  );

  test('leaves a large result whole, keeps the opening in place, and brings back what was left out', async () => {
    const fit = fitterOf(await daemon());
    const history = [...turn('skill', 6000), ...turns(25), NEXT];
    const { messages } = await fit(history, { keep: [0, 2] });
    expect(messages.slice(0, 3)).toEqual(history.slice(0, 3));
    expect(messages).not.toContainEqual(history[8]);
    const back = await fit(history, { keep: [0, 2, 8] });
    expect([back.applied, back.messages[back.keep[2]]]).toEqual([['note'], history[8]]);
    expect((await fit(back.messages, { keep: back.keep })).messages).toEqual(back.messages);
  });
});

describe('when little can go', () => {
  test('snip leaves a marker that leads to the dropped turns', async () => {
    const d = await daemon();
    const request = user(filler(23_700));
    const { applied, messages } = await fitterOf(d)([...turns(3), request]);
    expect([applied, messages.length, messages[2]]).toEqual([['snip'], 3, request]);
    const [, route] = /^12 earlier messages left out.* GET (\S+)\./m.exec(messages[0].content[0].text);
    expect((await d.all(route))[0].text).toBe('Please look at part 0');
  });

  test.each([
    ['the latest user request', [...turns(1), user(filler(30_000))], {}],
    ['the system prompt and tools', [NEXT], { system: filler(30_000) }],
    ['the messages in `keep`', [...turn('a', 30_000), NEXT], { keep: [2] }],
  ])('the error names %s, and the messages are stored once', async (cause, messages, fields) => {
    const d = await daemon();
    const { status, body } = await d.send('POST', '/v1/sessions/s/fit', { window: 32_000, messages, ...fields });
    expect([status, body.error.code]).toEqual([422, 'cannot_fit']);
    expect(body.error.message).toMatch(new RegExp(`3\\d{4} for ${cause}`));
    await fitterOf(d)(messages, { window: 200_000, project: undefined });
    expect(await d.messages('s')).toHaveLength(messages.length);
  });
});

test('bad input is refused with its cause, and stores nothing', async () => {
  const d = await daemon();
  for (const [fields, cause] of [
    [{ messages: [] }, 'messages: must not be empty'],
    [{ messages: [NEXT, null] }, 'messages[1]: must be an object'],
    [{ messages: [{ role: 'tool', content: 'x' }] }, 'messages[0].role'],
    [{ messages: [user(7)] }, 'messages[0].content'],
    [{ messages: [user([{ type: 'text' }])] }, 'messages[0].content[0]'],
    [{ messages: [NEXT, assistant([call('a')]), NEXT] }, 'tool_use "a" has no tool_result'],
    [{ messages: [user([result('a', 'x')])] }, 'tool_result "a" answers no tool_use'],
    [{ window: undefined }, 'window: is required'],
    [{ keep: [1] }, 'keep: 1 is past the last message'],
    [{ usage: { input_tokens: -1 } }, 'usage.input_tokens'],
    [{ lastCallAt: 'yesterday' }, 'lastCallAt'],
  ]) {
    const { status, body } = await d.send('POST', '/v1/sessions/s/fit', {
      window: 32_000,
      messages: [NEXT],
      ...fields,
    });
    expect([status, body.error.message]).toEqual([400, expect.stringContaining(cause)]);
  }
  expect([await d.all('/v1/sessions'), existsSync(d.path('tool-results'))]).toEqual([[], false]);
  expect((await d.send('GET', '/v1/sessions/s/note')).status).toBe(404);
});
