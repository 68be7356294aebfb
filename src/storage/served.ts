import { DAY, iso } from '../util/time.js';
import type { Database } from './database.js';

/** What hooks have given one live session. */
export interface Served {
  /** The ids of all that it was ever given. */
  memories: string[];
  /** What it has had since its last compaction: a hash of each item's text, by id. Null if that is nothing. */
  held: Record<string, string> | null;
  /** It has had its opening context since it last started or resumed. */
  started: boolean;
  prompted: boolean;
}

const KEPT_MS = 30 * DAY;

interface Row {
  memories: string;
  held: string | null;
  started: number;
  prompted: number;
}

const rowOf = (db: Database, session: string): Row | undefined =>
  db.get<Row>('SELECT * FROM served WHERE session = ?', session);

export function servedTo(db: Database, session: string): Served {
  const row = rowOf(db, session);
  return {
    memories: JSON.parse(row?.memories ?? '[]'),
    held: JSON.parse(row?.held ?? 'null'),
    started: Boolean(row?.started),
    prompted: Boolean(row?.prompted),
  };
}

/** Whether a session was ever given a note, compactions notwithstanding. Undefined if none of its hooks is on record. */
export function wasServed(db: Database, session: string, noteId: string): boolean | undefined {
  const row = rowOf(db, session);
  return row && JSON.parse(row.memories).includes(noteId);
}

/** By session. Records that are too old to be of use are dropped. */
export function saveServed(db: Database, records: Map<string, Served>, now: number): void {
  db.transaction(() => {
    db.run('DELETE FROM served WHERE at < ?', iso(now - KEPT_MS));
    for (const [session, { memories, held, started, prompted }] of records)
      db.run(
        'INSERT OR REPLACE INTO served (session, memories, held, started, prompted, at) VALUES (?, ?, ?, ?, ?, ?)',
        session,
        JSON.stringify(memories),
        held && JSON.stringify(held),
        Number(started),
        Number(prompted),
        iso(now),
      );
  });
}
