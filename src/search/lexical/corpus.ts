import type { Database } from '../../storage/database.js';
import { speakerTotals } from '../../storage/search-index/speakers.js';
import { findTimeWindow, type TimeWindow } from '../../storage/search-index/turns.js';
import { scopeTag } from '../../storage/search-index/write.js';
import { unique } from '../../util/collections.js';
import { sum } from '../../util/numbers.js';

export interface MessageFilter {
  /** Null is the sessions of no project. Undefined is all sessions. */
  project: string | null | undefined;
  since?: string | undefined;
  until?: string | undefined;
  /** Which turns can match. By default all. */
  admits?: (turn: number) => boolean;
}

/** The messages that one search looks at. BM25's totals cover only these, so no other project sways a ranking. */
export interface Corpus {
  db: Database;
  project: string | null | undefined;
  admits: (turn: number) => boolean;
  /** The index's hash of `project`. Undefined for all projects. */
  scope: string | undefined;
  /** The hash of each project that it covers. */
  scopes: string[];
  size: number;
  averageLength: number;
  speakers: string[];
  /** When a hit must have been said. */
  window: TimeWindow | undefined;
}

const END_OF_TIME = Number.MAX_SAFE_INTEGER;

function windowOf(db: Database, scopes: string[], { since, until }: MessageFilter): TimeWindow | undefined {
  if (!since && !until) return undefined;
  return findTimeWindow(db, scopes, since ? Date.parse(since) : -END_OF_TIME, until ? Date.parse(until) : END_OF_TIME);
}

export function corpusOf(db: Database, filter: MessageFilter): Corpus {
  const { project, admits = () => true } = filter;
  const scope = project === undefined ? undefined : scopeTag(project);
  const totals = speakerTotals(db, scope);
  const scopes = unique(totals.map((total) => total.scope));
  const size = sum(totals, (total) => total.turns);
  return {
    db,
    project,
    admits,
    scope,
    scopes,
    size,
    averageLength: Math.max(1, sum(totals, (total) => total.length) / Math.max(1, size)),
    speakers: unique(totals.map((total) => total.speaker)).filter(Boolean),
    window: windowOf(db, scopes, filter),
  };
}
