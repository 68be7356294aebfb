import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createConfig, lintFromString } from '@redocly/openapi-core';
import Sqlite from 'better-sqlite3';
import { describe, expect, test } from 'vitest';
import { openApiYaml } from '../../src/api/openapi.js';
import { daemon, ROOT } from '../support/daemon.js';
import { assertDescribed } from '../support/openapi.js';

test('openapi.yaml is up to date: run "npm run generate"', () => {
  expect(readFileSync(join(ROOT, 'openapi.yaml'), 'utf8')).toBe(openApiYaml());
});

describe('the OpenAPI document', () => {
  async function problemsIn(source) {
    // The project names no licence.
    const config = await createConfig({ extends: ['recommended'], rules: { 'info-license': 'off' } });
    const problems = await lintFromString({ source, config });
    return problems.map(({ ruleId, message, location }) => `${ruleId}: ${message} ${location[0].pointer}`);
  }

  test("passes Redocly's recommended rules, with no warning", async () => {
    expect(await problemsIn(openApiYaml())).toEqual([]);
    expect(await problemsIn(openApiYaml().replace('in: path', 'in: query'))).not.toEqual([]);
  });

  test('is what every response in these tests is held to', async () => {
    const note = await (await daemon()).remember('a fact');
    const answered = (url, status, body, request) => () =>
      assertDescribed({ method: 'POST', url, request }, { status, body, type: 'application/json' });
    expect(answered('/v1/memories', 201, note)).not.toThrow();
    expect(answered('/v1/memories', 201, { ...note, pinned: 'no' })).toThrow('pinned must be boolean');
    expect(answered('/v1/memories', 200, note)).toThrow('does not describe');
    expect(answered('/v1/memories', 400, { error: 'bad' })).toThrow('error must be object');
    expect(answered('/v1/unlisted', 200, {})).toThrow('has no POST');
    const call = JSON.stringify({ id: 1, method: 'memories.get' });
    expect(answered('/rpc', 200, { jsonrpc: '2.0', id: 1, result: { id: 'm' } }, call)).toThrow('required');
  });
});

test('/metrics covers latency, queues, dreams and spend, and holds no text of a user', async () => {
  const d = await daemon();
  const { id } = await d.remember('a fact');
  await d.dream();
  await d.type('still waiting');
  await d.get(`/v1/memories/${id}`);
  await d.send('GET', '/v1/private-words');
  await d.get('/v1/search', { q: 'private-words' });
  const db = new Sqlite(d.path('dreamd.db'));
  db.exec(`INSERT INTO model_calls (day, job, purpose, counted, inputTokens, cacheReadTokens)
    VALUES (date('now'), 'j', 'extract', 70, 30, 40)`).close();

  await d.get('/metrics');
  const text = await d.get('/metrics');
  expect(text.split('\n')).toEqual(
    expect.arrayContaining([
      'dreamd_request_duration_seconds_count{method="GET",route="/v1/memories/:id",status="200"} 1',
      'dreamd_queue_depth{queue="extract"} 1',
      'dreamd_dreams_total{status="completed"} 1',
      'dreamd_memories 1',
      'dreamd_spend_today_tokens 70',
      'dreamd_model_tokens_total{purpose="extract",kind="cache_read"} 40',
    ]),
  );
  expect(text).not.toMatch(new RegExp(`private-words|${id}`));
  expect((await d.send('GET', '/metrics', undefined, { authorization: '' })).status).toBe(401);
});

