import { unique } from '../base/collections.js';
import type { Database } from '../base/database.js';
import { scopeMark } from '../text/search-index.js';
import { sum } from './numbers.js';

export interface MessageFilter {
  /** Null is the sessions of no project. Undefined is all sessions. */
  project: string | null | undefined;
  since?: string | undefined;
  until?: string | undefined;
  /** Which turns can match. By default all. */
  admits?: (turn: number) => boolean;
}

/** The messages that one search looks at. Its totals are their own, so no other project sways a ranking. */
export interface Corpus {
  db: Database;
  project: string | null | undefined;
  admits: (turn: number) => boolean;
  scope: string | undefined;
  /** Each scope that it covers. */
  scopes: string[];
  size: number;
  averageLength: number;
  speakers: string[];
  /** The times between which a hit must have been said, both included. */
  window: [number, number] | undefined;
}

const END_OF_TIME = Number.MAX_SAFE_INTEGER;

export function corpusOf(db: Database, { project, since, until, admits = () => true }: MessageFilter): Corpus {
  const scope = project === undefined ? undefined : scopeMark(project);
  const totals = db.all<{ scope: string; speaker: string; turns: number; length: number }>(
    'SELECT * FROM speakers WHERE scope BETWEEN ? AND ?',
    ...[scope ?? '', scope ?? '~'],
  );
  const size = sum(totals, (total) => total.turns);
  return {
    db,
    project,
    admits,
    scope,
    scopes: unique(totals.map((total) => total.scope)),
    size,
    averageLength: Math.max(1, sum(totals, (total) => total.length) / Math.max(1, size)),
    speakers: unique(totals.map((total) => total.speaker)).filter(Boolean),
    window:
      since || until ? [since ? Date.parse(since) : -END_OF_TIME, until ? Date.parse(until) : END_OF_TIME] : undefined,
  };
}
