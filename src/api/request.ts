import type { IncomingMessage, ServerResponse } from 'node:http';
import { type Bytes, decompressed, limited } from '../ingest/compression.js';
import { DreamdError } from '../util/errors.js';
import { isObject, type JsonObject, parseJson } from '../util/json.js';
import { LIMITS, tooLarge } from '../util/limits.js';
import { waitForRoom } from './large-bodies.js';

/** The body as it arrives. Giving up on it leaves the connection open, so that the error can be sent. */
export function bodyOf(request: IncomingMessage, what: string, limit: number): Bytes {
  if (Number(request.headers['content-length']) > limit) throw tooLarge(what, limit);
  return chunksOf(request);
}

async function* chunksOf(request: IncomingMessage): Bytes {
  try {
    yield* request.iterator({ destroyOnReturn: false });
  } finally {
    // The rest of a refused body is read and dropped, so that a client that is still sending gets to see the answer.
    request.resume();
  }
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
