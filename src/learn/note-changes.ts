import type { Draft } from '../notes/draft.js';
import type { Scope } from '../notes/layout.js';
import type { Note } from '../notes/note.js';

/** One step that reconciling has decided on. */
export type NoteChange =
  | { kind: 'put'; note: Note }
  | { kind: 'move'; note: Note; scope: Scope }
  | { kind: 'merge'; note: Note; into: Note }
  | { kind: 'replace'; note: Note; by: Note }
  | { kind: 'forget'; note: Note; at: string };

export function draftChanges(draft: Draft, changes: NoteChange[]): void {
  for (const change of changes) {
    if (change.kind === 'put') draft.put(change.note);
    else if (change.kind === 'move') draft.move(change.note, change.scope);
    else if (change.kind === 'merge') draft.merge(change.note, change.into, change.into.id);
    else if (change.kind === 'replace') draft.replace(change.note, change.by, change.by.id);
    else draft.forget(change.note, change.at);
  }
}
