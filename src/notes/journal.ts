import type { Database } from '../storage/database.js';
import { notFound } from '../util/errors.js';
import { newId } from '../util/ids.js';
import type { Edit } from './draft.js';
import { placeOf } from './layout.js';

export const CAUSES = ['api', 'agent', 'import', 'extract', 'dream', 'hand-edit', 'revert', 'erase', 'sync'] as const;
export type Cause = (typeof CAUSES)[number];

export interface Change {
  pk: number;
  id: string;
  at: string;
  cause: Cause;
  /** The session, dream or change behind it. */
  source: string | null;
}

export interface JournalEdit extends Omit<Edit, 'successor'> {
  pk: number;
  successor: string | null;
  project: string | null;
  reverted: 0 | 1;
  purged: 0 | 1;
}

export function recordChange(db: Database, facts: Pick<Change, 'at' | 'cause' | 'source'>, edits: Edit[]): Change {
  const id = newId('c');
  const pk = db.insert('INSERT INTO changes (id, at, cause, source) VALUES (:id, :at, :cause, :source)', {
    id,
    ...facts,
  });
  for (const { unit, op, memory, path, before, after, successor = null } of edits) {
    db.run(
      `INSERT INTO edits (change, unit, op, memory, project, path, before, after, successor)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
      ...[pk, unit, op, memory, placeOf(path)?.project ?? null, path, before, after, successor],
    );
  }
  return { pk, id, ...facts };
}

export function getChange(db: Database, id: string): Change {
  const change = db.get<Change>('SELECT * FROM changes WHERE id = ?', id);
  if (!change) throw notFound('change', id, '/v1/changes');
  return change;
}

export const editsOf = (db: Database, change: Pick<Change, 'pk'>): JournalEdit[] =>
  db.all('SELECT * FROM edits WHERE change = ? ORDER BY pk', change.pk);

export const historyOf = (db: Database, memory: string): JournalEdit[] =>
  db.all('SELECT * FROM edits WHERE memory = ? ORDER BY pk', memory);

/** SQL for what one edit added to memory. Once its texts are erased, the stored figures stand for them. */
export const ADDED_NOTES = 'coalesce(addedNotes, (after IS NOT NULL) - (before IS NOT NULL))';
export const ADDED_BYTES = 'coalesce(addedBytes, coalesce(octet_length(after), 0) - coalesce(octet_length(before), 0))';

/** Counts the changes that touched a note, so it keeps rising through a move, a removal and an undo. */
export const revisionOf = (db: Database, memory: string): number =>
  db.value('SELECT count(DISTINCT change) FROM edits WHERE memory = ?', memory) ?? 0;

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
