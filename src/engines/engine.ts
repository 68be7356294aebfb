import type { NoteType, Revises } from '../memory/note.js';
import type { Message } from '../transcripts/message.js';

/** Something worth keeping. `quote` is checked against the message before anything is written. */
export interface Statement {
  op: 'keep';
  message: string;
  quote: string;
  body: string;
  type: NoteType;
  /** `everywhere` if it describes the person or says so, `project` if it names this project alone. */
  reach: 'everywhere' | 'project' | 'unsaid';
  revises: Revises;
  /** Too slight to be a note, unless it takes the place of one. */
  onlyToReplace?: boolean;
  /** An agent picked it out, and may not choose what goes. */
  replacesNothing?: boolean;
}

export interface ForgetRequest {
  op: 'forget';
  message: string;
  quote: string;
  /** The words that say what to forget. Empty for "forget that", which means what was kept just before. */
  about: string;
  /** "Forget the tests" may only mean "skip them", so it has to match a note closely. */
  isCasual: boolean;
}

export interface Rejection {
  message: string;
  reason: string;
}

export interface Reading {
  /** In the order in which they were said. */
  proposals: (Statement | ForgetRequest)[];
  passedOver: Rejection[];
}

/** An engine only proposes. It never writes. */
export interface Engine {
  name: string;
  read(messages: Message[]): Promise<Reading>;
}
