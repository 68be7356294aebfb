import type { Note } from '../notes/note.js';
import type { MemoryReader } from '../notes/reader.js';
import { profileOf } from '../search/lexical/memory-search.js';
import { parseQuery } from '../search/query.js';
import { addDayReads, addRecall, addScopeReads, readsOfDay, recallsOf } from '../storage/usage.js';
import { type Clock, iso } from '../util/time.js';

const MAX_WAITING = 1000;
const QUERIES_PER_NOTE = 10;

/** A note that a query found, with the terms that the two share, joined by spaces. */
export interface Recall {
  memory: string;
  terms: string;
}

/** Keeps only the terms by which each note was found, so nothing else that was asked reaches the disk. */
export function recallsIn(query: string, found: Note[]): Recall[] {
  if (found.length === 0) return [];
  const asked = [...parseQuery(query).terms.keys()].sort();
  return found
    .map((note) => ({ memory: note.id, terms: asked.filter((term) => profileOf(note).repeats.has(term)).join(' ') }))
    .filter(({ terms }) => terms);
}

/** All that a read does with the counts. */
export type UsageCounter = Pick<Usage, 'countRead' | 'countRecalls'>;

/** Counts reads, for the order of dreams, their guard and the plots. It stores them on `flush`, not at each read. */
export class Usage {
  private readonly readsByScope = new Map<string, number>();
  private readonly readsByDay = new Map<string, number>();
  private readonly recalls: Recall[] = [];

  constructor(
    private readonly memory: MemoryReader,
    private readonly clock: Clock,
  ) {}

  /** `project` is undefined for a read of every scope. */
  countRead(project: string | null | undefined): void {
    increment(this.readsByDay, iso(this.clock()).slice(0, 10));
    if (project !== undefined) increment(this.readsByScope, project ?? '');
  }

  countRecalls(recalls: Recall[]): void {
    if (this.recalls.length > MAX_WAITING) return;
    // They come from the serving thread, and their note may have been purged on the way.
    this.recalls.push(...recalls.filter(({ memory }) => this.memory.catalog.note(memory)));
  }

  flush(): void {
    const { db } = this.memory;
    if (this.readsByDay.size === 0 && this.recalls.length === 0) return;
    db.transaction(() => {
      for (const [scope, count] of this.readsByScope) addScopeReads(db, scope, count);
      for (const [day, count] of this.readsByDay) addDayReads(db, day, count);
      for (const { memory, terms } of this.recalls) addRecall(db, memory, terms, QUERIES_PER_NOTE);
    });
    this.readsByScope.clear();
    this.readsByDay.clear();
    this.recalls.length = 0;
  }

  /** With those that are not flushed yet. */
  readsOn(day: string): number {
    return readsOfDay(this.memory.db, day) + (this.readsByDay.get(day) ?? 0);
  }

  /** Each as the terms that it shared with the note, with spaces between. */
  queriesThatFound(memory: string): string[] {
    return recallsOf(this.memory.db, memory);
  }
}

function increment(counts: Map<string, number>, key: string): void {
  counts.set(key, (counts.get(key) ?? 0) + 1);
}

/** For a person who looks at their memory: that is no recall, and must not steer dreams. */
export const UNCOUNTED: UsageCounter = { countRead() {}, countRecalls() {} };
