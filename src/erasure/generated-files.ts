import { indexPath, placeOf } from '../notes/layout.js';
import { fileStateOf } from '../notes/scan.js';
import { readSummary, type SummaryLine, TASK_LABEL, writeSummary } from '../notes/summary-file.js';
import { historyOf } from '../storage/journal/edits.js';
import { sessionsSeeing } from '../storage/sessions/erasure.js';
import { unique } from '../util/collections.js';
import { DreamdError } from '../util/errors.js';
import type { Erasure, NoteErasure } from './erasure.js';

// Erasure in the files under memory/ that no changeset covers.

export function dropSummaryLines({ store, db, note, repeatsNote, resemblesNote }: NoteErasure): void {
  const isErased = ({ label, text }: SummaryLine): boolean =>
    label === TASK_LABEL ? repeatsNote(text) : resemblesNote(text);
  for (const session of sessionsSeeing(db, note.project)) {
    const lines = readSummary(store, session);
    const kept = lines.filter((line) => !isErased(line));
    if (kept.length < lines.length) writeSummary(store, session, kept);
  }
}

/** A commit succeeds even if it cannot write MEMORY.md. An erasure must not, since that file repeats notes. */
export function rebuildIndexFiles({ store, db, noteIds }: Erasure): void {
  const places = noteIds.flatMap((id) => historyOf(db, id)).flatMap(({ path }) => placeOf(path) ?? []);
  const existing = unique(places.map(indexPath)).filter((path) => fileStateOf(store.root, path));
  const [failure] = store.rebuildIndexes(existing);
  if (failure)
    throw new DreamdError('storage_failed', `The text is not erased yet. ${failure}`, 'Mend that, then ask again.');
}
