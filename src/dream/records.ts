import type { Edit } from '../notes/draft.js';
import type { Scope } from '../notes/layout.js';
import type { Database } from '../storage/database.js';
import { type ErrorCode, notFound } from '../util/errors.js';

export const DREAM_STATUSES = ['pending', 'running', 'completed', 'failed', 'canceled'] as const;
export const DREAM_OUTCOMES = ['applied', 'unchanged', 'proposed', 'discarded'] as const;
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
  /** Null dreams over every scope. A project's scope takes in its sub-agents. */
  scope: Scope | null;
  sessions: string[] | null;
  instructions: string | null;
  review: boolean;
}

/** It names notes by id and never quotes them, so that a purge has nothing to erase here. */
export interface Dream extends DreamRequest {
  id: string;
  status: (typeof DREAM_STATUSES)[number];
  outcome: (typeof DREAM_OUTCOMES)[number] | null;
  phases: Phase[];
  /** The changesets from the waiting sessions that it read first. Discarding the dream does not take them back. */
  extractions: string[];
  change: string | null;
  /** Why the guard held it for review. */
  guard: string[];
  /** Notes that changed between the snapshot and the apply, and were left as they are. */
  skipped: string[];
  warnings: string[];
  /** For each session, the pk of the last typed message that its model read. They count as read once it is applied. */
  readUpTo?: number[] | undefined;
  /** On a proposal that no person discarded: the dream that took its place. */
  replacedBy?: string;
  error: { code: ErrorCode; message: string; hint: string } | null;
  createdAt: string;
  finishedAt: string | null;
}

export interface DreamRow {
  pk: number;
  status: Dream['status'];
  outcome: Dream['outcome'];
  record: string;
}

export const dreamOf = ({ status, outcome, record }: DreamRow): Dream => ({
  extractions: [],
  ...JSON.parse(record),
  status,
  outcome,
});

export function saveDream(db: Database, dream: Dream, proposal: Edit[] | null = null): void {
  db.run(
    `INSERT INTO dreams (id, status, outcome, record, proposal) VALUES (:id, :status, :outcome, :record, :proposal)
     ON CONFLICT (id) DO UPDATE SET status = :status, outcome = :outcome, record = :record, proposal = :proposal`,
    {
      id: dream.id,
      status: dream.status,
      outcome: dream.outcome,
      record: JSON.stringify(dream),
      proposal: proposal && JSON.stringify(proposal),
    },
  );
}

/** Oldest first. `condition` is SQL of this program, never a caller's text. */
export const dreamsWhere = (db: Database, condition: string, ...params: string[]): Dream[] =>
  db
    .all<DreamRow>(`SELECT pk, status, outcome, record FROM dreams WHERE ${condition} ORDER BY pk`, ...params)
    .map(dreamOf);

export function getDream(db: Database, id: string): Dream {
  const [dream] = dreamsWhere(db, 'id = ?', id);
  if (!dream) throw notFound('dream', id, '/v1/dreams');
  return dream;
}

export const newestDream = (db: Database, status: string): Dream | undefined =>
  dreamsWhere(db, 'pk = (SELECT max(pk) FROM dreams WHERE status = ?)', status)[0];

export const proposalOf = (db: Database, id: string): Edit[] =>
  JSON.parse(db.value<string>('SELECT proposal FROM dreams WHERE id = ?', id) ?? '[]');

export const usedModel = ({ phases }: Dream): boolean => phases.some(({ counts }) => Boolean(counts.modelCalls));

export const covers = ({ scope }: Pick<Dream, 'scope'>, other: Scope): boolean =>
  scope === null || (scope.project === other.project && (scope.subagent === null || scope.subagent === other.subagent));
