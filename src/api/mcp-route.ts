import { Readable } from 'node:stream';
import type { ReadableStream } from 'node:stream/web';
import type { McpHttpHandler } from '@modelcontextprotocol/server';
import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import { DreamdError } from '../util/errors.js';
import { asObject } from '../util/json.js';
import { validate } from '../util/validate.js';
import type { Api } from './invoke.js';
import { scopeFields } from './operation.js';
import { readJson } from './request.js';
import { parseFailure } from './rpc.js';

const callerScope = z.strictObject(scopeFields);
const HINT = '/mcp takes project, cwd and subagent.';

/** The SDK is loaded at the first request, since most agents come over stdio and an idle daemon should stay small. */
async function createHandler(api: Api): Promise<McpHttpHandler> {
  const [{ createMcpHandler }, { createMcpServer }] = await Promise.all([
    import('@modelcontextprotocol/server'),
    import('./mcp.js'),
  ]);
  return createMcpHandler(({ requestInfo }) => {
    const caller = Object.fromEntries(new URL(requestInfo?.url ?? 'http://localhost').searchParams);
    return createMcpServer(caller, async (tool, input) => {
      return String(asObject(await api.call({ name: `tools.${tool}`, params: input })).text);
    });
  });
}

/** Streamable HTTP, without sessions. The caller names its project in the URL: /mcp?cwd=... */
export function addMcpRoute(app: FastifyInstance, api: Api): void {
  let handler: Promise<McpHttpHandler> | undefined;
  app.addHook('preClose', async () => (await handler)?.close());
  app.route({
    method: ['GET', 'POST', 'DELETE'],
    url: '/mcp',
    exposeHeadRoute: false,
    async handler({ method, url, query, raw }, reply) {
      validate(callerScope, { ...asObject(query) }, HINT);
      let parsedBody: unknown;
      try {
        if (method === 'POST') parsedBody = await readJson(raw);
      } catch (error) {
        if (!(error instanceof DreamdError) || error.code !== 'invalid_json') throw error;
        return reply.code(400).send(parseFailure(error));
      }
      const forwarded = Object.entries(raw.headers).filter(([name]) => name === 'accept' || name.startsWith('mcp-'));
      const headers = new Headers([
        ...forwarded.map(([name, value]): [string, string] => [name, String(value)]),
        ['content-type', 'application/json'],
      ]);
      handler ??= createHandler(api);
      const response = await (await handler).fetch(new Request(`http://localhost${url}`, { method, headers }), {
        parsedBody,
      });
      return reply
        .code(response.status)
        .headers(Object.fromEntries(response.headers))
        .send(response.body ? Readable.fromWeb(response.body as ReadableStream) : undefined);
    },
  });
}