describe('HTTP', () => {
  test('a bad request gets a 4xx that names the cause, and stores nothing', async () => {
    const d = await daemon();
    const cases = [
      ['GET', '/v1/context?budget=lots', undefined, 400, 'budget'],
      ['GET', '/v1/context?budget=-5', undefined, 400, 'budget'],
      ['GET', '/v1/context?projcet=x', undefined, 400, 'projcet'],
      ['GET', '/v1/context?cwd=relative/path', undefined, 400, 'cwd'],
      ['GET', '/v1/context?only=project', undefined, 400, 'only'],
      ['GET', '/v1/search', undefined, 400, 'q: is required'],
      ['GET', '/v1/search?q=x&since=yesterday', undefined, 400, 'since'],
      ['GET', '/v1/memories?cursor=nonsense', undefined, 400, 'cursor'],
      ['GET', '/v1/memories/%E0%A4%A', undefined, 400, 'url'],
      ['GET', '/v1/memories/nope', undefined, 404, 'nope'],
      ['GET', '/v1/nothing', undefined, 404, '/v1/nothing'],
      ['POST', '/v1/memories', undefined, 400, 'body: is required'],
      ['POST', '/v1/memories', { body: ' ' }, 400, 'empty'],
      ['POST', '/v1/memories', { body: 'x', type: 'opinion' }, 400, 'type'],
      ['POST', '/v1/memories', { body: 'x', project: '名'.repeat(200) }, 400, '240 bytes'],
      ['POST', '/v1/memories', '{"body": ', 400, 'JSON'],
      ['POST', '/v1/memories', '[]', 400, 'object'],
      ['POST', '/v1/memories', { body: 'x '.repeat(33_000) }, 413, '64 KiB'],
      ['POST', '/v1/search', { q: 'x'.repeat(1_100_000) }, 413, '1 MiB'],
      ['POST', '/v1/search', `{"q":${'['.repeat(201)}${']'.repeat(201)}}`, 400, '200'],
      ['POST', '/v1/dreams', { instructions: 'x'.repeat(4097) }, 400, '4096'],
      ['POST', '/v1/dreams', { sessions: Array(101).fill('s') }, 400, '100'],
      ['POST', '/v1/dreams', { sessions: ['missing'] }, 404, 'missing'],
    ];
    for (const [method, path, body, status, cause] of cases) {
      const response = await d.send(method, path, body);
      expect([path, response]).toEqual([
        path,
        {
          status,
          body: {
            error: { code: expect.any(String), message: expect.stringContaining(cause), hint: expect.any(String) },
          },
        },
      ]);
    }
    expect([d.memoryFiles(), await d.all('/v1/dreams')]).toEqual([{}, []]);
  });

  test('a body is read as JSON whatever its Content-Type', async () => {
    const d = await daemon();
    for (const type of ['application/x-www-form-urlencoded', 'text/plain', 'nonsense']) {
      expect((await d.send('POST', '/v1/memories', { body: type }, { 'content-type': type })).body.body).toBe(type);
    }
    expect((await d.send('POST', '/v1/dreams', undefined, { 'content-type': 'application/json' })).status).toBe(201);
  });

  test('pages neither skip nor repeat when the list grows between them', async () => {
    const d = await daemon();
    for (const word of ['one', 'two', 'three', 'four']) await d.remember(word);
    for (const path of ['/v1/memories', '/v1/changes']) {
      const before = (await d.all(path)).map((item) => item.id);
      const first = await d.get(path, { limit: 3 });
      await d.remember('another');
      const second = await d.get(path, { limit: 3, cursor: first.next });
      expect([...first.items, ...second.items].map((item) => item.id)).toEqual(before);
      expect(second.next).toBeNull();
    }
  });
});

