import { readFile } from 'node:fs/promises';
import type { FastifyInstance } from 'fastify';
import { DreamdError, systemCode } from '../util/errors.js';
import { asText } from '../util/json.js';
import { PACKAGE_ROOT } from '../util/version.js';
import { bearerOf } from './auth.js';
import type { Api } from './invoke.js';
import type { OperationName } from './operations/index.js';
import { readParameters } from './request.js';
import { answerRpc, type Reporter } from './rpc.js';
import type { SignIns } from './web-sign-in.js';

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
];

/** On every answer, since a browser can be pointed at any route. */
export const SAFETY_HEADERS = {
  'content-security-policy': POLICY.join('; '),
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
  'x-dns-prefetch-control': 'off',
  'cache-control': 'no-store',
};

const FILES = {
  '/': ['index.html', 'text/html'],
  '/web/app.js': ['app.js', 'text/javascript'],
  '/web/app.css': ['app.css', 'text/css'],
  '/web/icon.svg': ['icon.svg', 'image/svg+xml'],
};

export const WEB_ROUTES = [...Object.keys(FILES), '/web/sign-in', '/web/sign-out', '/web/rpc'];

/** All that a browser's key allows. It cannot make links, sync, back up or erase a session. */
const PAGE_OPERATIONS = [
  'status.get',
  'projects.list',
  'context.get',
  'search',
  'sessions.get',
  'sessions.extract',
  'memories.list',
  'memories.get',
  'memories.create',
  'memories.update',
  'memories.forget',
  'memories.settle',
  'review.list',
  'pages.list',
  'pages.get',
  'changes.list',
  'changes.get',
  'changes.revert',
  'dreams.create',
  'dreams.list',
  'dreams.get',
  'dreams.cancel',
  'dreams.apply',
  'dreams.discard',
  'web.state',
  'web.activity',
  'web.overview',
  'web.tasks',
  'web.memories',
  'web.outlook',
  'web.sessions',
  'web.transcript',
  'web.keep',
] as const satisfies OperationName[];

export type PageOperation = (typeof PAGE_OPERATIONS)[number];

async function builtFile(name: string): Promise<Buffer> {
  try {
    return await readFile(new URL(`dist/web/${name}`, PACKAGE_ROOT));
  } catch (error) {
    if (systemCode(error) !== 'ENOENT') throw error;
    throw new DreamdError('unavailable', 'The web page has not been built.', 'Run "npm run build".');
  }
}

export function addWebRoutes(app: FastifyInstance, api: Api, signIns: SignIns, report: Reporter): void {
  const browsing: Api = { routes: api.routes, call: (call) => api.call({ ...call, isBrowsing: true }) };

  for (const [url, [name = '', type]] of Object.entries(FILES)) {
    app.get(url, async (_request, reply) => {
      const content = await builtFile(name);
      return reply.type(`${type}; charset=utf-8`).send(content);
    });
  }

  app.post('/web/sign-in', async ({ raw }) => ({ key: signIns.trade(bearerOf(raw) ?? '') }));

  app.post('/web/sign-out', async ({ raw }) => {
    signIns.keys.revoke(bearerOf(raw) ?? '');
    return {};
  });

  app.post('/web/rpc', async ({ raw }) => {
    signIns.check(bearerOf(raw) ?? '');
    const { method, params } = await readParameters(raw);
    if (!PAGE_OPERATIONS.some((name) => name === method)) {
      throw new DreamdError(
        'forbidden',
        `The web page may not call "${asText(method) ?? ''}".`,
        'Use the command line, or the API with the bearer token.',
      );
    }
    return answerRpc(browsing, { jsonrpc: '2.0', id: 1, method, params }, report);
  });
}
