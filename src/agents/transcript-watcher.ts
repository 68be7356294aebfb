import { existsSync } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { join, relative, sep } from 'node:path';
import { stampOf } from '../ingest/tail.js';
import { sourceOf } from '../storage/sources.js';
import { messageOf } from '../util/errors.js';
import { FolderWatch } from '../util/folder-watch.js';
import { MINUTE } from '../util/time.js';
import type { TranscriptLayout } from './adapters/adapter.js';
import { ADAPTERS, isAgent } from './adapters/index.js';
import { readConnections } from './connections.js';
import type { Intake, IntakeDependencies } from './intake.js';

interface Watched {
  root: string;
  layout: TranscriptLayout;
  /** Files last written before the agent was connected are left to `dreamd import`. */
  since: number;
  watcher?: FolderWatch;
}

/** An agent writes a turn in several steps. */
const SETTLE_MS = 500;
const MISSING_FOLDER_MS = 2000;
const MAX_DEPTH = 4;
const SWEEP_MS = 10 * MINUTE;

/** Follows the transcript folders of connected agents, so that a session is learned from even if its agent crashed. */
export class TranscriptWatcher {
  /** Why connected agents are not being watched. */
  failure: string | undefined;
  /** Called when `hasChangedFiles` may have changed. */
  onChangedFiles: () => void = () => undefined;
  private readonly watched = new Map<string, Watched>();
  private readonly dirty = new Map<string, Watched>();
  private settleTimer: NodeJS.Timeout | undefined;
  private syncTimer: NodeJS.Timeout | undefined;
  private isStopped = false;
  private readonly sweepTimer = setInterval(() => this.inBackground(this.sweepAll()), SWEEP_MS).unref();

  constructor(
    private readonly intake: Intake,
    private readonly dependencies: Pick<IntakeDependencies, 'db' | 'home' | 'log'>,
  ) {}

  start(): void {
    this.sync();
    this.inBackground(this.intake.drainSpool());
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    for (const timer of [this.settleTimer, this.syncTimer, this.sweepTimer]) clearTimeout(timer);
    for (const { watcher } of this.watched.values()) watcher?.close();
  }

  /** Brings the watches in line with connections.json. Returns the watched folders. */
  sync(): string[] {
    clearTimeout(this.syncTimer);
    if (this.isStopped) return [];
    try {
      const connections = readConnections(this.dependencies.home);
      for (const [agent, { root, watcher }] of this.watched) {
        if (connections[agent]?.transcripts === root && watcher?.isAlive && existsSync(root)) continue;
        this.watched.delete(agent);
        watcher?.close();
      }
      for (const [agent, { transcripts: root, since }] of Object.entries(connections)) {
        const layout = isAgent(agent) && ADAPTERS[agent].transcripts;
        if (!root || !layout || this.watched.has(agent)) continue;
        // An agent makes its folder on its first run.
        if (existsSync(root)) this.watched.set(agent, this.watch({ root, layout, since: Date.parse(since) }));
        else {
          clearTimeout(this.syncTimer);
          this.syncTimer = setTimeout(() => this.sync(), MISSING_FOLDER_MS);
        }
      }
      this.failure = undefined;
    } catch (error) {
      this.failure = `Transcripts are not being watched: ${messageOf(error)}`;
    }
    return [...this.watched.values()].map(({ root }) => root);
  }

  /** Whether a transcript has changed since it was last read. */
  get hasChangedFiles(): boolean {
    return this.dirty.size > 0;
  }

  /** Reads all that agents have written so far, whether or not a hook has handed it over. */
  async catchUp(): Promise<void> {
    await this.intake.drainSpool();
    await this.flush();
  }

  /** Reads the files that have changed, without waiting for them to settle. */
  private async flush(): Promise<void> {
    clearTimeout(this.settleTimer);
    this.settleTimer = undefined;
    const files = [...this.dirty];
    this.dirty.clear();
    for (const [path, folder] of files) await this.readIfNew(folder, path);
    this.onChangedFiles();
  }

  private watch(folder: Watched): Watched {
    folder.watcher = new FolderWatch(folder.root, {
      wants: (path) => folder.layout.folders.test(within(folder, path)),
      onFile: (path) => this.touch(folder, path),
      // Files may arrive in a new folder before its watch stands.
      onFolder: (path) =>
        setTimeout(
          () => (folder.watcher?.isAlive ? this.inBackground(this.sweep(folder, path)) : this.sync()),
          SETTLE_MS,
        ).unref(),
      onError: (error) =>
        this.dependencies.log.warn({ err: error }, 'cannot watch a transcript folder; it is still swept'),
    });
    this.inBackground(this.sweep(folder, folder.root));
    return folder;
  }

  private touch(folder: Watched, path: string): void {
    if (this.isStopped || !folder.layout.files.test(within(folder, path))) return;
    this.dirty.set(path, folder);
    this.onChangedFiles();
    this.settleTimer ??= setTimeout(() => this.inBackground(this.flush()), SETTLE_MS);
  }

  private async sweepAll(): Promise<void> {
    this.sync();
    await this.intake.drainSpool();
    for (const folder of this.watched.values()) await this.sweep(folder, folder.root);
  }

  private async sweep(folder: Watched, from: string): Promise<void> {
    for (const entry of await readdir(from, { withFileTypes: true }).catch(() => [])) {
      const path = join(from, entry.name);
      if (this.isStopped) return;
      const place = within(folder, path);
      if (!entry.isDirectory() && folder.layout.files.test(place)) await this.readIfNew(folder, path);
      // It may be a link to a folder. The depth also ends a circle of links.
      else if (!entry.isFile() && place.split('/').length < MAX_DEPTH) await this.sweep(folder, path);
    }
  }

  private async readIfNew(folder: Watched, path: string): Promise<void> {
    const stats = await stat(path).catch(() => undefined);
    const isConnected = !this.isStopped && [...this.watched.values()].includes(folder);
    if (!isConnected || !stats?.isFile() || stats.mtimeMs < folder.since) return;
    if (sourceOf(this.dependencies.db, path)?.stamp !== stampOf(stats)) await this.intake.follow(path, {});
  }

  private inBackground(work: Promise<unknown>): void {
    // Offsets and the spool are on disk, so the next change or sweep does what this could not.
    work.catch(
      (error: unknown) => !this.isStopped && this.dependencies.log.error({ err: error }, 'cannot follow transcripts'),
    );
  }
}

const within = ({ root }: Watched, path: string): string => relative(root, path).split(sep).join('/');
