import Ajv from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { openApiDocument } from '../../src/api/openapi.js';

const pointer = (...keys) => keys.map((key) => encodeURIComponent(String(key).replaceAll('/', '~1'))).join('/');

function load() {
  const document = JSON.parse(JSON.stringify(openApiDocument()));
  const ajv = addFormats(new Ajv({ strict: false, validateSchema: false })).addSchema(document, 'api');
  const routes = Object.entries(document.paths)
    .flatMap(([path, methods]) =>
      Object.entries(methods).map(([method, { operationId, responses }]) => ({
        path,
        method,
        operationId,
        responses,
        pattern: new RegExp(`^${path.replace(/\{\w+\}/g, '[^/]+')}$`),
      })),
    )
    // As in the router, a fixed path wins over one with a parameter.
    .sort((a, b) => a.path.includes('{') - b.path.includes('{'));
  return { ajv, routes };
}

let api;

function check({ path, method, responses }, status, type, body) {
  const where = `${method.toUpperCase()} ${path} answered ${status} with ${type ?? 'no body'}`;
  const key = [status, `${String(status)[0]}XX`].find((candidate) => candidate in responses);
  const content = responses[key]?.content;
  if (key && !content && body === '') return;
  if (!content?.[type]) throw new Error(`${where}, which openapi.yaml does not describe`);
  const validate = api.ajv.getSchema(
    `api#/${pointer('paths', path, method, 'responses', key, 'content', type, 'schema')}`,
  );
  if (!validate(body)) throw new Error(`${where}, against openapi.yaml: ${api.ajv.errorsText(validate.errors)}`);
}

/** Each result is held to the schema of its operation. */
function checkResults(request, answers) {
  const calls = [JSON.parse(request)].flat();
  for (const { id, result } of answers) {
    const asked = calls.filter((call) => call?.id === id);
    const route = asked.length === 1 && api.routes.find(({ operationId }) => operationId === asked[0].method);
    if (route) check(route, Number(Object.keys(route.responses)[0]), 'application/json', result);
  }
}

/** Throws unless the OpenAPI document describes this response. Every response that a test's client gets passes through it. */
export function assertDescribed({ method, url, request }, { status, type, body }) {
  api ??= load();
  const path = url.split('?')[0];
  const route = api.routes.find((each) => each.method === method.toLowerCase() && each.pattern.test(path));
  if (!route && path.startsWith('/v1/') && status < 400) throw new Error(`openapi.yaml has no ${method} ${path}`);
  // The answers of /mcp are its SDK's.
  if (route && path !== '/mcp') check(route, status, type?.split(';')[0], body);
  const results = path === '/rpc' ? [body].flat().filter((answer) => answer.result) : [];
  if (results.length > 0 && typeof request === 'string') checkResults(request.trim(), results);
}
