import type { IncomingMessage, ServerResponse } from 'node:http';
import type { FastifyInstance } from 'fastify';
import { byteLength } from '../text/strings.js';
import { groupBy } from '../util/collections.js';
import { DreamdError } from '../util/errors.js';
import { asObject, asText, parseJson } from '../util/json.js';
import { LIMITS, tooLarge } from '../util/limits.js';
import { OPERATIONS } from './operations/index.js';
import { readBody } from './request.js';
import { answerRpc, parseFailure, type Reporter } from './rpc.js';
import type { Services } from './services.js';

/** The methods whose calls may be larger than other bodies. */
const OWN_LIMITS = new Map(OPERATIONS.flatMap(({ name, bodyLimit }) => (bodyLimit ? [[name, bodyLimit]] : [])));
const LARGEST = Math.max(LIMITS.bodyBytes, ...OWN_LIMITS.values());

/** A method may stand last in its call, so which limit holds is known only once all of the body is here. */
async function readCalls(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
  const text = await readBody(request, LARGEST, response).catch((error: unknown) => {
    if (!(error instanceof DreamdError) || error.code !== 'too_large') throw error;
    const usual = tooLarge('For most methods, it', LIMITS.bodyBytes);
    throw new DreamdError(error.code, `${error.message} ${usual.message}`, error.hint);
  });
  if (byteLength(text) <= LIMITS.bodyBytes) return text ? parseJson(text) : undefined;
  if (![...OWN_LIMITS.keys()].some((name) => text.includes(`"${name}"`))) throw tooLarge('The body', LIMITS.bodyBytes);
  const body = parseJson(text);
  for (const [limit, calls] of groupBy([body].flat(), (call) => OWN_LIMITS.get(asText(asObject(call).method) ?? ''))) {
    if (limit !== LARGEST && byteLength(JSON.stringify(calls)) > (limit ?? LIMITS.bodyBytes))
      throw tooLarge('The body', limit ?? LIMITS.bodyBytes);
  }
  return body;
}

export function addRpcRoute(app: FastifyInstance, parts: Services, report: Reporter): void {
  app.post('/rpc', async (request, reply) => {
    let body: unknown;
    try {
      body = await readCalls(request.raw, reply.raw);
    } catch (error) {
      if (error instanceof DreamdError && error.code === 'invalid_json') return parseFailure(error);
      throw error;
    }
    if (body === undefined)
      return reply
        .code(400)
        .send(parseFailure(new DreamdError('empty_body', 'The body is empty.', 'Send a JSON-RPC 2.0 call.')));
    return (await answerRpc(parts, body, report)) ?? reply.code(204).send();
  });
}
