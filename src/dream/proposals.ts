import { BY_WORDS } from '../learn/compare/compare.js';
import { ForgottenStatements } from '../learn/forgotten.js';
import { draftChanges, type NoteChange } from '../learn/note-changes.js';
import type { Statement } from '../learn/proposal.js';
import { type Reconciled, reconcile } from '../learn/reconcile/reconcile.js';
import { ValidationBatch } from '../learn/validate/batch.js';
import type { Sources } from '../learn/validate/citations.js';
import type { Scope } from '../notes/layout.js';
import type { Workspace } from './workspace.js';

// A dream's proposals are validated and reconciled like an extractor's, but go into the dream's draft.

export const validationIn = (work: Workspace, speaker: Scope, sources: Sources): ValidationBatch =>
  new ValidationBatch(() => ({
    db: work.store.db,
    sources,
    speaker,
    notes: work.visibleFrom(speaker),
    forgotten: new ForgottenStatements(work.store, speaker),
  }));

/** Reconciles validated statements with the notes, and drafts the changes. If `allows` refuses them, none is drafted. */
export function draftStatements(
  work: Workspace,
  speaker: Scope,
  statements: Statement[],
  allows: (changes: NoteChange[]) => boolean = () => true,
): Reconciled {
  const wanted = statements.filter(({ target }) => !target || !work.undone.has(target.id));
  const notes = wanted.length > 0 ? work.visibleFrom(speaker) : [];
  const reconciled = reconcile({ speaker, notes, now: work.draft.now }, wanted, BY_WORDS);
  if (!allows(reconciled.changes)) return { changes: [], outcomes: [], disowned: [] };
  draftChanges(work.draft, reconciled.changes);
  return reconciled;
}
