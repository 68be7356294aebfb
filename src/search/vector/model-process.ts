import { type ChildProcess, fork } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import type { Env } from '../../config/home.js';
import { MINUTE } from '../../util/time.js';
import { PACKAGE_ROOT } from '../../util/version.js';
import type { Input, Methods, Output, Reply } from './protocol.js';

const PROGRAM = fileURLToPath(new URL('dist/search/vector/worker/main.js', PACKAGE_ROOT));
/** How long a process may send nothing while a call is pending. Loading gets longer, since an install reports no progress. */
const SILENCE_MS = { loading: 15 * MINUTE, working: 2 * MINUTE };
const EXIT_GRACE_MS = 1000;

interface Pending {
  resolve(output: unknown): void;
  reject(error: Error): void;
}

/**
 * One run of a model's process. It is a process and not a thread, so that all its memory comes back when it ends, and
 * a crash in native code does not take the daemon along. After any failure it ends.
 */
export class ModelProcess {
  progress = 'loading';
  private readonly child: ChildProcess;
  private readonly closed: Promise<unknown>;
  private readonly pending = new Map<number, Pending>();
  private nextId = 0;
  private silenceMs = SILENCE_MS.loading;
  private watchdog: NodeJS.Timeout | undefined;
  private ending: Error | undefined;

  constructor(
    env: Env,
    private readonly onFailure: (error: Error) => void,
  ) {
    this.child = fork(PROGRAM, {
      env: { ...env, ORT_DISABLE_TELEMETRY: '1' },
      execArgv: [],
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    this.closed = new Promise((resolve) => this.child.once('exit', resolve).once('error', resolve));
    this.child
      .on('message', (reply: Reply) => this.receive(reply))
      .on('error', (error) => this.fail(error))
      .on('exit', (code, signal) => this.fail(new Error(`its process ended with ${signal ?? `status ${code}`}`)));
  }

  get isBusy(): boolean {
    return this.pending.size > 0;
  }

  call<Name extends keyof Methods>(method: Name, input: Input<Name>): Promise<Output<Name>> {
    if (this.ending) return Promise.reject(this.ending);
    const id = this.nextId++;
    const isFirst = !this.isBusy;
    const answer = new Promise((resolve, reject) => this.pending.set(id, { resolve, reject }));
    this.silenceMs = method === 'load' ? SILENCE_MS.loading : SILENCE_MS.working;
    if (isFirst) this.restartWatchdog();
    this.child.send({ id, method, input });
    return answer as Promise<Output<Name>>;
  }

  async end(reason = new Error('it has been unloaded')): Promise<void> {
    this.ending ??= reason;
    clearTimeout(this.watchdog);
    for (const { reject } of this.pending.values()) reject(this.ending);
    this.pending.clear();
    this.child.kill();
    const force = setTimeout(() => this.child.kill('SIGKILL'), EXIT_GRACE_MS);
    await this.closed;
    clearTimeout(force);
  }

  private receive(reply: Reply): void {
    if ('progress' in reply) this.progress = reply.progress;
    else if ('error' in reply) this.fail(new Error(reply.error));
    else {
      this.pending.get(reply.id)?.resolve(reply.output);
      this.pending.delete(reply.id);
    }
    this.restartWatchdog();
  }

  private restartWatchdog(): void {
    clearTimeout(this.watchdog);
    if (this.isBusy) this.watchdog = setTimeout(() => this.fail(new Error('it stopped answering')), this.silenceMs);
  }

  fail(error: Error): void {
    if (this.ending) return;
    this.onFailure(error);
    void this.end(error);
  }
}