describe('JSON-RPC', () => {
  const call = (id, method, params) => ({ jsonrpc: '2.0', id, method, params });

  test('serves the same operations as HTTP', async () => {
    const d = await daemon();
    const [posted, , context] = await d.post('/rpc', [
      call(1, 'transcripts.post', {
        session: 's',
        project: 'shop',
        messages: [{ role: 'user', content: 'always use pnpm' }],
      }),
      call(2, 'sessions.extract', { id: 's' }),
      call('three', 'context.get', { project: 'shop' }),
    ]);
    expect(posted.result).toMatchObject({ format: 'dreamd', added: 1 });
    expect(context).toEqual({ jsonrpc: '2.0', id: 'three', result: await d.get('/v1/context', { project: 'shop' }) });
    expect(context.result.text).toContain('pnpm');
  });

  test('runs a notification without answering it', async () => {
    const d = await daemon();
    expect(await d.send('POST', '/rpc', [call(undefined, 'memories.create', { body: 'quiet' })])).toEqual({
      status: 204,
      body: '',
    });
    expect(await d.bodies()).toEqual(['quiet']);
  });

  // Section 7 of the specification, as it stands but for the methods, which are dreamd's where one has to exist.
  const failed = (code, name, id = null) => ({
    jsonrpc: '2.0',
    id,
    error: expect.objectContaining({ code, message: expect.stringContaining(name) }),
  });
  const invalid = failed(-32600, 'Invalid Request');
  const found = (id) => ({ jsonrpc: '2.0', id, result: expect.objectContaining({ hits: [] }) });

  test('answers the examples of the specification as it says', async () => {
    const d = await daemon();
    const examples = [
      ['{"jsonrpc": "2.0", "method": "search", "params": [42, 23], "id": 1}', failed(-32602, 'Invalid params', 1)],
      ['{"jsonrpc": "2.0", "method": "search", "params": {"q": "x", "limit": 42}, "id": 3}', found(3)],
      ['{"jsonrpc": "2.0", "method": "search", "params": {"limit": 42, "q": "x"}, "id": 4}', found(4)],
      ['{"jsonrpc": "2.0", "method": "update", "params": [1,2,3,4,5]}', ''],
      ['{"jsonrpc": "2.0", "method": "foobar"}', ''],
      ['{"jsonrpc": "2.0", "method": "foobar", "id": "1"}', failed(-32601, 'Method not found', '1')],
      ['{"jsonrpc": "2.0", "method": "foobar, "params": "bar", "baz]', failed(-32700, 'Parse error')],
      ['{"jsonrpc": "2.0", "method": 1, "params": "bar"}', invalid],
      [
        '[{"jsonrpc": "2.0", "method": "sum", "params": [1,2,4], "id": "1"}, {"jsonrpc": "2.0", "method"]',
        failed(-32700, 'Parse error'),
      ],
      ['[]', invalid],
      ['[1]', [invalid]],
      ['[1,2,3]', [invalid, invalid, invalid]],
      [
        `[{"jsonrpc": "2.0", "method": "search", "params": {"q": "x"}, "id": "1"},
          {"jsonrpc": "2.0", "method": "notify_hello", "params": [7]},
          {"jsonrpc": "2.0", "method": "search", "params": {"q": "y"}, "id": "2"},
          {"foo": "boo"},
          {"jsonrpc": "2.0", "method": "foo.get", "params": {"name": "myself"}, "id": "5"},
          {"jsonrpc": "2.0", "method": "memories.list", "id": "9"}]`,
        [
          found('1'),
          found('2'),
          invalid,
          failed(-32601, 'Method not found', '5'),
          { jsonrpc: '2.0', id: '9', result: { items: [], next: null } },
        ],
      ],
      [
        `[{"jsonrpc": "2.0", "method": "notify_sum", "params": [1,2,4]},
          {"jsonrpc": "2.0", "method": "notify_hello", "params": [7]}]`,
        '',
      ],
    ];
    for (const [sent, answer] of examples) expect([sent, await d.post('/rpc', sent)]).toEqual([sent, answer]);
  });

  test('uses the error codes of the specification', async () => {
    const d = await daemon();
    const errorOf = async (body) => (await d.post('/rpc', body)).error;
    expect((await errorOf('{"jsonrpc": "2.0", "method"')).code).toBe(-32700);
    expect((await errorOf({ jsonrpc: '2.0', method: 1, params: 'bar' })).code).toBe(-32600);
    expect((await errorOf([])).code).toBe(-32600);
    expect((await errorOf(Array(101).fill(call(1, 'status.get')))).message).toContain('100');
    expect((await errorOf(call(1, 'constructor'))).code).toBe(-32601);
    expect((await errorOf(call(1, 'search', {}))).code).toBe(-32602);
    expect(await errorOf(call(1, 'memories.get', { id: 'x' }))).toMatchObject({
      code: -32000,
      data: { code: 'not_found', status: 404 },
    });
    expect(
      (await d.post('/rpc', [1, call(null, 'status.get')])).map((answer) => [answer.id, 'result' in answer]),
    ).toEqual([
      [null, false],
      [null, true],
    ]);
  });
});
