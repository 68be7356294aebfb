import { recordRepeats, type SaidAgain } from '../context/repeats.js';
import type { Draft } from '../notes/draft.js';
import { recordRetraction } from '../notes/forgotten.js';
import type { Note } from '../notes/note.js';
import type { MemoryStore } from '../notes/store.js';
import type { Message } from '../storage/messages/types.js';
import type { Session } from '../storage/sessions/sessions.js';
import { awaitingAny, confirmQuotes } from './awaited-quotes.js';
import type { Verdicts } from './compare/compare.js';
import { draftChanges } from './note-changes.js';
import type { Statement } from './proposal.js';
import type { Rejection } from './receipt.js';
import { reconcile } from './reconcile/reconcile.js';
import type { Outcome } from './reconcile/working-set.js';
import type { ExtractionRun } from './run.js';
import type { ValidationBatch } from './validate/batch.js';

export interface Round {
  session: Session;
  read: Message[];
  passedOver: Rejection[];
  validation: ValidationBatch;
  verdicts: Verdicts;
  /** Records how far the session has been read. It is called in the transaction. */
  saveProgress(): void;
}

/** The notes, of those that were there before, that the person's statements repeated. */
function saidAgain(notes: Note[], statements: Statement[], outcomes: Outcome[]): SaidAgain[] {
  const known = new Map(notes.map((note) => [note.id, note]));
  return statements.flatMap(({ op, certainty, evidence }, at) => {
    const outcome = outcomes[at];
    const note = outcome && 'ids' in outcome ? known.get(outcome.ids[0] ?? '') : undefined;
    return note && op !== 'forget' && certainty !== 'observation' ? { note, evidence } : [];
  });
}

/** An agent's `remember` may be waiting for words that the person typed in this round's messages. */
function confirmAwaitedQuotes(store: MemoryStore, draft: Draft, { session, read }: Round): Note[] {
  const inProject = store.catalog.scopes().filter(({ project }) => project === session.project);
  const awaiting = store.catalog.notes(inProject).filter(({ awaits }) => awaits);
  return confirmQuotes(store, draft, awaitingAny(draft.applyTo(awaiting), read));
}

/**
 * Reconciles a round's statements, and stores the notes, the receipt and the progress in one transaction. It is
 * synchronous, so no note can change between the two.
 */
export function commitRound(run: ExtractionRun, round: Round): void {
  const { store, receipt } = run;
  const { session, validation } = round;
  const draft = store.draft();
  const statements = validation.withoutForgotten(() => run.forgottenFor(session));
  const notes = statements.length > 0 ? run.notesFor(session) : [];
  const { changes, outcomes, disowned } = reconcile(
    { speaker: session, notes, now: draft.now },
    statements,
    round.verdicts,
  );
  draftChanges(draft, changes);
  const confirmed = confirmAwaitedQuotes(store, draft, round);

  receipt.addRejections([...round.passedOver, ...validation.rejections]);
  receipt.addOutcomes(statements, outcomes, confirmed, round.read);
  receipt.sortKept((ids) => draft.applyTo(ids.flatMap((id) => store.catalog.note(id) ?? [])));
  store.commit(draft.edits(), {
    cause: 'extract',
    source: session.id,
    alongside: (change) => {
      for (const item of disowned) recordRetraction(store.db, session, item);
      receipt.save(store.db, session, change?.id);
      round.saveProgress();
    },
  });
  recordRepeats(store, saidAgain(notes, statements, outcomes));
}
