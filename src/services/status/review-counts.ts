import type { Catalog } from '../../notes/catalog.js';
import { isSuggestion, type Note } from '../../notes/note.js';
import { ScopeSummaries, type Summary } from './scope-summaries.js';

export interface ReviewCounts {
  suggestions: number;
  /** Served notes that may replace another served note. */
  pairs: number;
}

class Candidates implements Summary {
  suggestions = 0;
  /** Whether each is in a pair depends on a second note, which may be in another scope. */
  readonly mayBeInPair = new Set<Note>();

  add(note: Note): void {
    if (note.pending) this.suggestions++;
    else this.mayBeInPair.add(note);
  }

  remove(note: Note): void {
    if (note.pending) this.suggestions--;
    else this.mayBeInPair.delete(note);
  }
}

/** Counts the suggestions and pairs that wait for review, without reading every note after each write. */
export class ReviewCounter {
  private readonly candidates = new ScopeSummaries(
    () => new Candidates(),
    (note) => (note.pending ? isSuggestion(note) : note.mayReplace !== undefined),
  );

  constructor(private readonly catalog: Pick<Catalog, 'scopeContents' | 'note'>) {}

  count(): ReviewCounts {
    const counts = { suggestions: 0, pairs: 0 };
    for (const contents of this.catalog.scopeContents()) {
      const candidates = this.candidates.of(contents);
      counts.suggestions += candidates.suggestions;
      for (const note of candidates.mayBeInPair) if (note.mayReplace?.some((id) => this.isServed(id))) counts.pairs++;
    }
    return counts;
  }

  private isServed(id: string): boolean {
    const note = this.catalog.note(id);
    return note !== undefined && !note.pending;
  }
}
