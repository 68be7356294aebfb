import { type Evidence, type Note, triggersOf } from '../notes/note.js';
import type { MemoryReader } from '../notes/reader.js';
import type { Database } from '../storage/database.js';
import {
  addRepeat,
  lastRepeats,
  type RepeatCounts,
  repeatsByNote,
  repeatsByWeek,
  repeatsVersion,
} from '../storage/repeats.js';
import { wasServed } from '../storage/served.js';
import { memoize } from '../util/collections.js';
import { digest } from '../util/ids.js';
import { DAY, iso } from '../util/time.js';

// A repeat is the person saying again what a served note already held. It is the measure of whether memory helps: either
// the agent was not given the note, or it was given it and that made no difference.

const WEEK = 7 * DAY;

const wordingOf = (note: Note): string => digest(JSON.stringify([note.body, triggersOf(note)]), 12);

/** What ranking and review need of the table, which they ask for at every request. */
interface Known {
  /** The ids of the notes that were repeated in a session which had not been given them. */
  unserved: Set<string>;
  /** By note id: the last repeat in a session which had been given it. */
  ignored: Map<string, { at: string; wording: string }>;
}

const cacheOf = memoize((_: Database): { version?: number; known?: Known } => ({}));

function knownIn(db: Database): Known {
  const cache = cacheOf(db);
  const version = repeatsVersion(db);
  if (cache.known && cache.version === version) return cache.known;
  const rows = lastRepeats(db);
  cache.version = version;
  cache.known = {
    unserved: new Set(rows.filter((row) => !row.wasServed).map((row) => row.memory)),
    ignored: new Map(rows.filter((row) => row.wasServed).map((row) => [row.memory, row])),
  };
  return cache.known;
}

/** The same set is returned until a repeat is recorded. */
export const repeatedUnserved = (db: Database): ReadonlySet<string> => knownIn(db).unserved;

/** Whether the person had to repeat it though the agent had it, and has since neither changed it nor let it stand. */
export function wasIgnored(db: Database, note: Note): boolean {
  const last = knownIn(db).ignored.get(note.id);
  return last !== undefined && last.at > (note.reviewedAt ?? '') && last.wording === wordingOf(note);
}

export interface SaidAgain {
  /** As it was before these words were read. */
  note: Note;
  evidence: Evidence[];
}

/** Call it once what was learned is committed. Words from before the note existed, as in an import, are no repeat. */
export function recordRepeats({ db, catalog }: MemoryReader, items: SaidAgain[]): void {
  for (const { note, evidence } of items) {
    const current = catalog.note(note.id);
    if (!current || note.pending || note.author === 'agent') continue;
    for (const { session, at = '', automated } of evidence) {
      if (automated || at <= note.createdAt || session === note.evidence[0]?.session) continue;
      addRepeat(db, session, {
        memory: note.id,
        at,
        wasServed: wasServed(db, session, note.id),
        wording: wordingOf(current),
      });
    }
  }
}

/** The Mondays, in UTC, on which the last `count` weeks began. Oldest first. */
function mondays(now: number, count: number): string[] {
  const monday = now - ((new Date(now).getUTCDay() + 6) % 7) * DAY;
  return Array.from({ length: count }, (_, at) => iso(monday - (count - 1 - at) * WEEK).slice(0, 10));
}

export interface RepeatReport {
  weeks: (RepeatCounts & { week: string })[];
  /** Those that are still there, most repeated first. */
  notes: (RepeatCounts & { note: Note; last: string })[];
}

export function repeatReport({ db, catalog }: MemoryReader, now: number, weekCount: number): RepeatReport {
  const weeks = mondays(now, weekCount);
  const [since = ''] = weeks;
  const byWeek = repeatsByWeek(db, since);
  return {
    weeks: weeks.map((week) => byWeek.find((row) => row.week === week) ?? { week, served: 0, unserved: 0, unknown: 0 }),
    notes: repeatsByNote(db, since).flatMap(({ memory, ...counts }) => {
      const note = catalog.note(memory);
      return note ? { ...counts, note } : [];
    }),
  };
}
