import {
  compactionJson,
  eraseSummariesContaining,
  fitStateJson,
  saveCompactionJson,
  saveFitStateJson,
} from '../storage/compaction.js';
import type { Database } from '../storage/database.js';
import type { Session } from '../storage/sessions.js';

/** One message that the caller has sent at some time. Its line is its index among the entries, and never changes. */
export interface Entry {
  /** A hash that no layer changes, and neither does moving `cache_control`. */
  key: string;
  /** A hash of its tool inputs and results as they were last stored. */
  tools?: string;
  /** The line that it first followed, or -1. */
  after: number;
  /** It holds a tool result with `is_error`. */
  failed?: true;
  /** It has been in `keep`, and so went out whole. It stays so, or the prefix would change. */
  whole?: true;
  /** The tool results that `micro` cleared, and those that were persisted for lack of room. */
  cleared?: string[];
  squeezed?: string[];
  /** For an answer with thinking: a checksum of the messages that the model had read when it wrote it. */
  prefix?: number;
  /** The same checksum of the last result that ended with this message. */
  nextPrefix?: number;
  /** Its thinking is left out. It stays so, or the API would refuse the thinking that was written since. */
  thinkingDropped?: true;
}

/** What one result held, with its estimated size, for the `usage` that will describe it. */
export interface Returned {
  usable: number;
  lastLine: number;
  compaction: string | null;
  overhead: number;
  estimate: number;
}

/** The API's count of a result, as a factor on the estimate of all that was in it. */
export interface Measure extends Returned {
  counted: number;
  /** The API's count of the answer to it. */
  reply?: { line: number; tokens: number };
}

export interface FitState {
  entries: Entry[];
  /** The lines of the conversation as it now stands, without those that an edit or a rewind took away. */
  path: number[];
  compaction: string | null;
  calledAt?: number;
  returned?: Returned;
  measure?: Measure;
  /** How often in a row the model has failed to write a summary. */
  failures: number;
}

export interface Compaction {
  id: string;
  layer: 'note' | 'summary' | 'snip';
  /** Made from redacted text only. Empty once it has been erased. */
  text: string;
  /** The start of the path that it stands for. */
  covers: number[];
  /** Those of them that stay, of which the first `lead` come before the text. */
  kept: number[];
  lead: number;
}

export function loadState(db: Database, session: Session | undefined): FitState {
  const json = session && fitStateJson(db, session.pk);
  return json ? JSON.parse(json) : { entries: [], path: [], compaction: null, failures: 0 };
}

const lastSaved = new WeakMap<FitState, string>();

/** An unchanged state costs no write. */
export function saveState(db: Database, session: Session, state: FitState): void {
  const json = JSON.stringify(state);
  if (json === lastSaved.get(state)) return;
  saveFitStateJson(db, session.pk, json);
  lastSaved.set(state, json);
}

export function findCompaction(db: Database, session: Session | undefined, id: string | null): Compaction | undefined {
  const json = session && id && compactionJson(db, session.pk, id);
  return json ? JSON.parse(json) : undefined;
}

export function saveCompaction(db: Database, session: Session, compaction: Compaction): void {
  saveCompactionJson(db, session.pk, compaction.id, JSON.stringify(compaction));
}

/** A summary brings the memory context with it, so erasing a note erases the summaries that quote it. */
export function eraseSummariesQuoting(db: Database, body: string): void {
  const [firstLine = ''] = body.trim().split('\n');
  eraseSummariesContaining(db, firstLine);
}

/** The line of a stored message, whose id opens with it, counted from 1. */
export function lineOf(messageId: string): number | undefined {
  const place = /^(\d+)-[0-9a-f]{8}\b/.exec(messageId)?.[1];
  return place === undefined ? undefined : Number(place) - 1;
}
