import type { Edit } from '../notes/draft.js';
import type { Scope } from '../notes/layout.js';
import type { Database } from '../storage/database.js';
import {
  type DreamOutcome,
  type DreamRow,
  type DreamStatus,
  dreamRowsWithStatus,
  findDreamRow,
  newestDreamRow,
  proposalJson,
  proposedDreamRows,
  saveDreamRow,
} from '../storage/dreams.js';
import { type ErrorCode, notFound } from '../util/errors.js';

export const PHASES = ['orient', 'gather', 'consolidate', 'prune'] as const;

export type Counts = Record<string, number>;

export interface Phase {
  name: (typeof PHASES)[number];
  startedAt: string;
  ms: number;
  counts: Counts;
}

export interface DreamRequest {
  trigger: 'manual' | 'schedule';
  /** Null dreams over every scope. A project's scope includes its sub-agents. */
  scope: Scope | null;
  sessions: string[] | null;
  instructions: string | null;
  review: boolean;
}

/** A dream's stored record. It names notes by id and never quotes them, so that a purge has nothing to erase here. */
export interface Dream extends DreamRequest {
  id: string;
  status: DreamStatus;
  outcome: DreamOutcome | null;
  phases: Phase[];
  /** The changesets from the waiting sessions that it read first. Discarding the dream does not take them back. */
  extractions: string[];
  change: string | null;
  /** Why the guard held it for review. */
  guard: string[];
  /** Notes that changed between the snapshot and the apply, and were left as they are. */
  skipped: string[];
  warnings: string[];
  /** The positions in `warnings` of those about conflicting notes. Older records lack it: see `conflictWarnings`. */
  conflicts?: number[];
  /** For each session, the pk of the last typed message that its model read. They count as read once it is applied. */
  readUpTo?: number[] | undefined;
  /** On a proposal that no person discarded: the dream that took its place. */
  replacedBy?: string;
  error: { code: ErrorCode; message: string; hint: string } | null;
  createdAt: string;
  finishedAt: string | null;
}

export const dreamOf = ({ status, outcome, record }: DreamRow): Dream => ({
  extractions: [],
  ...JSON.parse(record),
  status,
  outcome,
});

export function saveDream(db: Database, dream: Dream, proposal: Edit[] | null = null): void {
  const { id, status, outcome } = dream;
  saveDreamRow(db, {
    id,
    status,
    outcome,
    record: JSON.stringify(dream),
    proposal: proposal && JSON.stringify(proposal),
  });
}

export function getDream(db: Database, id: string): Dream {
  const row = findDreamRow(db, id);
  if (!row) throw notFound('dream', id, '/v1/dreams');
  return dreamOf(row);
}

export function newestDream(db: Database, status: DreamStatus): Dream | undefined {
  const row = newestDreamRow(db, status);
  return row && dreamOf(row);
}

/** Oldest first. */
export const dreamsWithStatus = (db: Database, status: DreamStatus): Dream[] =>
  dreamRowsWithStatus(db, status).map(dreamOf);

/** The dreams that wait for review, oldest first. */
export const proposedDreams = (db: Database): Dream[] => proposedDreamRows(db).map(dreamOf);

export const proposedEdits = (db: Database, id: string): Edit[] => JSON.parse(proposalJson(db, id) ?? '[]');

/** Warns that a note which is still served disagrees with another note, or with the repository. */
export function warnOfConflict(dream: Dream, warning: string): void {
  dream.conflicts = [...(dream.conflicts ?? []), dream.warnings.length];
  dream.warnings.push(warning);
}

/** The warnings that `warnOfConflict` added. They need a person's attention after the dream is over. */
export function conflictWarnings({ warnings, conflicts }: Dream): string[] {
  if (conflicts) return conflicts.flatMap((index) => warnings[index] ?? []);
  // A record from before `conflicts` existed has only the wording of that time to go by.
  return warnings.filter((warning) => warning.startsWith('Memory '));
}

export const usedModel = ({ phases }: Dream): boolean => phases.some(({ counts }) => Boolean(counts.modelCalls));

/** Whether a scope is within the dream's. */
export const covers = ({ scope }: Pick<Dream, 'scope'>, other: Scope): boolean =>
  scope === null || (scope.project === other.project && (scope.subagent === null || scope.subagent === other.subagent));
