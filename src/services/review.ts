import { repeatedUnserved } from '../context/repeats.js';
import { type ReviewItem, resolveReviewItem, reviewItems } from '../learn/review.js';
import { type Scope, scopeFolder } from '../notes/layout.js';
import type { MemoryStore } from '../notes/store.js';
import type { Choice, Settled } from '../sync/review.js';
import { type CurrentNoteDependencies, currentNote, type ExpectedRevision } from './current-note.js';
import { findScope, type ProjectFinder, type ScopeInput, scopesShown } from './scopes.js';

export interface ReviewDependencies extends CurrentNoteDependencies {
  store: MemoryStore;
  projects: ProjectFinder;
}

export interface Decision {
  id: string;
  keep: Choice;
  ifRevision?: ExpectedRevision;
  /** The revision of the other note, as the person saw it. */
  ifOtherRevision?: number | undefined;
}

interface CachedItems {
  catalogVersion: number;
  /** This set is replaced whenever a repeat is recorded. */
  repeats: ReadonlySet<string>;
  items: Promise<ReviewItem[]>;
}

/** What waits for a person's decision. The web page asks every few seconds, so the list is kept until memory changes. */
export class ReviewService {
  private cached: CachedItems | undefined;

  constructor(private readonly deps: ReviewDependencies) {}

  /** Best first. */
  list(input: ScopeInput): Promise<readonly ReviewItem[]> {
    const { store, projects } = this.deps;
    return this.itemsIn(scopesShown(store.catalog, findScope(projects, input), input.only));
  }

  /** Best first. Without `scopes`, those of every scope. */
  async itemsIn(scopes?: Scope[]): Promise<readonly ReviewItem[]> {
    const items = await this.allItems();
    if (!scopes) return items;
    const folders = new Set(scopes.map(scopeFolder));
    return items.filter(({ note }) => folders.has(scopeFolder(note)));
  }

  settle({ id, keep, ifRevision, ifOtherRevision }: Decision): Settled {
    return resolveReviewItem(this.deps.store, currentNote(this.deps, id, ifRevision), keep, ifOtherRevision);
  }

  private allItems(): Promise<ReviewItem[]> {
    const { store } = this.deps;
    const catalogVersion = store.catalog.version;
    const repeats = repeatedUnserved(store.db);
    if (this.cached?.catalogVersion === catalogVersion && this.cached.repeats === repeats) return this.cached.items;
    const items = reviewItems(store, undefined).catch((error: unknown) => {
      this.cached = undefined;
      throw error;
    });
    this.cached = { catalogVersion, repeats, items };
    return items;
  }
}
