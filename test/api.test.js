import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { openApiYaml } from '../src/api/openapi.js';
import { daemon, ROOT } from './support/daemon.js';

test('openapi.yaml is up to date: run "npm run generate"', () => {
  expect(readFileSync(join(ROOT, 'openapi.yaml'), 'utf8')).toBe(openApiYaml());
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
