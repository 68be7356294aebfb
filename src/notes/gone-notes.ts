import type { Database } from '../storage/database.js';
import { directSuccessorOf, type JournalEdit, removalsContaining } from '../storage/journal/edits.js';
import type { Catalog } from './catalog.js';
import type { Note } from './note.js';
import { readVersion, unescapedPrefixOf } from './note-versions.js';
import type { CatalogView } from './reader.js';

// What the journal knows of notes that are gone.

export const FATES = ['replaced', 'forgotten', 'refused', 'expired', 'removed'] as const;

export interface GoneNote {
  /** Its last version. */
  note: Note;
  fate: (typeof FATES)[number];
  /** The note that stands in its place today. */
  successor: Note | undefined;
}

const MAX_HOPS = 100;

/** Follows merges and replacements from a note that is gone to one that is still there. */
export function successorOf(db: Database, catalog: CatalogView, first: string | null): Note | undefined {
  let id = first;
  for (let hops = 0; id && !catalog.note(id) && hops < MAX_HOPS; hops++) id = directSuccessorOf(db, id) ?? null;
  return catalog.note(id ?? '');
}

function fateOf({ op }: JournalEdit, note: Note): GoneNote['fate'] {
  if (op === 'forget') return note.pending ? 'refused' : 'forgotten';
  if (op === 'expire') return 'expired';
  return op === 'replace' || op === 'merge' ? 'replaced' : 'removed';
}

/** The notes that quoted a session and are gone, oldest removal first. Erased ones have left no trace. */
export function goneNotesOf(db: Database, catalog: CatalogView & Pick<Catalog, 'pathOf'>, session: string): GoneNote[] {
  return removalsContaining(db, unescapedPrefixOf(session)).flatMap((edit) => {
    const note = { ...readVersion(edit.before), id: edit.memory };
    if (catalog.pathOf(note.id) || !note.evidence.some((item) => item.session === session)) return [];
    return { note, fate: fateOf(edit, note), successor: successorOf(db, catalog, edit.successor) };
  });
}
