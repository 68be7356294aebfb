import type { Database } from '../database.js';

// The table speakers: for each scope and speaker, the totals that BM25 needs.

export interface SpeakerTotals {
  scope: string;
  speaker: string;
  turns: number;
  /** Of all those turns together, in terms. */
  length: number;
}

/** Without a scope, those of every scope. */
export const speakerTotals = (db: Database, scope: string | undefined): SpeakerTotals[] =>
  db.all('SELECT * FROM speakers WHERE scope BETWEEN ? AND ?', scope ?? '', scope ?? '~');

/** Call it in a transaction. */
export function recountSpeakers(db: Database): void {
  db.run('DELETE FROM speakers');
  db.run('INSERT INTO speakers SELECT scope, speaker, count(*), sum(length) FROM turns GROUP BY scope, speaker');
}
