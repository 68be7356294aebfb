import type { Database } from '../storage/database.js';
import { type Change, insertChange } from '../storage/journal/changes.js';
import { insertEdit } from '../storage/journal/edits.js';
import { newId } from '../util/ids.js';
import type { Edit } from './draft.js';
import { placeOf } from './layout.js';

/** Adds a changeset to the journal. Call it in the transaction that saves its files. */
export function recordChange(db: Database, facts: Pick<Change, 'at' | 'cause' | 'source'>, edits: Edit[]): Change {
  const id = newId('c');
  const pk = insertChange(db, { id, ...facts });
  for (const { unit, op, memory, path, before, after, successor = null } of edits) {
    const project = placeOf(path)?.project ?? null;
    insertEdit(db, pk, { unit, op, memory, project, path, before, after, successor });
  }
  return { pk, id, ...facts };
}
