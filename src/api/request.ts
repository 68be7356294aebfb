import type { IncomingMessage, ServerResponse } from 'node:http';
import { z } from 'zod';
import { type Bytes, decompressed, limited } from '../ingest/compression.js';
import { memoize } from '../util/collections.js';
import { DreamdError } from '../util/errors.js';
import { asObject, isObject, type JsonObject, parseJson } from '../util/json.js';
import { LIMITS, tooLarge } from '../util/limits.js';
import { waitForRoom } from './large-bodies.js';
import type { Operation } from './operation.js';

/** The body as it arrives. Giving up on it leaves the connection open, so that the error can be sent. */
export function bodyOf(request: IncomingMessage, what: string, limit: number): Bytes {
  if (Number(request.headers['content-length']) > limit) throw tooLarge(what, limit);
  return request.iterator({ destroyOnReturn: false });
}

/** The text of a plain, gzip or zstd body, whatever its Content-Type: curl's default is a form. */
export async function readBody(request: IncomingMessage, limit: number, response?: ServerResponse): Promise<string> {
  const chunks: Uint8Array[] = [];
  const body = limited(bodyOf(request, 'The body', limit), 'The body', limit);
  for await (const chunk of decompressed(body, 'The body', limit)) chunks.push(chunk);
  const bytes = Buffer.concat(chunks.splice(0));
  if (response) await waitForRoom(bytes.length, response);
  return bytes.toString().trim();
}

/** An empty body is undefined. */
export async function readJson(
  request: IncomingMessage,
  limit: number = LIMITS.bodyBytes,
  response?: ServerResponse,
): Promise<unknown> {
  const text = await readBody(request, limit, response);
  return text ? parseJson(text) : undefined;
}

export async function readParameters(
  request: IncomingMessage,
  limit?: number,
  response?: ServerResponse,
): Promise<JsonObject> {
  const body = await readJson(request, limit, response);
  if (body === undefined || isObject(body)) return body ?? {};
  throw new DreamdError('invalid_request', 'The body must be a JSON object.', 'Send the parameters by name.');
}

const inputSchemaOf = memoize((operation: Operation) => z.toJSONSchema(operation.input, { io: 'input' }));

const FLAGS: Record<string, boolean> = { true: true, 1: true, false: false, 0: false };

/** Gives the strings of a query the types that the operation expects. What does not convert is left for validation to name. */
export function typedQuery(operation: Operation, query: unknown): JsonObject {
  const { properties } = inputSchemaOf(operation);
  const entries = Object.entries(asObject(query)).map(([name, value]): [string, unknown] => {
    const { type } = asObject(properties?.[name]);
    if (typeof value !== 'string') return [name, value];
    if (type === 'integer' && /^-?\d+(\.\d+)?$/.test(value)) return [name, Number(value)];
    if (type === 'boolean' && Object.hasOwn(FLAGS, value)) return [name, FLAGS[value]];
    return [name, type === 'array' ? [value] : value];
  });
  return Object.fromEntries(entries);
}
