import type { HandEdits } from '../notes/hand-edits.js';
import type { Note } from '../notes/note.js';
import type { MemoryStore } from '../notes/store.js';
import { DreamdError, notFound } from '../util/errors.js';

export interface CurrentNoteDependencies {
  store: Pick<MemoryStore, 'catalog'>;
  handEdits: Pick<HandEdits, 'check' | 'problems'>;
}

/** The revision that a caller last saw, if it wants to be refused once the note has changed. */
export type ExpectedRevision = number | string | undefined;

/** The note as it is on disk now, so that a write starts from a hand edit that the watcher has not yet reported. */
export function currentNote(
  { store, handEdits }: CurrentNoteDependencies,
  id: string,
  ifRevision?: ExpectedRevision,
): Note {
  const path = store.catalog.pathOf(id);
  if (path) handEdits.check([path]);
  const problem = handEdits.problems.get(path ?? '');
  if (problem) throw new DreamdError('conflict', problem, 'Mend the file, or delete it.');
  const note = store.catalog.note(id);
  if (!note) throw notFound('memory', id, '/v1/memories');
  if (ifRevision !== undefined && String(ifRevision) !== String(note.revision)) {
    throw new DreamdError(
      'revision_mismatch',
      `Memory ${id} is at revision ${note.revision}, not ${ifRevision}.`,
      'Read it again, then retry.',
    );
  }
  return note;
}
