import { redact } from '../../text/redact.js';
import { clip } from '../../text/strings.js';
import { systemCode } from '../../util/errors.js';
import { asObject, asText } from '../../util/json.js';
import { ModelFailure, saysTooLong } from '../failure.js';
import { NO_USAGE } from '../spend.js';

// What the two HTTP providers share. Their SDKs have the same options and the same kind of error.

/** Given no key, an SDK would look for this machine's other credentials and send those. */
export const KEY_FOR_LOCAL_SERVERS = 'none';

export const CLIENT_OPTIONS = {
  maxRetries: 0,
  // The caller's signal ends a call, at model.timeout.
  timeout: 2 ** 31 - 1,
  logLevel: 'off',
  // llama.cpp closes a connection after a stream without saying so, and the next call on it would fail.
  defaultHeaders: { connection: 'close' },
  // A redirect would take the key along to another host.
  fetchOptions: { redirect: 'manual' },
} as const;

/** The base of an OpenAI-style API. A bare host gets the usual `/v1`. */
export const withVersionPath = (baseUrl: string): string =>
  new URL(baseUrl).pathname === '/' ? new URL('/v1', baseUrl).href : baseUrl;

const NEVER_CONNECTED = /^(?:ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ENETUNREACH|EHOSTUNREACH)$/;

const rootCode = (error: unknown): string | undefined =>
  systemCode(error) ?? (error instanceof Error && error.cause ? rootCode(error.cause) : undefined);

function retryAfter(headers: unknown): number | undefined {
  const value = (headers instanceof Headers && headers.get('retry-after')) || '';
  const ms = /^[\d.]+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
  return ms > 0 ? ms : undefined;
}

/** The server's own message. Anthropic's SDK keeps the whole body in `error`, and OpenAI's keeps its inner part. */
function messageIn(error: unknown): string {
  const body = asObject(error).error;
  const inner = asObject(body).error ?? body;
  return asText(asObject(inner).message) ?? asText(inner) ?? '';
}

function meaningOf(status: number, serverMessage: string): [ModelFailure['kind'], string] {
  if (status === 401 || status === 403) return ['setup', 'the API key is not accepted'];
  if (status === 404 || status < 400) return ['setup', 'no such model or address'];
  if (status === 429)
    return /current quota/i.test(serverMessage) ? ['quota', 'no credit left'] : ['busy', 'a rate limit'];
  if (status === 413 || saysTooLong(serverMessage)) return ['tooLong', 'the prompt is too long'];
  if (status === 529) return ['busy', 'overloaded'];
  if (status >= 500 || status === 408 || status === 409) return ['busy', 'a fault of its own'];
  if (status === 402 || /credit|billing|usage limit/i.test(serverMessage)) return ['quota', 'no credit left'];
  return ['rejected', 'the request is not accepted'];
}

export function httpFailure(error: unknown, key: string): ModelFailure {
  const code = rootCode(error) ?? '';
  if (NEVER_CONNECTED.test(code))
    return new ModelFailure('busy', `Cannot reach the model's server (${code}).`, { usage: NO_USAGE });
  const { status, headers } = asObject(error);
  const message = redact(messageIn(error));
  const serverMessage = key === KEY_FOR_LOCAL_SERVERS ? message : message.replaceAll(key, '');
  const detail = serverMessage ? `: ${clip(serverMessage, 160).replace(/\.$/, '')}.` : '.';
  if (typeof status !== 'number') {
    if (saysTooLong(serverMessage)) return new ModelFailure('tooLong', `The prompt is too long for the model${detail}`);
    return new ModelFailure('busy', `The model's stream was cut off before its end${code && ` (${code})`}${detail}`);
  }
  const [kind, meaning] = meaningOf(status, serverMessage);
  // A gateway that gave up waiting may have left the model running. Any other error comes before the model has run.
  const usage = status === 502 || status === 504 || status === 524 ? undefined : NO_USAGE;
  const waitMs = kind === 'busy' ? retryAfter(headers) : undefined;
  return new ModelFailure(kind, `The model's server answered ${status}, ${meaning}${detail}`, { waitMs, usage });
}

/**
 * Parameters that only some models and servers accept. Each is sent until a server refuses it by name; the request
 * is then made again without it, and so are later ones for that model.
 */
export class OptionalParameters<Name extends string> {
  private readonly refused = new Set<string>();

  /** For each parameter, the words by which a refusal names it. */
  constructor(private readonly refusals: Record<Name, RegExp>) {}

  async send<Reply>(model: string, request: (accepts: (name: Name) => boolean) => Promise<Reply>): Promise<Reply> {
    for (;;) {
      const sent = (Object.keys(this.refusals) as Name[]).filter((name) => !this.refused.has(`${name} ${model}`));
      try {
        return await request((name) => sent.includes(name));
      } catch (error) {
        const { status } = asObject(error);
        const serverMessage = messageIn(error);
        const isRefusal = (status === 400 || status === 422) && !saysTooLong(serverMessage);
        const name = isRefusal ? sent.find((name) => this.refusals[name].test(serverMessage)) : undefined;
        if (!name) throw error;
        this.refused.add(`${name} ${model}`);
      }
    }
  }
}
