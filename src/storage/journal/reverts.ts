import type { Database } from '../database.js';

// The `reverted` flag of edits.

export function markEditReverted(db: Database, pk: number): void {
  db.run('UPDATE edits SET reverted = 1 WHERE pk = ?', pk);
}

export function markChangeReverted(db: Database, changeId: string): void {
  db.run('UPDATE edits SET reverted = 1 WHERE change = (SELECT pk FROM changes WHERE id = ?)', changeId);
}

/** Marks one unit of a changeset, but only if all the changeset's edits of notes have been reverted. */
export function markUnitRevertedAfterNotes(db: Database, change: number, unit: string): void {
  db.run(
    `UPDATE edits SET reverted = 1 WHERE change = :change AND unit = :unit
     AND NOT EXISTS (SELECT 1 FROM edits WHERE change = :change AND memory IS NOT NULL AND NOT reverted)`,
    { change, unit },
  );
}

/** `targets` are ids of notes, and paths of other files. */
export function clearReverted(db: Database, changeId: string, targets: string[]): void {
  db.run(
    `UPDATE edits SET reverted = 0 WHERE change = (SELECT pk FROM changes WHERE id = ?)
     AND coalesce(memory, path) IN (SELECT value FROM json_each(?))`,
    changeId,
    JSON.stringify(targets),
  );
}
