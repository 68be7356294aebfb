import type { Edit } from '../notes/draft.js';
import type { Database } from '../storage/database.js';
import { discardedSteps } from '../storage/discarded-steps.js';
import { plural } from '../text/strings.js';
import { applyDream } from './apply.js';
import type { HeldLock } from './lock.js';
import { covers, type Dream, proposedDreams, proposedEdits, saveDream, usedModel } from './records.js';
import { stepKeys, withoutSteps } from './steps.js';
import type { Workspace } from './workspace.js';

const overlap = (a: Dream, b: Dream): boolean =>
  a.scope === null || b.scope === null || covers(a, b.scope) || covers(b, a.scope);

/** Drops the steps that the `waiting` dreams have already proposed. */
function withoutProposed(db: Database, dream: Dream, edits: Edit[], waiting: Dream[]): Edit[] {
  const keys = waiting.flatMap(({ id }) => stepKeys(proposedEdits(db, id)));
  const { rest, count } = withoutSteps(edits, new Map(keys.map((key) => [key, dream.finishedAt ?? ''])));
  if (count > 0)
    dream.warnings.push(`Left out ${plural(count, 'change')} that an earlier dream has put up for review.`);
  return rest;
}

function withoutDiscarded(db: Database, dream: Dream, edits: Edit[]): Edit[] {
  const { rest, count } = withoutSteps(edits, discardedSteps(db));
  if (count > 0)
    dream.warnings.push(
      `Left out ${plural(count, 'change')} that you discarded before. A dream with review asks again.`,
    );
  return rest;
}

/** Discards the earlier proposals that this dream has made obsolete. */
function discardReplaced(db: Database, dream: Dream, earlier: Dream[], hasEdits: boolean): void {
  for (const other of earlier) {
    const isReplaced = other.scope === null ? hasEdits || dream.scope === null : covers(dream, other.scope);
    if (!isReplaced) continue;
    const warnings = [...other.warnings, `Replaced by dream ${dream.id}.`];
    saveDream(db, { ...other, outcome: 'discarded', replacedBy: dream.id, warnings });
  }
}

/**
 * Applies a dream's draft, or saves it for review. It never applies a step that a person has discarded. `alongside`
 * runs in the same transaction.
 */
export function applyOrPropose({ store, draft }: Workspace, dream: Dream, lock: HeldLock, alongside: () => void): void {
  const { db } = store;
  const mayApply = !dream.review && dream.guard.length === 0;
  const earlier = proposedDreams(db).filter((other) => other.id !== dream.id && overlap(other, dream));
  // A proposal made by rules costs nothing to make again, so it may be replaced. It keeps waiting if a model was paid
  // for it, or if a scheduled dream would otherwise apply what the person has yet to decide.
  const keepsWaiting = (other: Dream): boolean => usedModel(other) || (mayApply && dream.trigger === 'schedule');
  const replaceable = earlier.filter((other) => !keepsWaiting(other));
  const unproposed = withoutProposed(db, dream, draft.edits(), earlier.filter(keepsWaiting));
  const edits = mayApply ? withoutDiscarded(db, dream, unproposed) : unproposed;

  const finish = (): void => {
    discardReplaced(db, dream, replaceable, edits.length > 0);
    alongside();
  };
  if (mayApply || edits.length === 0) {
    applyDream(store, dream, edits, lock, finish);
    return;
  }
  db.transaction(() => {
    lock.assertHeld();
    saveDream(db, { ...dream, outcome: 'proposed' }, edits);
    finish();
  });
}
