import type { Database } from '../base/database.js';
import { redact } from '../text/redact.js';

const MAX_QUERY_CHARS = 200;
const MAX_WAITING = 1000;
const QUERIES_PER_NOTE = 10;

/** Counts reads, for the order of dreams and for their guard. It writes on `flush`, never on the read path. */
export class Usage {
  private readonly reads = new Map<string, number>();
  private readonly recalls: { memory: string; query: string }[] = [];

  constructor(private readonly db: Database) {}

  noteRead(project: string | null): void {
    this.reads.set(project ?? '', (this.reads.get(project ?? '') ?? 0) + 1);
  }

  noteRecall(query: string, memories: string[]): void {
    if (query.length > MAX_QUERY_CHARS || this.recalls.length > MAX_WAITING) return;
    for (const memory of memories) this.recalls.push({ memory, query });
  }

  flush(): void {
    if (this.reads.size === 0 && this.recalls.length === 0) return;
    this.db.transaction(() => {
      for (const [scope, count] of this.reads) {
        this.db.run(
          'INSERT INTO scope_activity (scope, reads) VALUES (?, ?) ON CONFLICT DO UPDATE SET reads = reads + excluded.reads',
          scope,
          count,
        );
      }
      for (const { memory, query } of this.recalls) {
        this.db.run('INSERT OR REPLACE INTO recalls VALUES (?, ?)', memory, redact(query));
        this.db.run(
          'DELETE FROM recalls WHERE rowid IN (SELECT rowid FROM recalls WHERE memory = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)',
          memory,
          QUERIES_PER_NOTE,
        );
      }
    });
    this.reads.clear();
    this.recalls.length = 0;
  }

  queriesThatFound(memory: string): string[] {
    return this.db.all<{ query: string }>('SELECT query FROM recalls WHERE memory = ?', memory).map((row) => row.query);
  }
}
