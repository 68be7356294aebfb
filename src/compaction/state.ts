import {
  compactionJson,
  eraseSummariesContaining,
  fitStateJson,
  saveCompactionJson,
  saveFitStateJson,
} from '../storage/compaction.js';
import type { Database } from '../storage/database.js';
import type { Session } from '../storage/sessions/sessions.js';

// These types are stored as JSON, so their keys cannot change. In a key, "line" means an entry's id.

/** A message that the caller has sent at some time. Its id is its index in `FitState.entries`, and never changes. */
export interface Entry {
  /** A hash of the message that stays the same when a layer changes it, or when `cache_control` moves. */
  key: string;
  /** A hash of its tool inputs and results as they were last stored. */
  tools?: string;
  /** The id of the entry that it first followed, or -1. */
  after: number;
  /** It holds a tool result with `is_error`. */
  failed?: true;
  /** It has been in `keep`, and so was sent in full. It stays in full, or the cached prefix would change. */
  whole?: true;
  /** The ids of its tool results that were cleared as old. */
  cleared?: string[];
  /** The ids of its tool results that were truncated for lack of room. */
  squeezed?: string[];
  /** For an answer with thinking: a checksum of the messages that the model had read when it wrote it. */
  prefix?: number;
  /** The same checksum, for the last result that ended with this message. */
  nextPrefix?: number;
  /** Its thinking is left out. It stays out, or the API would refuse the thinking that was written since. */
  thinkingDropped?: true;
}

/** What one result of `fit` held, and its estimated size. The next call's `usage` is compared with it. */
export interface ResultSize {
  usable: number;
  /** The highest entry id in the result. */
  lastLine: number;
  compaction: string | null;
  /** The estimated tokens of the system prompt and the tools. */
  overhead: number;
  /** The estimated tokens of the whole request. */
  estimate: number;
}

/** The API's own token count of a result, by which later estimates of the same messages are corrected. */
export interface Calibration extends ResultSize {
  counted: number;
  /** The API's count of the answer to that result. */
  reply?: { line: number; tokens: number };
}

/** What a session remembers between calls of `fit`. */
export interface FitState {
  entries: Entry[];
  /** The entry ids of the current conversation, in order, without those that an edit or a rewind took away. */
  path: number[];
  /** The id of the compaction in force. */
  compaction: string | null;
  calledAt?: number;
  /** Describes the last result. */
  returned?: ResultSize;
  measure?: Calibration;
  /** How often in a row the model has failed to write a summary. */
  failures: number;
}

/** A text that replaces the oldest messages of a conversation. */
export interface Compaction {
  id: string;
  layer: 'note' | 'summary' | 'snip';
  /** Made from redacted text only. Empty once it has been erased. */
  text: string;
  /** The entry ids at the start of the path that the text replaces. */
  covers: number[];
  /** Those of `covers` whose messages stay in the conversation all the same. */
  kept: number[];
  /** How many of `kept` come before the text. */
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

/** A summary includes the memory context, so erasing a note erases the summaries that quote it. */
export function eraseSummariesQuoting(db: Database, body: string): void {
  const [firstLine = ''] = body.trim().split('\n');
  eraseSummariesContaining(db, firstLine);
}

/** The entry id of a message that `fit` stored. The message's own id begins with that number plus one. */
export function entryIdOf(messageId: string): number | undefined {
  const digits = /^(\d+)-[0-9a-f]{8}\b/.exec(messageId)?.[1];
  return digits === undefined ? undefined : Number(digits) - 1;
}
