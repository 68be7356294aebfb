import type { Project } from '../projects/directory.js';
import type { Database } from '../storage/database.js';
import { markChangeReverted } from '../storage/journal/reverts.js';
import {
  findMergeInForce,
  findMergeOfChange,
  insertMerge,
  type MergeRow,
  moveRetiredBack,
  moveSessionsBack,
  moveTeamBack,
  unfinishedMergeRows,
} from '../storage/project-merges.js';

// The record of each merge of two projects, with all that it takes to undo it.

/** What a merge moved besides files, and how the two projects stood before it. */
export interface Moved {
  source: Project;
  target: Project;
  sessions: string[];
  /** The ids of its rows in `retired`. */
  retired: string[];
  hadTeam: boolean;
}

export interface Merge extends Omit<MergeRow, 'record'> {
  moved: Moved;
}

const mergeOf = ({ record, ...row }: MergeRow): Merge => ({ ...row, moved: JSON.parse(record) });

/** The last merge of this project into another, unless it was undone. */
export function mergeInForce(db: Database, source: string): Merge | undefined {
  const row = findMergeInForce(db, source);
  return row && mergeOf(row);
}

/** The merge that this changeset made, or undid. */
export function mergeOfChange(db: Database, change: string): Merge | undefined {
  const row = findMergeOfChange(db, change);
  return row && mergeOf(row);
}

export const unfinishedMerges = (db: Database): Merge[] => unfinishedMergeRows(db).map(mergeOf);

export function addMerge(db: Database, at: string, change: string | null, moved: Moved): void {
  insertMerge(db, { source: moved.source.id, target: moved.target.id, at, change, record: JSON.stringify(moved) });
}

/** Gives the source its rows again. Call it in the transaction that moves its files back. */
export function moveRowsBack(db: Database, merge: Merge): void {
  const { moved, change } = merge;
  moveSessionsBack(db, merge, moved.sessions);
  moveRetiredBack(db, merge, moved.retired);
  if (moved.hadTeam) moveTeamBack(db, merge);
  if (change !== null) markChangeReverted(db, change);
}
