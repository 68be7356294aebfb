import type { Retraction } from '../../notes/forgotten.js';
import { type Scope, USER_SCOPE } from '../../notes/layout.js';
import { type Evidence, joinEvidence, type Note, newNote, triggersOf } from '../../notes/note.js';
import { append, unique } from '../../util/collections.js';
import type { Claim } from '../compare/claim.js';
import { type ClaimIndex, indexNote, indexOfNotes } from '../compare/claim-index.js';
import type { NoteChange } from '../note-changes.js';
import type { Refusal, Statement } from '../proposal.js';

/** What statements are reconciled with. */
export interface Memory {
  speaker: Scope;
  /** The notes and suggestions that the speaker can see. */
  notes: Note[];
  now: string;
}

/** The ids of the notes that a statement led to, or why it led to none. */
export type Outcome = { ids: string[] } | Refusal;

/** The notes as the statements so far have left them, and the changes that led there. */
export class WorkingSet {
  readonly changes: NoteChange[] = [];
  readonly disowned: Retraction[] = [];
  readonly speaker: Scope;
  private readonly byId: Map<string, Note>;
  private readonly index: ClaimIndex<Note>;
  /** For each message id, the positions in `memory.notes` of the notes that cite it. */
  private readonly citing = new Map<string, number[]>();

  constructor(private readonly memory: Memory) {
    this.speaker = memory.speaker;
    this.byId = new Map(memory.notes.map((note) => [note.id, note]));
    this.index = indexOfNotes(memory.notes);
    for (const [at, note] of memory.notes.entries())
      for (const { message } of note.evidence) append(this.citing, message, at);
  }

  all(): Note[] {
    return [...this.byId.values()];
  }

  /** The notes worth comparing with a claim, and those with these ids. */
  near(claim: Claim, ids: string[] = []): Note[] {
    return unique([...this.index.near(claim), ...ids.flatMap((id) => this.byId.get(id) ?? [])]);
  }

  /** The notes that cite a message with one of these ids, as they were before the first statement. */
  originallyCiting(evidence: Evidence[]): Note[] {
    const positions = unique(evidence.flatMap(({ message }) => this.citing.get(message) ?? []));
    return positions.sort((a, b) => a - b).flatMap((at) => this.memory.notes[at] ?? []);
  }

  /** The note as it is now, unless it is gone or has been reworded. */
  current(note: Note | undefined): Note | undefined {
    const found = this.byId.get(note?.id ?? '');
    return found?.body === note?.body ? found : undefined;
  }

  /** A sub-agent changes only its own notes, and nobody else changes those. */
  mayWrite(note: Note): boolean {
    return note.subagent === this.speaker.subagent;
  }

  /** Where a statement's note belongs. */
  scopeFor({ reach, certainty }: Statement): Scope {
    const holdsEverywhere = reach === 'everywhere' && certainty !== 'observation' && this.speaker.subagent === null;
    return holdsEverywhere ? USER_SCOPE : this.speaker;
  }

  create(statement: Statement): Note {
    const { body, type, basis, revises, cues, certainty, evidence, at } = statement;
    return this.put(
      newNote(this.scopeFor(statement), body, this.memory.now, {
        type,
        basis,
        revises,
        cues,
        learned: true,
        saidAt: at,
        evidence: joinEvidence(evidence),
        author: certainty === 'observation' ? 'agent' : 'person',
        pending: certainty === 'suggestion' || undefined,
        ...triggersOf(statement),
      }),
    );
  }

  put(note: Note, change: NoteChange = { kind: 'put', note }): Note {
    this.remove(note, change);
    this.byId.set(note.id, note);
    indexNote(this.index, note);
    return note;
  }

  remove({ id }: Note, change: NoteChange): void {
    const known = this.byId.get(id);
    if (known) this.index.remove(known);
    this.byId.delete(id);
    this.changes.push(change);
  }
}
