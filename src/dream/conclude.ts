import type { Edit } from '../notes/draft.js';
import type { Database } from '../storage/database.js';
import { discardedSteps } from '../storage/discarded-steps.js';
import { plural } from '../text/strings.js';
import { applyDream } from './apply.js';
import type { HeldLock } from './lock.js';
import type { Workspace } from './orient.js';
import { covers, type Dream, proposalOf, proposedDreams, saveDream, usedModel } from './records.js';
import { keysOf, withoutSteps } from './steps.js';

// How a dream ends: applied or proposed, and without overruling what a person has turned down or has yet to decide.

const overlap = (a: Dream, b: Dream): boolean =>
  a.scope === null || b.scope === null || covers(a, b.scope) || covers(b, a.scope);

/** Drops the steps that these proposals hold already. */
function withoutProposed(db: Database, dream: Dream, edits: Edit[], waiting: Dream[]): Edit[] {
  const keys = waiting.flatMap(({ id }) => keysOf(proposalOf(db, id)));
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

/** `alongside` runs in the transaction that ends the dream. */
export function conclude({ store, draft }: Workspace, dream: Dream, lock: HeldLock, alongside: () => void): void {
  const { db } = store;
  const mayApply = !dream.review && dream.guard.length === 0;
  const earlier = proposedDreams(db).filter((other) => other.id !== dream.id && overlap(other, dream));
  // Rules give the same proposal again for nothing. A model's was paid for, and the schedule decides for nobody.
  const waiting = earlier.filter((other) => usedModel(other) || (mayApply && dream.trigger === 'schedule'));
  const open = withoutProposed(db, dream, draft.edits(), waiting);
  const edits = mayApply ? withoutDiscarded(db, dream, open) : open;

  const finish = (): void => {
    for (const other of earlier.filter((item) => !waiting.includes(item))) {
      const isReplaced = other.scope === null ? edits.length > 0 || dream.scope === null : covers(dream, other.scope);
      const warnings = [...other.warnings, `Replaced by dream ${dream.id}.`];
      if (isReplaced) saveDream(db, { ...other, outcome: 'discarded', replacedBy: dream.id, warnings });
    }
    alongside();
  };
  if (mayApply || edits.length === 0) applyDream(store, dream, edits, lock, finish);
  else
    db.transaction(() => {
      lock.assertHeld();
      saveDream(db, { ...dream, outcome: 'proposed' }, edits);
      finish();
    });
}
