import { readFile } from 'node:fs/promises';
import Fastify, { type FastifyInstance, type FastifyReply, type FastifyRequest } from 'fastify';
import type { Logger } from 'pino';
import { identityProof } from '../config/home.js';
import { redact } from '../text/redact.js';
import { DreamdError, explain, messageOf, STATUS_OF, systemCode } from '../util/errors.js';
import { asObject, asText } from '../util/json.js';
import { LIMITS } from '../util/limits.js';
import { PACKAGE_ROOT, VERSION } from '../util/version.js';
import { checkSource, checkToken } from './auth.js';
import { addMcpRoute } from './mcp-route.js';
import { addMetricsRoute } from './metrics.js';
import { invoke, type Operation } from './operation.js';
import { OPERATIONS } from './operations/index.js';
import { bodyOf, readParameters, typedQuery } from './request.js';
import type { Reporter } from './rpc.js';
import { addRpcRoute } from './rpc-route.js';
import type { Services } from './services.js';
import { addWebRoutes, SAFETY_HEADERS, WEB_ROUTES } from './web-routes.js';

/** A long `q` or `goal` in a GET is ordinary input. */
const MAX_HEADER_BYTES = LIMITS.bodyBytes;
const MAX_PATH_PARAMETER = 8192;
/** These are static files, or check a secret of their own. */
const WITHOUT_TOKEN = new Set(['/health', '/openapi.yaml', ...WEB_ROUTES]);

/** Operations check their own input and output, so Fastify need not load its schema compilers. */
const noCompiler = (): never => {
  throw new Error('A route has a JSON schema. Give its operation a zod schema instead.');
};

function sendError(reply: FastifyReply, { code, message, hint }: DreamdError): FastifyReply {
  if (code === 'unauthorized') reply.header('www-authenticate', 'Bearer');
  // The rest of a refused body is read and dropped, so that a client that is still sending gets to see the answer.
  reply.request.raw.resume();
  return reply.code(STATUS_OF[code]).send({ error: { code, message, hint } });
}

async function serve(
  operation: Operation,
  parts: Services,
  request: FastifyRequest,
  reply: FastifyReply,
): Promise<FastifyReply> {
  const upload = operation.takesFile ? bodyOf(request.raw, 'The transcript', LIMITS.transcriptBytes) : undefined;
  const body =
    upload || request.method === 'GET' ? {} : await readParameters(request.raw, operation.bodyLimit, reply.raw);
  const input = { ...body, ...typedQuery(operation, request.query), ...asObject(request.params) };
  const output = await invoke(operation, parts, input, upload);
  if (input.format === 'text') return reply.type('text/plain; charset=utf-8').send(asObject(output).text);
  return reply.code(operation.status ?? 200).send(output);
}

export function createServer(parts: Services, token: string, log: Logger): FastifyInstance {
  const report: Reporter = (thrown) => {
    if (systemCode(thrown)?.startsWith('FST_ERR') || systemCode(thrown) === 'ECONNRESET') {
      return new DreamdError('invalid_request', messageOf(thrown), 'GET /openapi.yaml describes the routes.');
    }
    const error = explain(thrown);
    if (error !== thrown)
      log.error({ stack: redact(thrown instanceof Error ? (thrown.stack ?? '') : '') }, 'a request failed');
    return error;
  };
  const app = Fastify({
    http: { maxHeaderSize: MAX_HEADER_BYTES },
    routerOptions: { maxParamLength: MAX_PATH_PARAMETER },
    forceCloseConnections: 'idle',
    schemaController: { compilersFactory: { buildValidator: noCompiler, buildSerializer: noCompiler } },
    frameworkErrors: (error, _request, reply) => void sendError(reply, report(error)),
  });

  // Routes read their own bodies, by content and never by Content-Type.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', (_request, _payload, done) => done(null));
  app.addHook('onRequest', async (request, reply) => {
    reply.headers(SAFETY_HEADERS);
    delete request.headers['content-type'];
    checkSource(request.raw, parts.settings.host);
    if (!WITHOUT_TOKEN.has(request.routeOptions.url ?? '')) checkToken(request.raw, token);
  });
  // By route and never by URL, which may hold a user's text.
  app.addHook('onResponse', async ({ method, routeOptions }, reply) => {
    log.debug(
      { method, route: routeOptions.url, status: reply.statusCode, ms: Math.round(reply.elapsedTime) },
      'request',
    );
  });
  app.setErrorHandler((error, _request, reply) => sendError(reply, report(error)));
  app.setNotFoundHandler(({ method, url }, reply) =>
    sendError(
      reply,
      new DreamdError(
        'not_found',
        `There is no route ${method} ${url.split('?')[0]}.`,
        'GET /openapi.yaml lists them.',
      ),
    ),
  );

  app.get('/health', ({ query, socket }) => {
    const challenge = asText(asObject(query).challenge);
    const identity = challenge && {
      pid: process.pid,
      proof: identityProof(token, challenge, process.pid, socket.localPort ?? 0),
    };
    return { ok: true, version: VERSION, ...identity };
  });

  app.get('/openapi.yaml', async (_request, reply) =>
    reply.type('application/yaml').send(await readFile(new URL('openapi.yaml', PACKAGE_ROOT))),
  );

  addMcpRoute(app, parts);
  addMetricsRoute(app, parts);
  addRpcRoute(app, parts, report);
  addWebRoutes(app, parts, report);

  for (const operation of OPERATIONS) {
    const url = operation.path.replace(/\{(\w+)\}/g, ':$1');
    app.route({
      method: operation.methods,
      url,
      exposeHeadRoute: false,
      handler: (request, reply) => serve(operation, parts, request, reply),
    });
  }
  return app;
}
