import type { Note } from '../../notes/note.js';
import type { Message } from '../../storage/messages/types.js';
import type { Session } from '../../storage/sessions/sessions.js';
import type { Digest } from '../digest.js';
import type { Proposal } from '../proposal.js';
import type { Rejection } from '../receipt.js';
import type { TaskProposal } from '../tasks.js';

export interface ExtractionInput {
  session: Session;
  /** Each call starts again at the first unread message. */
  unread(): Iterable<Message>;
  /** The last messages that were read before, tool calls among them. */
  justRead(): Message[];
  /** How much of the first unread message was read before. */
  offset: number;
  /** How many messages the earlier rounds of this run have read. */
  readSoFar: number;
  /** The notes and suggestions that the session can see. */
  notes: Note[];
  /** A model's usage is recorded under it. */
  job: string;
  signal: AbortSignal;
}

export interface Proposed {
  /** In the order in which they were said. */
  proposals: Proposal[];
  tasks: TaskProposal[];
}

export interface SentBack {
  item: Proposal | TaskProposal;
  reason: string;
}

/** What an extractor made of the next unread messages. It decides how many it takes at once. */
export interface Extraction extends Proposed, Pick<Digest, 'messages' | 'partial'> {
  /** Messages that were read before, and that it may cite too. */
  earlier: Message[];
  /** Why it proposed nothing for a typed message. */
  passedOver: Rejection[];
  /** Gives it one more try at what the validator rejected. */
  revise?(rejected: SentBack[]): Promise<Proposed>;
}

/** An extractor only proposes. It never writes. */
export interface Extractor {
  name: string;
  extract(input: ExtractionInput): Promise<Extraction>;
}
