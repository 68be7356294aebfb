import { summariesLinkedIn } from '../notes/composed-line.js';
import { resemblesAny, wordingsOf } from '../notes/forgotten.js';
import { summaryPath } from '../notes/layout.js';
import type { Note } from '../notes/note.js';
import type { MemoryStore } from '../notes/store.js';
import { countErasure } from '../storage/erasures.js';
import type { Change } from '../storage/journal/changes.js';
import { sessionsContaining } from '../storage/sessions/containing.js';
import { findSession, type Session } from '../storage/sessions/sessions.js';
import { type ErasureId, markFinished, markUnfinished, unfinishedErasures } from '../storage/unfinished-erasures.js';
import { repeatsAny } from '../text/words.js';
import { unique } from '../util/collections.js';
import { DERIVED_STORES, type ErasedStore } from './derived-stores.js';
import type { Erasure, NoteErasure, SessionErasure } from './erasure.js';
import { lastVersionOf, notesThatEverQuoted, versionsOf, withMergedNotes } from './history.js';

/** Runs the first three stages that derived-stores.ts describes. `Scrub` runs the last. */
function walkStores(
  { store, db, draft }: Erasure,
  { kind, id }: ErasureId,
  eraseFrom: (derived: ErasedStore) => void,
): Change | null {
  const runStage = (stage: ErasedStore['stage']): void => {
    for (const derived of DERIVED_STORES) if (derived.stage === stage) eraseFrom(derived);
  };
  runStage('changeset');
  const change = store.commit(draft.edits(), {
    cause: kind === 'note' ? 'api' : 'erase',
    alongside: () => markUnfinished(db, kind, id),
  });
  runStage('files');
  db.transaction(() => {
    runStage('rows');
    countErasure(db, kind);
    markFinished(db, kind, id);
  });
  return change;
}

export interface Purged {
  /** The change that forgot the note, unless an earlier one had. */
  change: string | null;
  /** The sessions whose transcripts still hold its words, whether or not they taught it. */
  quotedIn: string[];
}

/** Forgets a note, if it is still there, and erases its text for good. */
export function purgeNote(store: MemoryStore, note: Note): Purged {
  const { db } = store;
  const noteIds = withMergedNotes(db, note.id);
  const wordings = unique([note, ...versionsOf(db, noteIds)].flatMap(wordingsOf)).filter(Boolean);
  const repeatsNote = repeatsAny(wordings);
  const erasure: NoteErasure = {
    store,
    db,
    draft: store.draft(),
    note,
    noteIds,
    repeatsNote,
    resemblesNote: resemblesAny(wordings),
    isErasedParagraph: repeatsNote,
  };
  const change = walkStores(erasure, { kind: 'note', id: note.id }, (derived) => derived.note(erasure));
  return { change: change?.id ?? null, quotedIn: sessionsContaining(db, wordings) };
}

/** Erases a session, its quotes, and the notes that had no other support. Returns those notes' ids. */
export function eraseSession(store: MemoryStore, session: Session): string[] {
  const { db } = store;
  const summary = summaryPath(session.project, session.id);
  const erasure: SessionErasure = {
    store,
    db,
    draft: store.draft(),
    session,
    noteIds: notesThatEverQuoted(db, session.id),
    isErasedParagraph: (line, page) => summariesLinkedIn(line, page).includes(summary),
  };
  walkStores(erasure, { kind: 'session', id: session.id }, (derived) => derived.session(erasure));
  return erasure.draft.edits().flatMap(({ op, memory }) => (op === 'forget' && memory ? memory : []));
}

/** At a start, before any request: finishes the erasures that a crash or a fault cut off. */
export function finishErasures(store: MemoryStore): void {
  for (const { kind, id } of unfinishedErasures(store.db)) {
    const session = kind === 'session' && findSession(store.db, id);
    const note = kind === 'note' && lastVersionOf(store, id);
    if (session) eraseSession(store, session);
    else if (note) purgeNote(store, note);
    // A note that a person has brought back since is to stay.
    else markFinished(store.db, kind, id);
  }
}
