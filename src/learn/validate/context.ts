import type { Scope } from '../../notes/layout.js';
import type { Note } from '../../notes/note.js';
import type { Database } from '../../storage/database.js';
import type { ForgottenStatements } from '../forgotten.js';
import type { Sources } from './citations.js';

/** What a proposal is checked against. */
export interface ValidationContext {
  db: Database;
  sources: Sources;
  speaker: Scope;
  /** The notes and suggestions that the speaker can see. */
  notes: Note[];
  forgotten: ForgottenStatements;
}
