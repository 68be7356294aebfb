import type { IncomingMessage, ServerResponse } from 'node:http';
import type { FastifyInstance } from 'fastify';
import { byteLength } from '../text/strings.js';
import { groupBy } from '../util/collections.js';
import { DreamdError } from '../util/errors.js';
import { asObject, asText, parseJson } from '../util/json.js';
import { LIMITS, tooLarge } from '../util/limits.js';
import type { Api } from './invoke.js';
import { readBody } from './request.js';
import { answerRpc, parseFailure, type Reporter } from './rpc.js';

/** A method may stand last in its call, so which limit holds is known only once all of the body is here. */
async function readCalls(
  request: IncomingMessage,
  response: ServerResponse,
  ownLimits: Map<string, number>,
): Promise<unknown> {
  const largest = Math.max(LIMITS.bodyBytes, ...ownLimits.values());
  const text = await readBody(request, largest, response).catch((error: unknown) => {
    if (!(error instanceof DreamdError) || error.code !== 'too_large') throw error;
    const usual = tooLarge('For most methods, it', LIMITS.bodyBytes);
    throw new DreamdError(error.code, `${error.message} ${usual.message}`, error.hint);
  });
  if (byteLength(text) <= LIMITS.bodyBytes) return text ? parseJson(text) : undefined;
  if (![...ownLimits.keys()].some((name) => text.includes(`"${name}"`))) throw tooLarge('The body', LIMITS.bodyBytes);
  const body = parseJson(text);
  for (const [limit, calls] of groupBy([body].flat(), (call) => ownLimits.get(asText(asObject(call).method) ?? ''))) {
    if (limit !== largest && byteLength(JSON.stringify(calls)) > (limit ?? LIMITS.bodyBytes))
      throw tooLarge('The body', limit ?? LIMITS.bodyBytes);
  }
  return body;
}

export function addRpcRoute(app: FastifyInstance, api: Api, report: Reporter): void {
  // The methods whose calls may be larger than other bodies.
  const ownLimits = new Map(api.routes.flatMap(({ name, bodyLimit }) => (bodyLimit ? [[name, bodyLimit]] : [])));
  app.post('/rpc', async (request, reply) => {
    let body: unknown;
    try {
      body = await readCalls(request.raw, reply.raw, ownLimits);
    } catch (error) {
      if (error instanceof DreamdError && error.code === 'invalid_json') return parseFailure(error);
      throw error;
    }
    if (body === undefined)
      return reply
        .code(400)
        .send(parseFailure(new DreamdError('empty_body', 'The body is empty.', 'Send a JSON-RPC 2.0 call.')));
    return (await answerRpc(api, body, report)) ?? reply.code(204).send();
  });
}
