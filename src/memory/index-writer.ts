import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../base/errors.js';
import { readText, writeAtomically } from '../base/files.js';
import type { Catalog } from './catalog.js';
import { renderIndexes } from './index-file.js';
import { indexPath, type Scope, scopeFolder } from './layout.js';

/** Keeps the indexes on disk current. They are not journaled: any start can make them again from the notes. */
export class IndexWriter {
  /** By scope folder: why its index could not be written. */
  readonly failures = new Map<string, string>();
  /** Each index as dreamd last wrote or read it. */
  private readonly known = new Map<string, string>();

  constructor(
    private readonly root: string,
    private readonly catalog: Catalog,
  ) {}

  isKnown(path: string, content: string): boolean {
    return this.known.get(path) === content;
  }

  /** Says that what a person added to this content is now in notes, so it may be written over. */
  accept(path: string, content: string): void {
    this.known.set(path, content);
  }

  rebuild(scope: Scope): void {
    const folder = scopeFolder(scope);
    try {
      const onDisk = readText(join(this.root, indexPath(scope)));
      // The watcher will take in the hand edit, and rebuild then.
      if (onDisk !== null && !this.isKnown(indexPath(scope), onDisk)) return;
      if (onDisk === null) this.known.delete(indexPath(scope));
      this.write(folder, renderIndexes(scope, this.catalog.notes([scope]), this.catalog.pages([scope])));
      this.failures.delete(folder);
    } catch (error) {
      this.failures.set(folder, `The index of memory/${folder} is out of date: ${messageOf(error)}`);
    }
  }

  private write(folder: string, files: Map<string, string>): void {
    for (const [name, content] of files) {
      const path = `${folder}/${name}`;
      const file = join(this.root, path);
      const isCurrent = this.known.has(path)
        ? this.isKnown(path, content) && existsSync(file)
        : readText(file) === content;
      if (!isCurrent) writeAtomically(file, content, false);
      this.known.set(path, content);
    }
    const overflow = join(this.root, folder, 'indexes');
    for (const name of existsSync(overflow) ? readdirSync(overflow) : []) {
      if (/^[a-z]+-\d+\.md$/.test(name) && !files.has(`indexes/${name}`)) rmSync(join(overflow, name));
    }
  }
}
