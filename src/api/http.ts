import { readFile } from 'node:fs/promises';
import Fastify, { type FastifyInstance, type FastifyReply, type FastifyRequest } from 'fastify';
import type { Logger } from 'pino';
import { identityProof } from '../config/home.js';
import type { Metric } from '../services/metrics.js';
import { redact } from '../text/redact.js';
import { DreamdError, explain, messageOf, STATUS_OF, systemCode } from '../util/errors.js';
import { asObject, asText } from '../util/json.js';
import { LIMITS } from '../util/limits.js';
import { PACKAGE_ROOT, VERSION } from '../util/version.js';
import { checkSource, checkToken } from './auth.js';
import type { Api } from './invoke.js';
import { addMcpRoute } from './mcp-route.js';
import { addMetricsRoute } from './metrics.js';
import type { Route } from './operation.js';
import { bodyOf, readParameters } from './request.js';
import type { Reporter } from './rpc.js';
import { addRpcRoute } from './rpc-route.js';
import { addWebRoutes, SAFETY_HEADERS, WEB_ROUTES } from './web-routes.js';
import type { SignIns } from './web-sign-in.js';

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
  // A client that is still sending would not see the answer.
  reply.request.raw.resume();
  return reply.code(STATUS_OF[code]).send({ error: { code, message, hint } });
}

async function serve(api: Api, route: Route, request: FastifyRequest, reply: FastifyReply): Promise<FastifyReply> {
  const upload = route.takesFile ? bodyOf(request.raw, 'The transcript', LIMITS.transcriptBytes) : undefined;
  const params =
    upload || request.method === 'GET' ? {} : await readParameters(request.raw, route.bodyLimit, reply.raw);
  const query = { ...asObject(request.query) };
  const output = await api.call(
    { name: route.name, params, query, pathParams: { ...asObject(request.params) } },
    upload,
  );
  if ((query.format ?? params.format) === 'text')
    return reply.type('text/plain; charset=utf-8').send(asObject(output).text);
  return reply.code(route.status ?? 200).send(output);
}

export interface ServerDependencies {
  api: Api;
  signIns: SignIns;
  readMetrics(): Promise<Metric[]>;
  /** The `host` setting. */
  host: string;
  token: string;
  log: Logger;
}

export function createServer({ api, signIns, readMetrics, host, token, log }: ServerDependencies): FastifyInstance {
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
    checkSource(request.raw, host);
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

  addMcpRoute(app, api);
  addMetricsRoute(app, readMetrics);
  addRpcRoute(app, api, report);
  addWebRoutes(app, api, signIns, report);

  for (const route of api.routes) {
    app.route({
      method: route.methods,
      url: route.path.replace(/\{(\w+)\}/g, ':$1'),
      exposeHeadRoute: false,
      handler: (request, reply) => serve(api, route, request, reply),
    });
  }
  return app;
}
