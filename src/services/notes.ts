import type { KnownSecrets } from '../ingest/known-secrets.js';
import { findQuote } from '../learn/validate/quotes.js';
import type { Draft } from '../notes/draft.js';
import { notePath, type Scope, sameScope, USER_SCOPE } from '../notes/layout.js';
import { isSuggestion, type Note, newNote } from '../notes/note.js';
import type { MemoryStore } from '../notes/store.js';
import type { Projects } from '../projects/projects.js';
import { ACCEPTED, ADOPTED, takeWording, teamEditOf } from '../sync/review.js';
import { digest, newId } from '../util/ids.js';
import { type CurrentNoteDependencies, currentNote, type ExpectedRevision } from './current-note.js';
import { type NoteFields, redactedFields } from './note-fields.js';
import { redactedBody } from './note-text.js';
import type { ReadCounter } from './read-counter.js';
import { registerScope, type ScopeInput, scopesRead } from './scopes.js';

export const NOTE_STATES = ['active', 'stale', 'pending'] as const;
export type NoteState = (typeof NOTE_STATES)[number];

export function noteState(note: Note): NoteState {
  if (note.pending) return 'pending';
  return note.stale ? 'stale' : 'active';
}

export interface NoteDependencies extends CurrentNoteDependencies {
  store: MemoryStore;
  projects: Pick<Projects, 'find' | 'register'>;
  knownSecrets: Pick<KnownSecrets, 'redact'>;
}

export interface NoteFilter extends ScopeInput {
  type?: Note['type'] | undefined;
  state?: NoteState | undefined;
}

export interface NoteCreation extends NoteFields, ScopeInput {
  body: string;
  /** Becomes its evidence if a person typed it in a stored session of the scope. */
  quote?: string | undefined;
  idempotencyKey?: string | undefined;
}

export interface NoteUpdate extends NoteFields {
  id: string;
  ifRevision?: ExpectedRevision;
  body?: string | undefined;
  /** Null moves it to the user's scope. */
  project?: string | null | undefined;
  cwd?: string | undefined;
  subagent?: string | null | undefined;
  /** Accepts a note that waits for review. */
  state?: 'active' | undefined;
}

export interface WrittenNote {
  note: Note;
  /** The changeset's id, or null if nothing changed. */
  change: string | null;
  /** Whether a secret or private text was taken out of what was sent. */
  redacted: boolean;
}

function accept(note: Note): Note {
  const accepted = note.pending ? { ...note, ...ACCEPTED } : note;
  return isSuggestion(note) ? { ...accepted, basis: 'accepted' } : accepted;
}

/** A note that a person rewords becomes their own statement, whoever wrote or learned it first. */
const reword = (note: Note, body: string, now: string): Note => ({
  ...note,
  body,
  author: 'person',
  awaits: null,
  learned: false,
  basis: undefined,
  stale: null,
  saidAt: now,
});

/** Reads and writes single notes for a person or a program. */
export class NoteService {
  constructor(private readonly deps: NoteDependencies) {}

  /** With those that wait for review. */
  list({ type, state, ...scope }: NoteFilter): Note[] {
    const { catalog } = this.deps.store;
    const scopes = scopesRead(this.deps.projects, scope);
    return [...catalog.notes(scopes), ...catalog.pendingNotes(scopes)].filter(
      (note) => (!type || note.type === type) && (!state || noteState(note) === state),
    );
  }

  read(id: string, reads: ReadCounter): Note {
    const note = currentNote(this.deps, id);
    reads.countRead(note.project);
    return note;
  }

  create(input: NoteCreation): WrittenNote {
    const { store, projects, knownSecrets } = this.deps;
    const text = redactedBody(knownSecrets, input.body);
    const { fields, redacted } = redactedFields(knownSecrets, input);
    store.assertWritable();
    const scope = registerScope(projects, input) ?? USER_SCOPE;
    const draft = store.draft();
    const evidence = input.quote ? findQuote(store.db, scope.project, input.quote.trim()) : [];
    const id = input.idempotencyKey ? `m${digest(input.idempotencyKey, 12)}` : newId('m');
    const isRetry = store.catalog.pathOf(id) !== undefined;
    if (isRetry) currentNote(this.deps, id);
    else draft.put(newNote(scope, text.body, draft.now, { ...fields, evidence, id, path: notePath(scope, id) }));
    return this.written(id, draft, text.redacted || redacted);
  }

  update(input: NoteUpdate): WrittenNote {
    const { store, knownSecrets } = this.deps;
    const named = currentNote(this.deps, input.id, input.ifRevision);
    const draft = store.draft();
    const isAccepted = input.state === 'active';
    // Version 0.1.0 kept a teammate's new wording under the id of the old, so either id accepts it. A revision of the
    // old one does not vouch for the new words.
    const mayAcceptTeamEdit = isAccepted && (named.pending || input.ifRevision === undefined);
    const team = mayAcceptTeamEdit ? teamEditOf(store, named) : undefined;
    const note = team ? takeWording(draft, team.edit, team.accepted) : named;

    const text =
      input.body === undefined ? { body: note.body, redacted: false } : redactedBody(knownSecrets, input.body);
    const { fields, redacted } = redactedFields(knownSecrets, input);
    const isReworded = text.body !== note.body;
    let updated = isAccepted ? accept(note) : note;
    if (isReworded && note.author === 'team') updated = { ...updated, ...ADOPTED };
    updated = { ...updated, ...fields };
    if (isReworded) updated = reword(updated, text.body, draft.now);

    const scope = this.destination(note, input);
    if (!sameScope(scope, note)) draft.move(updated, scope);
    else if (JSON.stringify(updated) !== JSON.stringify(note)) draft.put(updated);
    return this.written(note.id, draft, text.redacted || redacted);
  }

  /** Leaves a tombstone, so that old transcripts cannot teach it again. Returns the changeset's id. */
  forget(id: string, ifRevision: ExpectedRevision): string | null {
    const note = currentNote(this.deps, id, ifRevision);
    const draft = this.deps.store.draft();
    draft.forget(note);
    return this.commit(draft);
  }

  /** A move to another project leaves the sub-agent's scope, unless the update names a sub-agent too. */
  private destination(note: Note, { project, cwd, subagent }: NoteUpdate): Scope {
    if (project === undefined && cwd === undefined)
      return { project: note.project, subagent: subagent === undefined ? note.subagent : subagent };
    return {
      project: project === null ? null : this.deps.projects.register({ project, cwd }),
      subagent: subagent ?? null,
    };
  }

  private commit(draft: Draft): string | null {
    return this.deps.store.commit(draft.edits(), { cause: 'api' })?.id ?? null;
  }

  private written(id: string, draft: Draft, redacted: boolean): WrittenNote {
    const change = this.commit(draft);
    return { note: this.deps.store.catalog.note(id) as Note, change, redacted };
  }
}
