import { DreamdError } from '../base/errors.js';
import type { Edit } from './draft.js';
import { type Change, editsOf, getChange, type JournalEdit } from './journal.js';
import type { MemoryStore } from './store.js';

const conflict = (message: string, hint: string): DreamdError => new DreamdError('conflict', message, hint);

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
  if (edits.length === 0) throw conflict(`That was already reverted.`, 'To bring it back, revert the revert.');
  if (change.cause === 'erase' || edits.some((edit) => edit.purged && edit.memory !== null)) {
    throw conflict(`Change ${change.id} holds text that was erased for good.`, 'Revert its other facts one at a time.');
  }
  return edits;
}

/** Undoes a changeset, or the one fact in it that concerns `memory`, as a new changeset. */
export function revert(store: MemoryStore, id: string, memory?: string): Change {
  const change = getChange(store.db, id);
  const edits = selectEdits(editsOf(store.db, change), change, memory);
  const inverse = edits.flatMap((edit): Edit[] => {
    const { path, unit, after: before, before: after } = edit;
    const isMove = edit.op === 'move';
    const livesElsewhere =
      before === null && !isMove && edit.memory !== null && store.catalog.pathOf(edit.memory) !== undefined;
    if (edit.purged || livesElsewhere || !store.isCurrent({ path, before })) {
      // Pages follow the notes, so one that has moved on does not stand in the way.
      if (edit.memory === null) return [];
      throw conflict(
        `Memory ${edit.memory} was edited since change ${id}.`,
        'Revert the later change first, or edit the memory.',
      );
    }
    const op = isMove ? 'move' : after === null ? 'delete' : before === null ? 'restore' : 'update';
    // A note whose learning is undone must not simply be learned again from the same words.
    const retiredUntil = op === 'delete' ? store.catalog.files.get(path)?.note?.saidAt : undefined;
    return [{ path, unit, before, after, memory: edit.memory, op, retiredUntil }];
  });
  if (inverse.length === 0)
    throw conflict(`Every file of change ${id} was edited since.`, 'Revert the later changes first.');
  return store.commit(inverse, {
    cause: 'revert',
    source: id,
    alongside: () => {
      for (const edit of edits) store.db.run('UPDATE edits SET reverted = 1 WHERE pk = ?', edit.pk);
      if (change.cause !== 'revert') return;
      // Reverting a revert puts the first change back in force.
      for (const { path } of edits) {
        store.db.run(
          'UPDATE edits SET reverted = 0 WHERE path = ? AND change = (SELECT pk FROM changes WHERE id = ?)',
          path,
          change.source,
        );
      }
    },
  }) as Change;
}
