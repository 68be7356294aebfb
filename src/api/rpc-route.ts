import type { FastifyInstance } from 'fastify';
import { DreamdError } from '../base/errors.js';
import type { Parts } from './operation.js';
import { readJson } from './request.js';
import { answerRpc, parseFailure, type Reporter } from './rpc.js';

export function addRpcRoute(app: FastifyInstance, parts: Parts, report: Reporter): void {
  app.post('/rpc', async (request, reply) => {
    let body: unknown;
    try {
      body = await readJson(request.raw);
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
