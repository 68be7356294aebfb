import type { Database } from '../database.js';
import { ADDED_BYTES, ADDED_NOTES } from './edits.js';

/** How many notes, and how many bytes of their files, one day added. Both are negative if more was removed. */
export interface Growth {
  day: string;
  notes: number;
  bytes: number;
}

/** Days are in UTC. */
export const growthByDay = (db: Database, firstDay: string): Growth[] =>
  db.all(
    `SELECT substr(c.at, 1, 10) AS day, total(${ADDED_NOTES}) AS notes, total(${ADDED_BYTES}) AS bytes
     FROM changes c CROSS JOIN edits e ON e.change = c.pk
     WHERE c.at >= ? AND e.memory IS NOT NULL GROUP BY day`,
    firstDay,
  );
