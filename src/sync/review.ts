import type { Draft } from '../notes/draft.js';
import { joinIds, type Note } from '../notes/note.js';
import type { MemoryStore } from '../notes/store.js';

export const ACCEPTED = { pending: undefined, conflictsWith: undefined } as const;

/** A teammate's note that the person has made their own. It stays private until they share it. */
export const ADOPTED = { author: 'person', shared: false, sharedBy: undefined } as const;

export const CHOICES = ['this', 'other', 'both'] as const;
export type Choice = (typeof CHOICES)[number];

/** The fields that move with the wording when one version is chosen over another. */
function wordingOf({ body, name, description, learned, handWritten, awaits }: Note): Partial<Note> {
  return { body, name, description, learned, handWritten, awaits };
}

/** Finds a teammate's edit that waits for review, and the accepted note that it would change. `note` may be either. */
export function teamEditOf({ catalog }: MemoryStore, note: Note): { edit: Note; accepted: Note } | undefined {
  if (note.author !== 'team') return undefined;
  const edit = note.pending
    ? note
    : catalog.pendingNotes([note]).find(({ conflictsWith }) => conflictsWith === note.id);
  const accepted = catalog.note(edit?.conflictsWith ?? '');
  return edit?.author === 'team' && accepted?.author === 'team' ? { edit, accepted } : undefined;
}

export interface Settled {
  /** The ids of the notes that are left. */
  kept: string[];
  change: string | null;
}

/** Gives `other` the wording of `note`, and deletes `note`. The id of `other` stays, since links and the team use it. */
export function takeWording(draft: Draft, note: Note, other: Note): Note {
  const { type, evidence, saidAt } = note;
  const newOwner = note.author === 'team' ? { sharedBy: note.sharedBy } : ADOPTED;
  const owner = other.author === 'team' && newOwner;
  const chosen = draft.put({ ...other, ...wordingOf(note), type, evidence, saidAt, ...ACCEPTED, ...owner }, note.id);
  draft.merge(note, chosen, note.id);
  return chosen;
}

/** Applies the person's choice on a teammate's note, or on the losing version of a sync conflict. */
export function settleSynced(store: MemoryStore, note: Note, keep: Choice): Settled {
  const draft = store.draft();
  const other = store.catalog.note(note.conflictsWith ?? '');
  let kept = other ? [other.id] : [];
  if (keep === 'other') draft.forget(note);
  else if (keep === 'both' || !other)
    kept = [...kept, draft.put({ ...note, ...ACCEPTED, distinctFrom: joinIds(note.distinctFrom, kept) }).id];
  else takeWording(draft, note, other);
  return { kept, change: store.commit(draft.edits(), { cause: 'api' })?.id ?? null };
}
