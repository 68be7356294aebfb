import { isDeepStrictEqual as equal } from 'node:util';
import type { JournalEdit } from '../storage/journal/edits.js';
import { clip } from '../text/strings.js';
import { conflict, type DreamdError } from '../util/errors.js';
import type { Edit } from './draft.js';
import { placeOf, sameScope, scopeOf, USER_SCOPE } from './layout.js';
import { joinEvidence, type Note, sameWords } from './note.js';
import { parseNote } from './note-file.js';
import { readVersion } from './note-versions.js';
import type { MemoryStore } from './store.js';

// Takes one change out of a note that has changed again since, and keeps what came later.

const LISTS = ['evidence', 'cues', 'mayReplace', 'distinctFrom'] as const;
/** A change of these fields can be undone even after a rewording. Any other field belongs to the wording that it was set for. */
const INDEPENDENT_OF_WORDING: readonly string[] = [
  ...LISTS,
  'saidAt',
  'pinned',
  'stale',
  'project',
  'subagent',
  'path',
];
const BOOKKEEPING: readonly string[] = ['createdAt', 'updatedAt', 'revision'];

const ADVICE = 'Undo that first, or change the memory itself.';

/** Names the note by its words, since a person does not know it by its id. */
function refusal(id: string, body: string, what: string, hint = ADVICE): DreamdError {
  return conflict(`“${clip(body, 80)}” (${id}) ${what}, so nothing was undone.`, hint);
}

function versionOf(current: Note, path: string, content: string): Note {
  const identity = { id: current.id, path, ...scopeOf(placeOf(path) ?? USER_SCOPE), revision: current.revision };
  return parseNote(content, identity, current.createdAt);
}

/** `now`, without the items that the change added, and with those that it removed. */
function undoInList<Item>(now: Item[] = [], before: Item[] = [], after: Item[] = []): Item[] {
  const isIn = (list: Item[], item: Item): boolean => list.some((other) => equal(other, item));
  return [
    ...now.filter((item) => isIn(before, item) || !isIn(after, item)),
    ...before.filter((item) => !isIn(after, item) && !isIn(now, item)),
  ];
}

const orNone = (ids: string[]): string[] | undefined => (ids.length > 0 ? ids : undefined);

/** A field that was set again since keeps its later value. */
function withChangeUndone(current: Note, before: Note, after: Note): Note {
  const changed = (Object.keys(after) as (keyof Note)[]).filter(
    (field) => !BOOKKEEPING.includes(field) && !equal(before[field], after[field]),
  );
  if (!sameWords(current, after) && changed.some((field) => !INDEPENDENT_OF_WORDING.includes(field)))
    throw refusal(current.id, current.body, 'was reworded after that change');
  const restored = changed.filter((field) => equal(current[field], after[field]));
  return {
    ...current,
    ...Object.fromEntries(restored.map((field) => [field, before[field]])),
    evidence: joinEvidence(undoInList(current.evidence, before.evidence, after.evidence)),
    cues: undoInList(current.cues, before.cues, after.cues),
    mayReplace: orNone(undoInList(current.mayReplace, before.mayReplace, after.mayReplace)),
    distinctFrom: orNone(undoInList(current.distinctFrom, before.distinctFrom, after.distinctFrom)),
  };
}

/** `steps` are one change's edits of the note: one, or two for a move. Throws if later work would be lost. */
export function revertChangedNote(store: MemoryStore, id: string, steps: JournalEdit[]): Edit[] {
  const old = steps.find(({ before }) => before !== null);
  const written = steps.find(({ after }) => after !== null);
  const current = store.catalog.note(id);
  if (!current || !written?.after) {
    const { body } = readVersion(written?.after ?? old?.before ?? '');
    if (current) throw refusal(id, body, 'is back already', 'There is nothing left to undo.');
    throw refusal(id, body, 'was removed or broken after that change', 'Bring it back first.');
  }

  const after = versionOf(current, written.path, written.after);
  const draft = store.draft();
  if (old?.before) {
    const note = withChangeUndone(current, versionOf(current, old.path, old.before), after);
    if (!sameScope(note, current)) draft.move({ ...note, path: current.path }, note, written.unit);
    else if (JSON.stringify(note) !== JSON.stringify(current)) draft.put({ ...note, path: current.path }, written.unit);
  } else {
    // The change created the note, so undoing it removes the note.
    if (!sameWords(current, after)) throw refusal(id, current.body, 'was reworded after that change');
    if (current.pinned && !after.pinned) throw refusal(id, current.body, 'was pinned after that change');
    draft.write(current.path, null, written.unit, { memory: id, retiredUntil: current.saidAt });
  }
  return draft.edits();
}
