import { type Change, getChange } from '../storage/journal/changes.js';
import type { Op } from '../storage/journal/edits.js';
import { editsOf, type JournalEdit } from '../storage/journal/edits.js';
import { clearReverted, markEditReverted, markUnitRevertedAfterNotes } from '../storage/journal/reverts.js';
import { groupBy } from '../util/collections.js';
import { conflict, DreamdError } from '../util/errors.js';
import type { Edit } from './draft.js';
import { WIKI_UNIT } from './page-updates.js';
import { revertChangedNote } from './revert-note.js';
import { restoreLines } from './revert-pages.js';
import type { MemoryStore } from './store.js';

function selectEdits(all: JournalEdit[], change: Change, memory: string | undefined): JournalEdit[] {
  const units = new Set(all.filter((edit) => memory === undefined || edit.memory === memory).map((edit) => edit.unit));
  if (units.size === 0) {
    throw new DreamdError(
      'not_found',
      `Change ${change.id} did not touch memory "${memory}".`,
      `See GET /v1/changes/${change.id}.`,
    );
  }
  const edits = all.filter((edit) => units.has(edit.unit) && !edit.reverted);
  if (edits.length === 0) throw conflict('That was undone already.', 'To bring it back, undo the undo.');
  if (change.cause === 'erase' || edits.some((edit) => edit.purged && edit.memory !== null)) {
    throw conflict('That change holds text that was erased for good.', 'Undo its other facts one at a time.');
  }
  return edits;
}

/** Whether its file is still as the edit left it, so that the earlier text can simply be written again. */
function isUntouched(store: MemoryStore, { path, after, op, memory, purged }: JournalEdit): boolean {
  const livesElsewhere =
    after === null && op !== 'move' && memory !== null && store.catalog.pathOf(memory) !== undefined;
  return !purged && !livesElsewhere && store.isCurrent({ path, before: after });
}

function inverseOp({ op, before, after }: JournalEdit): Op {
  if (op === 'move') return 'move';
  if (before === null) return 'delete';
  return after === null ? 'restore' : 'update';
}

function inverseOf(store: MemoryStore, edit: JournalEdit): Edit {
  const { path, unit, memory, after: before, before: after } = edit;
  const op = inverseOp(edit);
  // A note whose learning is undone must not simply be learned again from the same words.
  const retiredUntil = op === 'delete' ? store.catalog.files.get(path)?.note?.saidAt : undefined;
  return { path, unit, before, after, memory, op, retiredUntil };
}

function markReverted({ db }: MemoryStore, change: Change, edits: JournalEdit[]): void {
  for (const edit of edits) markEditReverted(db, edit.pk);
  // The wiki's lines are all back once the last of their notes is.
  markUnitRevertedAfterNotes(db, change.pk, WIKI_UNIT);
  // Reverting a revert puts the first change back in force.
  if (change.cause === 'revert' && change.source !== null) {
    const targets = edits.map(({ memory, path }) => memory ?? path);
    clearReverted(db, change.source, targets);
  }
}

/** Undoes a changeset, or the one fact in it that concerns `memory`, as a new changeset. */
export function revert(store: MemoryStore, id: string, memory?: string): Change {
  const change = getChange(store.db, id);
  const journal = editsOf(store.db, change);
  const edits = selectEdits(journal, change, memory);
  const inverse = [...groupBy(edits, (edit) => edit.memory ?? edit).values()].flatMap((steps) => {
    if (steps.every((step) => isUntouched(store, step))) return steps.map((step) => inverseOf(store, step));
    // A page or tombstone that has changed since is skipped. Pages are brought in line with the notes anyway.
    return steps[0]?.memory ? revertChangedNote(store, steps[0].memory, steps) : [];
  });
  if (inverse.length === 0)
    throw conflict('Later changes have left nothing of that to undo.', 'Undo those, or change the memory itself.');
  return store.commit([...inverse, ...restoreLines(store.catalog, journal, inverse)], {
    cause: 'revert',
    source: id,
    alongside: (done) => {
      if (!done) throw conflict('The notes that those pages rested on have changed.', 'Undo that first.');
      markReverted(store, change, edits);
    },
  }) as Change;
}
