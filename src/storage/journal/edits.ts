import type { Database } from '../database.js';
import type { Change } from './changes.js';

// The `edits` table has one row for each file that a changeset touched, with its text before and after.

export const OPS = ['create', 'update', 'move', 'merge', 'replace', 'expire', 'forget', 'delete', 'restore'] as const;
export type Op = (typeof OPS)[number];

export interface NewEdit {
  /** Edits of one unit are applied and reverted together. */
  unit: string;
  op: Op;
  /** The note's id, or null for a page or a tombstone. */
  memory: string | null;
  project: string | null;
  path: string;
  /** Null where there was no file, and once the text has been erased. So is `after`. */
  before: string | null;
  after: string | null;
  /** On the removal of a note: the note that took its place. */
  successor: string | null;
}

export interface JournalEdit extends NewEdit {
  pk: number;
  reverted: 0 | 1;
  purged: 0 | 1;
}

/** SQL, for queries in storage/ only: what one edit added to memory. Once its texts are erased, stored figures stand in. */
export const ADDED_NOTES = 'coalesce(addedNotes, (after IS NOT NULL) - (before IS NOT NULL))';
export const ADDED_BYTES = 'coalesce(addedBytes, coalesce(octet_length(after), 0) - coalesce(octet_length(before), 0))';

export function insertEdit(db: Database, change: number, edit: NewEdit): void {
  db.run(
    `INSERT INTO edits (change, unit, op, memory, project, path, before, after, successor)
     VALUES (:change, :unit, :op, :memory, :project, :path, :before, :after, :successor)`,
    { change, ...edit },
  );
}

export const editsOf = (db: Database, change: Pick<Change, 'pk'>): JournalEdit[] =>
  db.all('SELECT * FROM edits WHERE change = ? ORDER BY pk', change.pk);

/** Every edit of a note, oldest first. */
export const historyOf = (db: Database, memory: string): JournalEdit[] =>
  db.all('SELECT * FROM edits WHERE memory = ? ORDER BY pk', memory);

/** Counts the changes that touched a note, so it keeps rising through a move, a removal and an undo. */
export const revisionOf = (db: Database, memory: string): number =>
  db.value('SELECT count(DISTINCT change) FROM edits WHERE memory = ?', memory) ?? 0;

/** The note that took this one's place, if its last edit was a merge or a replacement. */
export const directSuccessorOf = (db: Database, memory: string): string | undefined =>
  db.value('SELECT successor FROM edits WHERE memory = ? ORDER BY pk DESC LIMIT 1', memory);

export type Removal = JournalEdit & { memory: string; before: string };

/** The removals, not undone, of notes that had evidence and whose file held `text`. Oldest first. */
export const removalsContaining = (db: Database, text: string): Removal[] =>
  db.all(
    `SELECT * FROM edits WHERE memory IS NOT NULL AND op NOT IN ('create', 'update', 'restore', 'move') AND NOT reverted
     AND instr(before, 'evidence:') AND instr(before, ?) ORDER BY pk`,
    text,
  );

/** Notes whose last change was a person undoing a dream. The next dream must not simply do it again. */
export function undoneNotes(db: Database): Set<string> {
  const rows = db.all<{ memory: string }>(
    `SELECT DISTINCT e.memory FROM edits e JOIN changes c ON c.pk = e.change
     WHERE e.reverted = 1 AND c.cause = 'dream' AND e.memory IS NOT NULL AND NOT EXISTS (
       SELECT 1 FROM edits later JOIN changes lc ON lc.pk = later.change
       WHERE later.memory = e.memory AND later.change > e.change AND lc.cause != 'revert')`,
  );
  return new Set(rows.map((row) => row.memory));
}
