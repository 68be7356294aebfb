import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Database } from '../storage/database.js';
import { lastChangePk } from '../storage/journal/changes.js';
import { messageOf } from '../util/errors.js';
import { NotUnicode, readText, readTextExactly, writeAtomically } from '../util/files.js';
import { digest } from '../util/ids.js';
import { VERSION } from '../util/version.js';
import type { Catalog } from './catalog.js';
import { renderIndexes } from './index-file.js';
import { indexPath, type Scope, scopeFolder } from './layout.js';

const CHECKSUMS_KEY = 'index seals';
/** Raise it when a change to the code gives another index for the same notes, so that a start writes each again. */
const LAYOUT = 2;

/** Keeps the indexes on disk current. They are not journaled: any start can make them again from the notes. */
export class IndexWriter {
  /** By scope folder: why its index could not be written. */
  readonly failures = new Map<string, string>();
  /** Each index as dreamd last wrote or read it. */
  private readonly known = new Map<string, string>();

  constructor(
    private readonly db: Database,
    private readonly root: string,
    private readonly catalog: Catalog,
  ) {}

  isKnown(path: string, content: string): boolean {
    return this.known.get(path) === content;
  }

  /** An index that was saved in another encoding is named in a warning, and neither read nor written over. */
  isReadable(scope: Scope): boolean {
    try {
      readTextExactly(join(this.root, indexPath(scope)));
      return true;
    } catch (error) {
      if (!(error instanceof NotUnicode)) throw error;
      this.known.delete(indexPath(scope));
      this.recordFailure(scopeFolder(scope), error);
      return false;
    }
  }

  /** Says that what a person added to this content is now in notes, so it may be written over. */
  accept(path: string, content: string): void {
    this.known.set(path, content);
  }

  /** At a stop: records the indexes that are current, so that the next start need not make them again. */
  saveChecksums(): void {
    const checksums = this.catalog.scopes().flatMap((scope) => {
      const content = this.known.get(indexPath(scope));
      return content === undefined || this.failures.has(scopeFolder(scope)) ? [] : this.checksumOf(scope, content);
    });
    this.db.setState(CHECKSUMS_KEY, checksums.join(' '));
  }

  /** At a start: accepts each index if neither it nor its notes have changed since `saveChecksums`. */
  resume(): void {
    const checksums = new Set(this.db.state(CHECKSUMS_KEY)?.split(' '));
    for (const scope of this.catalog.scopes()) {
      const content = readText(join(this.root, indexPath(scope)));
      if (content !== null && checksums.has(this.checksumOf(scope, content))) this.accept(indexPath(scope), content);
    }
  }

  private checksumOf(scope: Scope, content: string): string {
    const lastChange = lastChangePk(this.db);
    const served = this.catalog.notes([scope]).length + this.catalog.pages([scope]).length;
    return digest(
      [VERSION, LAYOUT, lastChange, served, this.overflowFiles(scopeFolder(scope)), content].join('\n'),
      16,
    );
  }

  private overflowFiles(folder: string): string[] {
    const overflow = join(this.root, folder, 'indexes');
    return existsSync(overflow) ? readdirSync(overflow).filter((name) => /^[a-z]+-\d+\.md$/.test(name)) : [];
  }

  rebuild(scope: Scope): void {
    const folder = scopeFolder(scope);
    try {
      const onDisk = readTextExactly(join(this.root, indexPath(scope)));
      // It has a hand edit. The watcher will turn that into notes, and rebuild then.
      if (onDisk !== null && !this.isKnown(indexPath(scope), onDisk)) return;
      if (onDisk === null) this.known.delete(indexPath(scope));
      this.write(folder, renderIndexes(scope, this.catalog.notes([scope]), this.catalog.pages([scope])));
      this.failures.delete(folder);
    } catch (error) {
      this.recordFailure(folder, error);
    }
  }

  private recordFailure(folder: string, error: unknown): void {
    this.failures.set(folder, `The index of memory/${folder} is out of date: ${messageOf(error)}`);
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
    for (const name of this.overflowFiles(folder))
      if (!files.has(`indexes/${name}`)) rmSync(join(this.root, folder, 'indexes', name));
  }
}
