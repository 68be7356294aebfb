import { basename, relative, sep } from 'node:path';
import type { Logger } from 'pino';
import { messageOf } from '../util/errors.js';
import { FolderWatch } from '../util/folder-watch.js';
import { MINUTE } from '../util/time.js';
import { ABSENCE_MS, type HandEdits } from './hand-edits.js';
import { placeOf } from './layout.js';
import { isFolderOfMemory } from './linked-folders.js';

/** Long enough for an editor to finish writing. */
const DEBOUNCE_MS = 100;
/** Catches what the system did not report, as on a network drive. */
const SWEEP_MS = 5 * MINUTE;

/** Tells `HandEdits` which files to look at. Only folders are watched, so ten thousand notes cost a few watches. */
export class MemoryWatcher {
  /** Why hand edits are not being taken in. */
  failure: string | undefined;
  private watch: FolderWatch | undefined;
  private readonly dirty = new Set<string>();
  private checksAll = false;
  private isPolling = false;
  private isStopped = false;
  private timer: NodeJS.Timeout | undefined;
  private checking: Promise<void> | undefined;
  private readonly sweepTimer = setInterval(() => this.schedule(true), SWEEP_MS).unref();

  constructor(
    private readonly root: string,
    private readonly handEdits: Pick<HandEdits, 'check' | 'rescan' | 'isWaiting'>,
    private readonly log: Logger,
  ) {}

  async start(): Promise<void> {
    this.watchFolders();
    this.schedule(true);
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    clearTimeout(this.timer);
    clearInterval(this.sweepTimer);
    this.watch?.close();
    await this.checking;
  }

  private watchFolders(): void {
    this.watch = new FolderWatch(this.root, {
      wants: (folder) => !basename(folder).startsWith('.') && isFolderOfMemory(this.root, folder),
      onFile: (file) => {
        const path = relative(this.root, file).split(sep).join('/');
        if (!placeOf(path)) return;
        this.dirty.add(path);
        this.schedule(false);
      },
      onFolder: () => this.schedule(true),
      onError: (error) => {
        if (!this.isPolling) this.log.warn({ err: error }, 'cannot watch memory/, looking every second instead');
        this.isPolling = true;
        this.schedule(true);
      },
    });
  }

  private schedule(all: boolean, delay = DEBOUNCE_MS): void {
    this.checksAll ||= all;
    if (!this.isStopped) this.timer ??= setTimeout(() => this.flush(), delay);
  }

  private flush(): void {
    this.timer = undefined;
    if (this.checking) this.schedule(false);
    else
      this.checking = this.checkPending().finally(() => {
        this.checking = undefined;
      });
  }

  private async checkPending(): Promise<void> {
    const paths = [...this.dirty];
    const all = this.checksAll;
    this.dirty.clear();
    this.checksAll = false;
    if (!this.watch?.isAlive) this.watchFolders();
    try {
      if (all) await this.handEdits.rescan();
      else this.handEdits.check(paths);
      this.failure = undefined;
    } catch (error) {
      if (!this.failure) this.log.error({ err: error }, 'cannot take in hand edits');
      this.failure = `Hand edits are not being taken in: ${messageOf(error)}`;
    }
    if (this.failure || this.isPolling || !this.watch?.isAlive) this.schedule(true, ABSENCE_MS);
    else if (this.handEdits.isWaiting) this.schedule(false, ABSENCE_MS / 4);
  }
}
