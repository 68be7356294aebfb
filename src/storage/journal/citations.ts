import type { Database } from '../database.js';

export interface EarlierVersion {
  pk: number;
  /** Null unless the edit was made since the given time, to a note that had evidence. */
  before: string | null;
}

/** One row for each edit after the pk `after`, oldest first. */
export const earlierVersionsWithEvidence = (db: Database, after: number, since: string): EarlierVersion[] =>
  db.all(
    `SELECT e.pk, iif(c.at >= :since AND memory IS NOT NULL AND instr(before, 'evidence:'), before, NULL) AS before
     FROM edits e JOIN changes c ON c.pk = e.change WHERE e.pk > :after ORDER BY e.pk`,
    { after, since },
  );
