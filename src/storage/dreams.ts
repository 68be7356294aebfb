import type { Database } from './database.js';

export const DREAM_STATUSES = ['pending', 'running', 'completed', 'failed', 'canceled'] as const;
export const DREAM_OUTCOMES = ['applied', 'unchanged', 'proposed', 'discarded'] as const;

export type DreamStatus = (typeof DREAM_STATUSES)[number];
export type DreamOutcome = (typeof DREAM_OUTCOMES)[number];

export interface DreamRow {
  pk: number;
  status: DreamStatus;
  outcome: DreamOutcome | null;
  /** The dream as JSON. The `status` and `outcome` columns overrule the copies in it. */
  record: string;
}

const SELECT = 'SELECT pk, status, outcome, record FROM dreams';

/** `proposal` is the JSON of the edits that wait for review. */
export function saveDreamRow(db: Database, row: Omit<DreamRow, 'pk'> & { id: string; proposal: string | null }): void {
  db.run(
    `INSERT INTO dreams (id, status, outcome, record, proposal) VALUES (:id, :status, :outcome, :record, :proposal)
     ON CONFLICT (id) DO UPDATE SET status = :status, outcome = :outcome, record = :record, proposal = :proposal`,
    row,
  );
}

export const findDreamRow = (db: Database, id: string): DreamRow | undefined => db.get(`${SELECT} WHERE id = ?`, id);

export const newestDreamRow = (db: Database, status: DreamStatus): DreamRow | undefined =>
  db.get(`${SELECT} WHERE status = ? ORDER BY pk DESC LIMIT 1`, status);

/** Oldest first. */
export const dreamRowsWithStatus = (db: Database, status: DreamStatus): DreamRow[] =>
  db.all(`${SELECT} WHERE status = ? ORDER BY pk`, status);

/** The dreams that wait for review, oldest first. */
export const proposedDreamRows = (db: Database): DreamRow[] =>
  db.all(`${SELECT} WHERE outcome = 'proposed' ORDER BY pk`);

/** One page of dreams, newest first. */
export const dreamRowsBefore = (db: Database, pk: number, limit: number): DreamRow[] =>
  db.all(`${SELECT} WHERE pk < ? ORDER BY pk DESC LIMIT ?`, pk, limit);

export const countDreams = (db: Database, status: DreamStatus): number =>
  db.value('SELECT count(*) FROM dreams WHERE status = ?', status) ?? 0;

export const countProposedDreams = (db: Database): number =>
  db.value("SELECT count(*) FROM dreams WHERE outcome = 'proposed'") ?? 0;

export const proposalJson = (db: Database, id: string): string | undefined =>
  db.value('SELECT proposal FROM dreams WHERE id = ?', id);

/** Oldest first. */
export const idsOfDreamsWithProposal = (db: Database): string[] =>
  db.all<{ id: string }>('SELECT id FROM dreams WHERE proposal IS NOT NULL ORDER BY pk').map(({ id }) => id);

/** Deletes a dream's proposal and marks the dream as discarded. */
export function eraseProposal(db: Database, id: string): void {
  db.run("UPDATE dreams SET proposal = NULL, outcome = 'discarded' WHERE id = ?", id);
}

/** As `eraseProposal`, for every proposal whose JSON contains `text`. */
export function eraseProposalsContaining(db: Database, text: string): void {
  db.run("UPDATE dreams SET proposal = NULL, outcome = 'discarded' WHERE instr(proposal, ?)", text);
}
