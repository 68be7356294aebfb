import { randomBytes } from 'node:crypto';
import { Agent, request as httpRequest } from 'node:http';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { InputOf, OperationName, OutputOf } from '../api/operations/index.js';
import { type Home, homeOf, identityProof, readToken } from '../config/home.js';
import { DreamdError, type ErrorCode, messageOf } from '../util/errors.js';
import { readText } from '../util/files.js';
import { asObject, type JsonObject } from '../util/json.js';
import { isDaemonRunning } from './running.js';

const HEALTH_TIMEOUT_MS = 10_000;
/** A daemon that is stopping closes its port shortly before it releases the home's lock. */
const UNREACHABLE_MS = 2000;
const POLL_MS = 50;

interface Call {
  method: 'GET' | 'POST';
  token?: string;
  body?: string | Readable;
  timeout?: number;
}

function send(url: string, { method, token, body, timeout }: Call): Promise<JsonObject> {
  return new Promise<string>((resolve, reject) => {
    const headers = token ? { authorization: `Bearer ${token}` } : {};
    const request = httpRequest(
      url,
      // The default agent may use a proxy, which would see the token.
      { method, headers, agent: new Agent(), ...(timeout && { signal: AbortSignal.timeout(timeout) }) },
      (response) => {
        text(response)
          .then(resolve, reject)
          .finally(() => request.destroy());
      },
    );
    request.on('error', (error) =>
      reject(new DreamdError('unavailable', `Lost the daemon: ${messageOf(error)}.`, 'Run "dreamd status".')),
    );
    if (typeof body !== 'object') {
      request.end(body);
      return;
    }
    body.on('error', (error) => {
      reject(error);
      request.destroy();
    });
    body.pipe(request);
  }).then((answer) => asObject(JSON.parse(answer)));
}

/** An HTTP error carries its code and hint itself. A JSON-RPC error has them in `data`. */
function errorFrom(error: JsonObject): DreamdError {
  const { code = 'internal', hint = '' } = typeof error.code === 'string' ? error : asObject(error.data);
  return new DreamdError(code as ErrorCode, String(error.message), String(hint));
}

type WithMessages<Shape, Message> = Omit<Shape, 'messages'> & { messages: Message[] };
export type FitResult<Message> = WithMessages<OutputOf<'sessions.fit'>, Message>;

export class Client {
  constructor(
    readonly url: string,
    readonly pid: number,
    readonly version: string,
    private readonly token: string,
  ) {}

  async call<Name extends OperationName>(method: Name, params: InputOf<Name>): Promise<OutputOf<Name>> {
    const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method, params });
    const answer = await send(`${this.url}/rpc`, { method: 'POST', token: this.token, body });
    if (answer.error) throw errorFrom(asObject(answer.error));
    return answer.result as OutputOf<Name>;
  }

  /**
   * `sessions.fit`, typed so that the returned messages have the same type as the given ones, such as the SDK's
   * `MessageParam`.
   */
  fit<Message>(params: WithMessages<InputOf<'sessions.fit'>, Message>): Promise<FitResult<Message>> {
    return this.call('sessions.fit', params) as Promise<FitResult<Message>>;
  }

  /** Streams a transcript file, which may be far larger than a JSON-RPC call can be. */
  async upload(file: Readable, params: InputOf<'transcripts.post'>): Promise<OutputOf<'transcripts.post'>> {
    const given = Object.entries(params).filter(([, value]) => value !== undefined);
    const query = new URLSearchParams(given.map(([name, value]): [string, string] => [name, String(value)]));
    const answer = await send(`${this.url}/v1/transcripts?${query}`, { method: 'POST', token: this.token, body: file });
    if (answer.error) throw errorFrom(asObject(answer.error));
    return answer as OutputOf<'transcripts.post'>;
  }
}

/**
 * The daemon of this home, or undefined if none answers. daemon.json may be left from a crash, and its port and
 * pid may be another program's by now, so nothing private is sent until the other side has shown that it knows the
 * token.
 */
export async function findDaemon(home: Home): Promise<Client | undefined> {
  const info = readText(home.daemonInfo);
  const token = readToken(home);
  if (!info || !token) return undefined;
  try {
    const url = String(JSON.parse(info).url);
    const challenge = randomBytes(16).toString('hex');
    const { pid, proof, version } = await send(`${url}/health?challenge=${challenge}`, {
      method: 'GET',
      timeout: HEALTH_TIMEOUT_MS,
    });
    const isOurs =
      typeof pid === 'number' && proof === identityProof(token, challenge, pid, Number(new URL(url).port || 80));
    return isOurs ? new Client(url, pid, String(version), token) : undefined;
  } catch {
    return undefined;
  }
}

/** As `findDaemon`, but undefined means that it is not running. One that runs and does not answer is an error. */
export async function reachDaemon(home: Home): Promise<Client | undefined> {
  for (const deadline = Date.now() + UNREACHABLE_MS; ; await sleep(POLL_MS)) {
    // Checked before connecting, so that a daemon that starts in between is not mistaken for one that does not answer.
    const isLastTry = Date.now() > deadline && (await isDaemonRunning(home));
    const client = await findDaemon(home);
    if (client || !(await isDaemonRunning(home))) return client;
    if (isLastTry) break;
  }
  throw new DreamdError(
    'unavailable',
    `dreamd is running for ${home.root}, but does not answer here.`,
    `In a sandbox with no network, run this outside it, or use dreamd's MCP tools. Otherwise it is busy or stopping: see ${home.log}.`,
  );
}

/** A home on this machine, by default that of DREAMD_HOME, or the address and token of a daemon. */
export type ConnectOptions = { home?: string } | { url: string; token: string };

export async function connect(options: ConnectOptions = {}): Promise<Client> {
  if ('url' in options) {
    const url = options.url.replace(/\/$/, '');
    const { pid, version } = await send(`${url}/health?challenge=pid`, { method: 'GET', timeout: HEALTH_TIMEOUT_MS });
    return new Client(url, Number(pid), String(version), options.token);
  }
  const home = homeOf({ ...process.env, ...(options.home && { DREAMD_HOME: options.home }) });
  const client = await reachDaemon(home);
  if (!client)
    throw new DreamdError(
      'unavailable',
      `The daemon is not running for ${home.root}.`,
      'Start it with "dreamd start".',
    );
  return client;
}
