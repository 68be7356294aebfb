import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { basename, join, relative, sep } from 'node:path';
import { type FSWatcher, watch } from 'chokidar';
import type { Logger } from 'pino';
import { messageOf } from '../base/errors.js';
import { asObject, asText } from '../base/json.js';
import { MINUTE } from '../base/time.js';
import { ABSENCE_MS, type HandEdits } from './hand-edits.js';
import { placeOf } from './layout.js';

/** Long enough for an editor to finish writing. */
const SETTLE_MS = 100;
/** Catches what the system did not report, as on a network drive. */
const SWEEP_MS = 5 * MINUTE;

/** Tells `HandEdits` which files to look at. Only folders are watched, so ten thousand notes cost a few watches. */
export class MemoryWatcher {
  /** Why hand edits are not being taken in. */
  failure: string | undefined;
  private watcher: FSWatcher | undefined;
  private readonly dirty = new Set<string>();
  private checksAll = false;
  private foldersVanished = false;
  private isBlind = false;
  private isStopped = false;
  private timer: NodeJS.Timeout | undefined;
  private readonly sweep = setInterval(() => this.schedule(true), SWEEP_MS).unref();

  constructor(
    private readonly root: string,
    private readonly handEdits: HandEdits,
    private readonly log: Logger,
  ) {}

  async start(): Promise<void> {
    this.watcher = watch(this.root, {
      ignoreInitial: true,
      followSymlinks: false,
      ignored: (path, stats) => stats?.isFile() === true || (path !== this.root && basename(path).startsWith('.')),
    })
      .on('raw', (event, name, details) => this.onEvent(event, name, asText(asObject(details).watchedPath)))
      .on('addDir', () => this.schedule(true))
      .on('error', (error) => {
        this.log.warn({ err: error }, 'cannot watch memory/, looking every second instead');
        this.isBlind = true;
        this.schedule(true);
      });
    await once(this.watcher, 'ready').catch(() => undefined);
    this.schedule(true);
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    clearTimeout(this.timer);
    clearInterval(this.sweep);
    await this.watcher?.close();
  }

  private onEvent(event: string, name: string | null, folder: string | undefined): void {
    if (!name || !folder) {
      this.schedule(true);
      return;
    }
    const path = relative(this.root, join(folder, name)).split(sep).join('/');
    if (placeOf(path)) {
      this.dirty.add(path);
      this.schedule(false);
    } else if (event === 'rename' && !/^\.|\.(?:md|json)$|~$/.test(name)) {
      // A folder that was removed and made again has lost its watch, though chokidar still lists it.
      this.foldersVanished ||=
        Object.hasOwn(this.watcher?.getWatched() ?? {}, join(folder, name)) || !existsSync(folder);
      this.schedule(true);
    }
  }

  private schedule(all: boolean, delay = SETTLE_MS): void {
    this.checksAll ||= all;
    if (!this.isStopped) this.timer ??= setTimeout(() => this.flush(), delay);
  }

  private flush(): void {
    const [paths, all] = [[...this.dirty], this.checksAll];
    this.dirty.clear();
    this.checksAll = false;
    this.timer = undefined;
    try {
      if (all) this.handEdits.checkAll();
      else this.handEdits.check(paths);
      this.failure = undefined;
    } catch (error) {
      if (!this.failure) this.log.error({ err: error }, 'cannot take in hand edits');
      this.failure = `Hand edits are not being taken in: ${messageOf(error)}`;
    }
    if (this.foldersVanished && existsSync(this.root)) void this.restart();
    if (this.failure || this.isBlind || this.foldersVanished) this.schedule(true, ABSENCE_MS);
    else if (this.handEdits.isWaiting) this.schedule(false, ABSENCE_MS / 4);
  }

  private async restart(): Promise<void> {
    this.foldersVanished = false;
    await this.watcher?.close();
    if (!this.isStopped) await this.start();
  }
}
