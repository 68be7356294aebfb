import type { Scope } from './layout.js';
import type { Note } from './note.js';
import type { Page } from './page.js';

const REMEMBERED_CHANGES = 4000;

/** The notes and pages of one scope, by id. It lists its latest changes, so that a cache can follow it item by item. */
export class ScopeContents {
  readonly notes = new Map<string, Note>();
  /** The suggestions, and the other notes that wait for review. */
  readonly pending = new Map<string, Note>();
  readonly pages = new Map<string, Page>();
  /** Rises by one with each change. */
  version = 0;
  private changedIds: string[] = [];

  constructor(readonly scope: Scope) {}

  get isEmpty(): boolean {
    return this.notes.size + this.pending.size + this.pages.size === 0;
  }

  /** The ids that were put or removed since a version. Undefined if that is too long ago: then read everything again. */
  changedSince(version: number): Set<string> | undefined {
    const count = this.version - version;
    return count > this.changedIds.length ? undefined : new Set(this.changedIds.slice(this.changedIds.length - count));
  }

  putNote(note: Note): void {
    (note.pending ? this.notes : this.pending).delete(note.id);
    (note.pending ? this.pending : this.notes).set(note.id, note);
    this.recordChange(note.id);
  }

  putPage(page: Page): void {
    this.pages.set(page.id, page);
    this.recordChange(page.id);
  }

  /** Returns whether it was there. */
  remove(id: string, kind: 'notes' | 'pending' | 'pages'): boolean {
    const wasThere = this[kind].delete(id);
    if (wasThere) this.recordChange(id);
    return wasThere;
  }

  private recordChange(id: string): void {
    this.version++;
    if (this.changedIds.push(id) > 2 * REMEMBERED_CHANGES) this.changedIds = this.changedIds.slice(-REMEMBERED_CHANGES);
  }
}
