import type { Basis, Evidence, Note, NoteType, Revises, Triggers } from '../notes/note.js';

/** What is asked for in this many sessions is a rule, though it was never called one. */
export const SESSIONS_FOR_A_HABIT = 3;

export interface Citation {
  /** The message's pk. */
  message: number;
  quote: string;
}

/** A change to the notes, as any extractor or dream puts it forward. Nothing in it is trusted. */
export interface Proposal extends Triggers {
  op: 'add' | 'confirm' | 'replace' | 'forget';
  /** The id of the note to confirm, replace or forget. */
  note?: string | undefined;
  /**
   * With `confirm`, a fuller wording or nothing. With a `forget` that names no note, the words that say what to
   * forget, or nothing for "forget that".
   */
  body: string;
  basis: Exclude<Basis, 'accepted'>;
  type: NoteType;
  /** `everywhere` if it describes the person or says so, `project` if it names this project alone. */
  reach: 'everywhere' | 'project' | 'unsaid';
  revises: Revises;
  cues: string[];
  evidence: Citation[];
  /**
   * It was said in passing, so it counts only where it closely matches a note. "Forget the tests" may only mean "skip
   * them", and "actually we're on pnpm now" is worth keeping only in place of another rule.
   */
  isCasual?: boolean;
  /** A lesson that code put together from the agent's calls and words, and that nobody has judged. */
  isCopied?: boolean;
  /** For a copied lesson on a failed command: the first sentence of its body, which names the command and the error. */
  symptom?: string;
}

export const proposalOf = (fields: Partial<Proposal> & Pick<Proposal, 'body' | 'evidence'>): Proposal => ({
  op: 'add',
  basis: 'stated',
  type: 'feedback',
  reach: 'unsaid',
  revises: null,
  cues: [],
  ...fields,
});

/** A proposal that has passed the validator. */
export interface Statement extends Omit<Proposal, 'evidence' | 'note'> {
  certainty: 'rule' | 'suggestion' | 'observation';
  /** Oldest first, and never empty. */
  evidence: Evidence[];
  /** When it was last said. */
  at: string;
  /** The person typed none of it, and only picked options. */
  isOnlyPicked: boolean;
  /** The note that it names, as it was when the proposal was checked. */
  target?: Note | undefined;
  /** For "forget that": the id of the message that the person typed before it. */
  pointsAt?: string | undefined;
}

/** Why something was not kept. */
export interface Refusal {
  reason: string;
  /** No other wording would help, and the text must not be kept or shown again. */
  isFinal?: true;
  /** If `reason` quotes the proposal: the reason to record when the proposal's text may not be kept. */
  reasonWithoutText?: string;
}

export const isRefusal = (result: object): result is Refusal => 'reason' in result;
