import type { Env } from '../config/home.js';
import { Draft } from '../notes/draft.js';
import { type Scope, sameScope, scopeFolder, scopeOf, visibleScopes } from '../notes/layout.js';
import { isSuggestion, type Note } from '../notes/note.js';
import type { Page } from '../notes/page.js';
import type { MemoryStore } from '../notes/store.js';
import { Checkout } from '../projects/checkout.js';
import type { Projects } from '../projects/projects.js';
import { undoneNotes } from '../storage/journal/edits.js';
import { scopesWithSessions } from '../storage/sessions/dreams.js';
import { compare } from '../util/collections.js';
import { timeSlicer } from '../util/pace.js';
import { covers, type Dream } from './records.js';

/** A dream's snapshot of memory, and the draft in which its phases work. */
export class Workspace {
  readonly draft: Draft;
  /** The notes and suggestions of every scope, as the dream found them. */
  readonly snapshot: Note[];
  readonly pages: Page[];
  readonly scopes: Scope[];
  /** Notes whose last change was the undoing of a dream. */
  readonly undone: Set<string>;
  /** By note id: why it could not be confirmed. */
  readonly unconfirmed = new Map<string, string>();
  /** Reasons to hold the dream for review that the guard cannot see in the draft. */
  readonly reviewReasons: string[] = [];
  private readonly checkouts = new Map<string | null, Checkout>();
  private distinct: Note[] | undefined;
  private readonly pause = timeSlicer();

  constructor(
    readonly store: MemoryStore,
    private readonly projects: Pick<Projects, 'get'>,
    private readonly env: Env,
    readonly dream: Dream,
    readonly signal: AbortSignal,
  ) {
    const files = new Map(store.catalog.files);
    this.draft = new Draft({ content: (path) => files.get(path)?.content ?? null }, store.draft().now);
    this.snapshot = [...store.catalog.notes(), ...store.catalog.pendingNotes().filter(isSuggestion)];
    this.pages = store.catalog.pages();
    this.undone = undoneNotes(store.db);
    const known = [...store.catalog.scopes(), ...scopesWithSessions(store.db)];
    const covered = known.filter((scope) => covers(dream, scope));
    this.scopes = [...new Map(covered.map((scope) => [scopeFolder(scope), scopeOf(scope)])).values()];
  }

  foldersOf(project: string | null): string[] {
    return project === null ? [] : this.projects.get(project).folders;
  }

  checkoutOf(project: string | null): Checkout {
    const checkout = this.checkouts.get(project) ?? new Checkout(this.foldersOf(project), this.env, this.signal);
    this.checkouts.set(project, checkout);
    return checkout;
  }

  /** The notes and suggestions that a speaker can see, as the dream has left them so far. */
  visibleFrom(speaker: Scope): Note[] {
    const scopes = visibleScopes(speaker);
    return this.draft.applyTo(this.snapshot).filter((note) => scopes.some((scope) => sameScope(scope, note)));
  }

  /** The ids of the notes that were judged distinct from this one. Either note of a pair may record that. */
  distinctFrom(note: Note): string[] {
    this.distinct ??= this.snapshot.filter(({ distinctFrom }) => distinctFrom);
    const others = this.distinct.filter(({ distinctFrom }) => distinctFrom?.includes(note.id));
    return [...(note.distinctFrom ?? []), ...others.map(({ id }) => id)];
  }

  /** Every served note as the dream has left it so far, in the order in which they were said. */
  allNotes(): Note[] {
    return this.draft
      .applyTo(this.snapshot)
      .filter((note) => !note.pending)
      .sort((a, b) => compare(a.saidAt, b.saidAt) || compare(a.createdAt, b.createdAt) || compare(a.id, b.id));
  }

  /** The notes that this dream may change. Not the memory tool's files, which it expects to find as it left them. */
  notes(): Note[] {
    return this.allNotes().filter((note) => covers(this.dream, note) && !this.undone.has(note.id) && !note.file);
  }

  /** Call it in every long loop. It lets other writes through, and throws if the dream was canceled. */
  async pace(): Promise<void> {
    await this.pause();
    this.signal.throwIfAborted();
  }
}
