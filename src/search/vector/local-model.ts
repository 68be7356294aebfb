import type { Logger } from 'pino';
import type { Env } from '../../config/home.js';
import { clip } from '../../text/strings.js';
import { messageOf } from '../../util/errors.js';
import { HOUR } from '../../util/time.js';
import { ModelProcess } from './model-process.js';
import type { Input, Methods, ModelSpec, Output } from './protocol.js';

export interface LocalModelOptions {
  spec: ModelSpec;
  env: Env;
  log: Logger;
  idleMs: number;
  /** Runs after each load, before any call. */
  onLoad?(fingerprint: string): void;
}

const RETRY_MS = { first: 5000, most: HOUR };

/** A model that is loaded when it is called and unloaded when idle. After a failure it backs off, for longer each time. */
export class LocalModel {
  /** Why it last failed, until it has worked again. */
  failure: string | undefined;
  private run: { process: ModelProcess; loaded: Promise<void>; isLoaded: boolean } | undefined;
  private idleTimer: NodeJS.Timeout | undefined;
  private failures = 0;
  private retryAt = 0;
  private isStopped = false;

  constructor(private readonly options: LocalModelOptions) {}

  get isLoaded(): boolean {
    return this.run?.isLoaded ?? false;
  }

  get isBackingOff(): boolean {
    return performance.now() < this.retryAt;
  }

  /** What it is doing in order to load, while it does. */
  get progress(): string | undefined {
    return this.run && !this.run.isLoaded ? this.run.process.progress : undefined;
  }

  async load(): Promise<ModelProcess> {
    if (this.isStopped || this.isBackingOff) throw new Error(this.failure ?? 'it has been turned off');
    this.run ??= this.start();
    const { process, loaded } = this.run;
    await loaded;
    this.unloadWhenIdle();
    return process;
  }

  async call<Name extends keyof Methods>(method: Name, input: Input<Name>): Promise<Output<Name>> {
    const output = await (await this.load()).call(method, input);
    this.failures = 0;
    this.unloadWhenIdle();
    return output;
  }

  stop(): Promise<void> {
    this.isStopped = true;
    return this.unload();
  }

  private start(): NonNullable<LocalModel['run']> {
    const { spec, env, onLoad } = this.options;
    const process = new ModelProcess(env, (error) => this.recordFailure(error));
    const loaded = process.call('load', spec).then((fingerprint) => {
      try {
        onLoad?.(fingerprint);
      } catch (error) {
        process.fail(new Error(messageOf(error)));
        throw error;
      }
      run.isLoaded = true;
      this.failure = undefined;
    });
    const run = { process, loaded, isLoaded: false };
    return run;
  }

  private recordFailure({ message }: Error): void {
    const { spec, log } = this.options;
    this.run = undefined;
    this.failure = clip(message, 400).replace(/\.$/, '');
    this.retryAt = performance.now() + Math.min(RETRY_MS.most, RETRY_MS.first * 2 ** this.failures++);
    log.warn({ model: spec.model, cause: this.failure }, `the ${spec.role} failed`);
  }

  private unloadWhenIdle(): void {
    clearTimeout(this.idleTimer);
    if (this.isStopped) return;
    // A call that is still under way sets the timer again when it ends.
    this.idleTimer = setTimeout(() => this.run?.process.isBusy || this.unload(), this.options.idleMs);
  }

  private async unload(): Promise<void> {
    clearTimeout(this.idleTimer);
    const { run } = this;
    this.run = undefined;
    await run?.process.end();
  }
}
