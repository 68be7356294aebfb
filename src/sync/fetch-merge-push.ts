import { setTimeout as sleep } from 'node:timers/promises';
import { DreamdError } from '../util/errors.js';
import type { TreeEntry, Writes } from './branch.js';
import type { SyncRun } from './sync-run.js';

const ATTEMPTS = 8;

/** What to push. */
export interface Outgoing {
  writes: Writes;
  /** How many notes and pages the writes change. */
  count: number;
  onPushed?(): void;
}

/** Merges the files of the fetched branch into memory, and returns what the branch lacks. */
export type Merge = (run: SyncRun, entries: TreeEntry[]) => Promise<Outgoing>;

/**
 * Starts over if another machine pushed first. Returns whether the branch is still at `firstTip`, with nothing to push.
 */
export async function fetchMergePush(run: SyncRun, merge: Merge, firstTip: string | null): Promise<boolean> {
  const { branch, totals, signature } = run;
  let tip = firstTip;
  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
    totals.warnings = [];
    const { commit, entries } = tip === null ? { commit: null, entries: [] } : await branch.fetch();
    const { writes, count, onPushed } = await merge(run, entries);
    run.deps.store.assertWritable();
    if (writes.size === 0 || (await branch.push(commit, writes, signature))) {
      onPushed?.();
      totals.sent = count;
      return writes.size === 0 && commit === firstTip;
    }
    await sleep(Math.random() * 100 * attempt);
    tip = await branch.tip();
  }
  throw new DreamdError('sync_failed', `Others pushed first, ${ATTEMPTS} times in a row.`, 'Sync again.');
}
