import type { Note } from '../notes/note.js';
import { profileOf } from '../search/lexical/memory-search.js';
import { parseQuery } from '../search/query.js';
import type { Database } from '../storage/database.js';
import { type Clock, iso } from '../util/time.js';

const MAX_WAITING = 1000;
const QUERIES_PER_NOTE = 10;

/** Counts reads, for the order of dreams, their guard and the plots. It writes on `flush`, never on the read path. */
export class Usage {
  private readonly reads = new Map<string, number>();
  private readonly readsByDay = new Map<string, number>();
  private readonly recalls: { memory: string; terms: string }[] = [];

  constructor(
    private readonly db: Database,
    private readonly clock: Clock,
  ) {}

  /** `project` is undefined for a read of every scope. */
  noteRead(project: string | null | undefined): void {
    const day = iso(this.clock()).slice(0, 10);
    this.readsByDay.set(day, (this.readsByDay.get(day) ?? 0) + 1);
    if (project !== undefined) this.reads.set(project ?? '', (this.reads.get(project ?? '') ?? 0) + 1);
  }

  /** Keeps only the terms by which each note was found, so nothing else that was asked reaches the disk. */
  noteRecall(query: string, found: Note[]): void {
    if (found.length === 0 || this.recalls.length > MAX_WAITING) return;
    const asked = [...parseQuery(query).terms.keys()].sort();
    for (const note of found) {
      const terms = asked.filter((term) => profileOf(note).repeats.has(term)).join(' ');
      if (terms) this.recalls.push({ memory: note.id, terms });
    }
  }

  flush(): void {
    if (this.readsByDay.size === 0 && this.recalls.length === 0) return;
    this.db.transaction(() => {
      for (const [scope, count] of this.reads) {
        this.db.run(
          'INSERT INTO scope_activity (scope, reads) VALUES (?, ?) ON CONFLICT DO UPDATE SET reads = reads + excluded.reads',
          scope,
          count,
        );
      }
      for (const [day, count] of this.readsByDay) {
        this.db.run(
          'INSERT INTO recall_days VALUES (?, ?) ON CONFLICT DO UPDATE SET recalls = recalls + excluded.recalls',
          day,
          count,
        );
      }
      for (const { memory, terms } of this.recalls) {
        this.db.run('INSERT OR REPLACE INTO recalls VALUES (?, ?)', memory, terms);
        this.db.run(
          'DELETE FROM recalls WHERE rowid IN (SELECT rowid FROM recalls WHERE memory = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)',
          memory,
          QUERIES_PER_NOTE,
        );
      }
    });
    this.reads.clear();
    this.readsByDay.clear();
    this.recalls.length = 0;
  }

  /** With those that are not flushed yet. */
  readsOn(day: string): number {
    const stored = this.db.value<number>('SELECT recalls FROM recall_days WHERE day = ?', day);
    return (stored ?? 0) + (this.readsByDay.get(day) ?? 0);
  }

  /** Each as the terms that it shared with the note, with spaces between. */
  queriesThatFound(memory: string): string[] {
    return this.db.all<{ terms: string }>('SELECT terms FROM recalls WHERE memory = ?', memory).map((row) => row.terms);
  }
}

/** For a person who looks at their memory: that is no recall, and must not steer dreams. */
export function uncounted(usage: Usage): Usage {
  return Object.assign(Object.create(usage), { noteRead() {}, noteRecall() {} });
}
