import type { Database } from '../storage/database.js';
import type { Scope } from './layout.js';
import type { Note } from './note.js';
import type { Page } from './page.js';
import type { ScopeContents } from './scope-contents.js';

/** The notes and pages that are served. A file that is broken or missing is not among them. */
export interface CatalogView {
  /** Rises with every change, for caches. */
  readonly version: number;
  /** Unlike `notes`, it also finds one that waits for review. */
  note(id: string): Note | undefined;
  /** Without `scopes`, those of every scope. */
  notes(scopes?: Scope[]): Note[];
  pages(scopes?: Scope[]): Page[];
  /** Without `scopes`, every scope that has had a note or a page. */
  scopeContents(scopes?: Scope[]): ScopeContents[];
  /** Whether a project has no note and no page. */
  isEmpty(project: string): boolean;
  /** The last known text of a file, which may also be a tombstone. */
  content(path: string): string | null;
}

/** What search and context need of memory. They run on the serving thread, where `db` cannot write. */
export interface MemoryReader {
  readonly db: Database;
  readonly catalog: CatalogView;
  /** A file under memory/, or null if there is none. */
  read(path: string): string | null;
}

export interface Snapshots {
  /** Runs synchronous work on memory as of one instant. What it has read may be out of date after any `await`. */
  snapshot<Result>(work: (memory: MemoryReader) => Result): Result;
}
