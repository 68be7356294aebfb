import { type FSWatcher, readdirSync, statSync, watch } from 'node:fs';
import { basename, join, sep } from 'node:path';
import { isAbsent } from './files.js';

export interface WatchOptions {
  /** Whether to watch a folder below the root. Links are followed, so this must refuse a circle of them. */
  wants(folder: string): boolean;
  onFile(path: string): void;
  /** A folder came or went, so anything under it may have changed unseen. */
  onFolder(path: string): void;
  onError(error: unknown): void;
}

/**
 * Watches a tree with one system watch for each folder. Watcher libraries stat every file of a folder each time that
 * one of them changes, which takes a tenth of a second among ten thousand notes.
 */
export class FolderWatch {
  private readonly watchers = new Map<string, FSWatcher>();

  constructor(
    private readonly root: string,
    private readonly options: WatchOptions,
  ) {
    this.add(root);
  }

  /** False once the root has gone: nothing tells of its return. */
  get isAlive(): boolean {
    return this.watchers.has(this.root);
  }

  close(top = this.root): void {
    for (const [folder, watcher] of this.watchers) {
      if (folder !== top && !folder.startsWith(top + sep)) continue;
      watcher.close();
      this.watchers.delete(folder);
    }
  }

  /** Returns whether it is a folder to watch. */
  private add(folder: string): boolean {
    const { wants, onError } = this.options;
    const isRoot = folder === this.root;
    try {
      if (!(isRoot || wants(folder)) || !statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return false;
      this.watchers.set(folder, watch(folder, (event, name) => this.onEvent(folder, event, name)).on('error', onError));
      for (const entry of readdirSync(folder, { withFileTypes: true }))
        if (!entry.isFile()) this.add(join(folder, entry.name));
    } catch (error) {
      if (!isAbsent(error)) onError(error);
    }
    return true;
  }

  /** A folder that was removed and made again has lost its watch. Returns whether it is or was a watched one. */
  private renew(path: string): boolean {
    const wasWatched = this.watchers.has(path);
    if (wasWatched) this.close(path);
    if (!this.add(path) && !wasWatched) return false;
    this.options.onFolder(path);
    return true;
  }

  private onEvent(folder: string, event: string, name: string | null): void {
    // The root's own removal is reported under its name.
    if (!name || (folder === this.root && event === 'rename' && name === basename(folder))) this.renew(folder);
    else if (event !== 'rename' || !this.renew(join(folder, name))) this.options.onFile(join(folder, name));
  }
}
