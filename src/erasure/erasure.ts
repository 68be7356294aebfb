import type { Draft } from '../notes/draft.js';
import type { Note } from '../notes/note.js';
import type { MemoryStore } from '../notes/store.js';
import type { Database } from '../storage/database.js';
import type { Session } from '../storage/sessions/sessions.js';

// What each derived store is told of the erasure that is under way.

/** Whether a paragraph of the page at `path` holds what is being erased. */
export type ParagraphTest = (line: string, path: string) => boolean;

export interface Erasure {
  store: MemoryStore;
  db: Database;
  /** The changeset that takes the text out of notes and pages. */
  draft: Draft;
  /** The notes whose earlier versions hold the text. */
  noteIds: string[];
  isErasedParagraph: ParagraphTest;
}

export interface NoteErasure extends Erasure {
  note: Note;
  /** Whether a text says most of what any version of the note said. For long texts, which share a few words with anything. */
  repeatsNote: (text: string) => boolean;
  /** A looser test, for short excerpts. */
  resemblesNote: (text: string) => boolean;
}

export interface SessionErasure extends Erasure {
  session: Session;
}
