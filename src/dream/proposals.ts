import { type Change, draftChanges } from '../learn/changes.js';
import { BY_WORDS } from '../learn/compare/compare.js';
import { Forgotten } from '../learn/forgotten.js';
import type { Statement } from '../learn/proposal.js';
import { type Reconciled, reconcile } from '../learn/reconcile.js';
import type { Sources } from '../learn/validate/citations.js';
import { Validation } from '../learn/validate/validation.js';
import type { Scope } from '../notes/layout.js';
import type { Workspace } from './orient.js';

// A dream's proposals take the same way as an extractor's, into the dream's draft.

export const validationIn = (work: Workspace, speaker: Scope, sources: Sources): Validation =>
  new Validation(() => ({
    db: work.store.db,
    sources,
    speaker,
    notes: work.visibleFrom(speaker),
    forgotten: new Forgotten(work.store, speaker),
  }));

/** `allows` may turn down the changes as a whole, and then there are none. */
export function draftStatements(
  work: Workspace,
  speaker: Scope,
  statements: Statement[],
  allows: (changes: Change[]) => boolean = () => true,
): Reconciled {
  const wanted = statements.filter(({ target }) => !target || !work.undone.has(target.id));
  const notes = wanted.length > 0 ? work.visibleFrom(speaker) : [];
  const reconciled = reconcile({ speaker, notes, now: work.draft.now }, wanted, BY_WORDS);
  if (!allows(reconciled.changes)) return { changes: [], outcomes: [], disowned: [] };
  draftChanges(work.draft, reconciled.changes);
  return reconciled;
}
