import type { Note, NoteType, Revises } from '../memory/note.js';
import type { Message } from '../transcripts/message.js';
import type { Operation } from './model/operations.js';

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
  cues?: string[];
  /** A note that a model says it takes the place of. */
  replaces?: Note | undefined;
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
  /** Changes in a model's own words, which have more checks to pass than a sentence of the person's. */
  operations?: Operation[];
  /** What the session has been about so far. */
  gist?: string;
  /** Set if it left the rest for the next call: the first message not read whole, and how much of it was read. */
  stoppedAt?: { pk: number; offset: number } | undefined;
}

/** What surrounds the messages that an engine is given. */
export interface Setting {
  /** How many characters of the first message were read before. */
  offset: number;
  /** The last few messages before these, oldest first. */
  earlier: Message[];
  /** Those that the session could see. */
  notes: Note[];
  gist: string;
  job: string;
  signal: AbortSignal;
}

/** An engine only proposes. It never writes. */
export interface Engine {
  name: string;
  read(messages: Message[], setting: Setting): Promise<Reading>;
}
