import { compare } from '../base/collections.js';
import { pacer } from '../base/pace.js';
import { Draft } from '../memory/draft.js';
import { undoneNotes } from '../memory/journal.js';
import { type Scope, scopeFolder, scopeOf } from '../memory/layout.js';
import type { Note } from '../memory/note.js';
import type { Page } from '../memory/page.js';
import type { Projects } from '../memory/projects.js';
import type { MemoryStore } from '../memory/store.js';
import { type Counts, covers, type Dream } from './records.js';

/** A dream's snapshot of memory, and the draft in which its phases work. */
export class Workspace {
  readonly draft: Draft;
  /** Of every scope, as the dream found them. */
  readonly snapshot: Note[];
  readonly pages: Page[];
  readonly scopes: Scope[];
  /** Notes whose last change was the undoing of a dream. */
  readonly undone: Set<string>;
  /** By note id: why it could not be confirmed. */
  readonly doubts = new Map<string, string>();
  /** Reasons for a review that only the phase which drafted an edit can know. */
  readonly objections: string[] = [];
  private readonly pause = pacer();

  constructor(
    readonly store: MemoryStore,
    readonly projects: Projects,
    readonly dream: Dream,
    readonly signal: AbortSignal,
  ) {
    const files = new Map(store.catalog.files);
    this.draft = new Draft({ content: (path) => files.get(path)?.content ?? null }, store.draft().now);
    this.snapshot = store.catalog.notes();
    this.pages = store.catalog.pages();
    this.undone = undoneNotes(store.db);
    const known = [
      ...store.catalog.scopes(),
      ...store.db.all<Scope>('SELECT DISTINCT project, subagent FROM sessions'),
    ];
    this.scopes = [
      ...new Map(
        known.filter((scope) => covers(dream, scope)).map((scope) => [scopeFolder(scope), scopeOf(scope)]),
      ).values(),
    ];
  }

  /** Every note as the dream has left it so far, in the order in which they were said. */
  allNotes(): Note[] {
    return this.draft
      .applyTo(this.snapshot)
      .sort((a, b) => compare(a.saidAt, b.saidAt) || compare(a.createdAt, b.createdAt) || compare(a.id, b.id));
  }

  /** The notes that this dream may change. The memory tool expects to find its files as it left them. */
  notes(): Note[] {
    return this.allNotes().filter((note) => covers(this.dream, note) && !this.undone.has(note.id) && !note.file);
  }

  /** Call it in every loop: it lets requests through, and is where a cancel takes effect. */
  async pace(): Promise<void> {
    await this.pause();
    this.signal.throwIfAborted();
  }
}

export function orient({ snapshot, pages, scopes, dream }: Workspace): Counts {
  const count = (items: Scope[]): number => items.filter((item) => covers(dream, item)).length;
  return { scopes: scopes.length, notes: count(snapshot), pages: count(pages) };
}
