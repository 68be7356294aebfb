import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { Agent, request } from 'node:http';
import { dirname } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { BIN_PATH } from '../../src/agents/launch.js';
import type { InputOf, OperationName, OutputOf } from '../../src/api/operations/index.js';
import { type Home, readToken } from '../../src/config/home.js';
import { readText } from '../../src/util/files.js';
import { PACKAGE_ROOT } from '../../src/util/version.js';

const POLL_MS = 4;

/** Whether a request goes over a connection that is kept open, or over a new one as a hook's does. */
export type Connection = 'kept' | 'new';

/** Like the daemon, it says where it listens in a file. */
const BARE_FASTIFY = `
  import { renameSync, writeFileSync } from 'node:fs';
  import Fastify from 'fastify';
  const url = await Fastify().get('/health', () => ({ ok: true })).listen({ host: '127.0.0.1', port: 0 });
  writeFileSync(process.argv[1] + '.new', JSON.stringify({ url, pid: process.pid }));
  renameSync(process.argv[1] + '.new', process.argv[1]);`;

/** A server in a process of its own, so that its time and memory are not the benchmark's. */
export class Server {
  /** From the start of the process to its first answer. */
  readyMs = 0;
  private url = '';
  private token = '';
  private readonly connections = new Agent({ keepAlive: true });
  private readonly exited: Promise<unknown>;

  private constructor(
    private readonly child: ChildProcess,
    readonly home: Home,
  ) {
    this.exited = once(child, 'exit');
  }

  static daemon = (home: Home, nodeArguments: string[]): Promise<Server> =>
    Server.start(home, [...nodeArguments, BIN_PATH, 'serve']);

  static bareFastify = (home: Home): Promise<Server> =>
    Server.start(home, ['--input-type=module', '--eval', BARE_FASTIFY, home.daemonInfo]);

  private static async start(home: Home, args: string[]): Promise<Server> {
    const started = performance.now();
    const env = {
      PATH: process.env.PATH,
      HOME: dirname(home.root),
      DREAMD_HOME: home.root,
      DREAMD_PORT: '0',
      // A schedule costs time and memory, so there is one, though it is due only on leap days.
      DREAMD_DREAM_SCHEDULE: '0 3 29 2 *',
      DREAMD_LOG_LEVEL: 'error',
    };
    const child = spawn(process.execPath, args, { env, cwd: PACKAGE_ROOT, stdio: ['ignore', 'ignore', 'inherit'] });
    const server = new Server(child, home);
    while (!server.url) {
      if (child.exitCode !== null || child.signalCode !== null) throw new Error('The server did not start.');
      const { pid, url } = JSON.parse(readText(home.daemonInfo) ?? '{}');
      if (pid === child.pid) server.url = url;
      else await sleep(POLL_MS);
    }
    await server.send('/health');
    server.readyMs = performance.now() - started;
    server.token = readToken(home) ?? '';
    return server;
  }

  /** A GET, or with a body a POST. */
  async send(path: string, body?: string | Buffer, connection: Connection = 'kept'): Promise<string> {
    const agent = connection === 'kept' && this.connections;
    const headers = { authorization: `Bearer ${this.token}` };
    const sent = request(this.url + path, { method: body ? 'POST' : 'GET', headers, agent });
    const [response] = await once(sent.end(body), 'response');
    const answer = await text(response);
    if (response.statusCode >= 300) throw new Error(`${path}: ${answer}`);
    return answer;
  }

  async call<Name extends OperationName>(method: Name, params: InputOf<Name>): Promise<OutputOf<Name>> {
    const answer = JSON.parse(await this.send('/rpc', JSON.stringify({ jsonrpc: '2.0', id: 1, method, params })));
    if (answer.error) throw new Error(`${method}: ${answer.error.message}`);
    return answer.result;
  }

  /** Resident bytes: now, or the most so far. */
  memory(field: 'VmRSS' | 'VmHWM'): number {
    const status = readFileSync(`/proc/${this.child.pid}/status`, 'utf8');
    return Number(new RegExp(`${field}:\\s*(\\d+)`).exec(status)?.[1]) * 1024;
  }

  /** The processor time of all its threads so far. */
  cpuMs(): number {
    const threads = `/proc/${this.child.pid}/task`;
    const nanoseconds = readdirSync(threads).map((id) =>
      Number.parseInt(readText(`${threads}/${id}/schedstat`) ?? '0', 10),
    );
    return nanoseconds.reduce((total, value) => total + value) / 1e6;
  }

  async stop(): Promise<void> {
    this.connections.destroy();
    this.child.kill();
    await this.exited;
  }
}
