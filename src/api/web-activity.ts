import { ADDED_BYTES, ADDED_NOTES } from '../notes/journal.js';
import { DAY, iso } from '../util/time.js';
import type { Services } from './services.js';

export interface DayOfActivity {
  day: string;
  memories: number;
  bytes: number;
  recalls: number;
  tokens: number;
}

type Growth = Pick<DayOfActivity, 'day' | 'memories' | 'bytes'>;

const GROWTH = `
  SELECT substr(c.at, 1, 10) AS day, total(${ADDED_NOTES}) AS memories, total(${ADDED_BYTES}) AS bytes
  FROM changes c CROSS JOIN edits e ON e.change = c.pk
  WHERE c.at >= ? AND e.memory IS NOT NULL GROUP BY day`;

/** The last `count` days in UTC, oldest first. Past sizes come from walking the journal back from the present one. */
export function activityByDay({ db, store, usage, spend, clock }: Services, count: number): DayOfActivity[] {
  const now = clock();
  const newestFirst = Array.from({ length: count }, (_, ago) => iso(now - ago * DAY).slice(0, 10));
  const firstDay = newestFirst.at(-1) ?? '';
  const growth = new Map(db.all<Growth>(GROWTH, firstDay).map((row) => [row.day, row]));
  const tokens = new Map(spend.byDay(firstDay).map((row) => [row.day, row.tokens]));
  const files = [...store.catalog.files.values()].filter((file) => file.note);
  let memories = files.length;
  let bytes = files.reduce((sum, file) => sum + Buffer.byteLength(file.content), 0);
  return newestFirst
    .map((day) => {
      const activity = { day, memories, bytes, recalls: usage.readsOn(day), tokens: tokens.get(day) ?? 0 };
      memories = Math.max(0, memories - (growth.get(day)?.memories ?? 0));
      bytes = Math.max(0, bytes - (growth.get(day)?.bytes ?? 0));
      return activity;
    })
    .reverse();
}
