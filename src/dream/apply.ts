import { recordRepeats } from '../context/repeats.js';
import type { Edit } from '../notes/draft.js';
import { placeOf } from '../notes/layout.js';
import type { Evidence, Note } from '../notes/note.js';
import type { MemoryStore } from '../notes/store.js';
import { advanceDreamedUpTo } from '../storage/sessions/dreams.js';
import { plural } from '../text/strings.js';
import { unique } from '../util/collections.js';
import type { HeldLock } from './lock.js';
import { type Dream, saveDream } from './records.js';

/** The edits of each unit in which a file has changed since the snapshot, or whose successor is gone. */
export function outdatedEdits({ catalog }: MemoryStore, edits: Edit[], isCurrent: (edit: Edit) => boolean): Edit[] {
  const written = new Set(noteIdsOf(edits));
  const hasSuccessor = ({ successor }: Edit): boolean =>
    !successor || written.has(successor) || catalog.note(successor) !== undefined;
  const units = new Set(edits.filter((edit) => !isCurrent(edit) || !hasSuccessor(edit)).map((edit) => edit.unit));
  return edits.filter((edit) => units.has(edit.unit));
}

export const noteIdsOf = (edits: Edit[]): string[] => unique(edits.flatMap((edit) => edit.memory ?? []));

/**
 * Commits a dream's edits as one changeset, and its record with them. An outdated unit is skipped whole, so a hand edit
 * wins and a merge is never half done.
 */
export function applyDream(
  store: MemoryStore,
  dream: Dream,
  edits: Edit[],
  lock: HeldLock,
  alongside?: () => void,
): Dream {
  const outdated = new Set(outdatedEdits(store, edits, (edit) => store.isCurrent(edit)));
  const skipped = noteIdsOf([...outdated]);
  const pages = [...outdated].filter(({ path }) => placeOf(path)?.kind === 'page').length;
  const warnings = [
    ...dream.warnings,
    ...(pages > 0 ? [`Left out ${plural(pages, 'wiki page')} that changed in the meantime.`] : []),
  ];
  const earlier = noteIdsOf(edits).flatMap((id) => store.catalog.note(id) ?? []);
  let applied = dream;
  store.commit(
    edits.filter((edit) => !outdated.has(edit)),
    {
      cause: 'dream',
      source: dream.id,
      alongside: (change) => {
        lock.assertHeld();
        const outcome = change || dream.extractions.length > 0 ? 'applied' : 'unchanged';
        applied = { ...dream, outcome, change: change?.id ?? null, skipped, warnings };
        saveDream(store.db, applied);
        // Only now, so that the next dream reads again what a discarded one read.
        advanceDreamedUpTo(store.db, dream.readUpTo ?? []);
        alongside?.();
      },
    },
  );
  // A dream finds repeats that extraction took for a new note, or did not take at all.
  const newEvidence = (note: Note): Evidence[] =>
    store.catalog
      .note(note.id)
      ?.evidence.filter((item) => !note.evidence.some(({ session }) => session === item.session)) ?? [];
  recordRepeats(
    store,
    earlier.map((note) => ({ note, evidence: newEvidence(note) })),
  );
  return applied;
}
