import type { Call } from '../api/invoke.js';
import type { Route } from '../api/operation.js';
import type { Env } from '../config/home.js';
import type { Settings } from '../config/settings.js';
import type { Recall } from '../context/usage.js';
import type { Scope } from '../notes/layout.js';
import type { Project } from '../projects/directory.js';
import type { Location } from '../projects/git.js';
import type { Nearest, NearestRequest } from '../search/vector/protocol.js';
import type { Metric } from '../services/metrics.js';
import type { Served } from '../storage/served.js';

// What the serving thread and the writer thread say to each other. All of it must survive a structured clone.

/** What the serving thread must know of the writer without asking, since the writer may be too busy to answer. */
export interface WriterState {
  hasBulkWork: boolean;
  hasChangedTranscripts: boolean;
  hasUnwrittenSummaries: boolean;
  /** Null while no model chooses notes. */
  chooseDeadlineMs: number | null;
  /** Null while search by meaning is off. */
  embeddings: { deadlineMs: number; hasReranker: boolean } | null;
}

/** What reads leave behind. */
export interface ReadEffects {
  /** By context window. */
  served: Map<string, Served>;
  /** The project of each read, which is undefined for a read of every scope. */
  reads: (string | null | undefined)[];
  recalls: Recall[];
  hasSessionStarted: boolean;
}

/** In the order of their calls. */
export interface WriterLifecycle {
  /** Opens the database, and migrates it. */
  open(env: Env, settings: Settings): void;
  /** Finishes what a crash cut off, and takes in hand edits. Returns the routes of the writer's operations. */
  recover(): Promise<Route[]>;
  /** Starts the schedules, queues and watchers. */
  startWork(): void;
  /** Ends them, and with them any long request. */
  stopWork(): Promise<void>;
  close(): Promise<void>;
}

export interface WriterRequests {
  /** `upload` is the number under which `nextChunk` gives the request's body. */
  invoke(call: Call, upload: number | undefined): Promise<unknown>;
  readMetrics(): Metric[];

  // A context or a search waits a short time for these.
  drainSpool(): Promise<void>;
  learnLatest(project: string | null): Promise<void>;
  flushSummaries(): void;
  chooseNotes(goal: string, scopes: Scope[]): Promise<string[] | undefined>;
  nearest(request: NearestRequest): Promise<Nearest | null>;
  score(q: string, passages: string[]): Promise<number[] | null>;

  // What reads leave to be done or stored. None waits for it.
  /** Returns whether the served records were stored. */
  recordReads(effects: ReadEffects): boolean;
  addProjectPlace(id: string, location: Location): void;
  reportDamage(message: string): void;
}

export type WriterFunctions = WriterLifecycle & WriterRequests;

/** Changes that the serving thread cannot see in SQLite. Each arrives before the answer to the write that made it. */
export interface ReplicaUpdates {
  setHidden(path: string, isHidden: boolean): void;
  markSummaryChanged(project: string | null): void;
  markAllSummariesChanged(): void;
  setProject(project: Project): void;
  setMovedFolder(from: string, to: string): void;
}

export interface ServerFunctions extends ReplicaUpdates {
  setState(state: WriterState): void;
  /** Undefined at the end of the body. */
  nextChunk(upload: number): Promise<Uint8Array | undefined>;
}
