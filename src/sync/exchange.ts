import { setTimeout as sleep } from 'node:timers/promises';
import type { Draft } from '../notes/draft.js';
import type { MemoryStore } from '../notes/store.js';
import type { Projects } from '../projects/projects.js';
import { DreamdError } from '../util/errors.js';
import { type Clock, yieldToEventLoop } from '../util/time.js';
import type { Branch, Signature, TreeEntry, Writes } from './branch.js';

const ATTEMPTS = 8;
/** A commit blocks the daemon while it runs, so a large sync is several changesets. */
const FILES_PER_CHANGESET = 200;
const SLICE_MS = 10;

export interface Tally {
  /** Notes and pages that changed here, and on the remote. */
  received: number;
  sent: number;
  changes: string[];
  warnings: string[];
}

/** One sync with one remote: what it works on, and what it has done so far. */
export class Round {
  private sliceStartedAt = performance.now();

  constructor(
    readonly parts: { store: MemoryStore; projects: Projects; clock: Clock },
    readonly branch: Branch,
    readonly signature: Signature,
    private readonly source: string,
    readonly tally: Tally,
    private readonly signal: AbortSignal,
  ) {}

  warn(warning: string): void {
    if (!this.tally.warnings.includes(warning)) this.tally.warnings.push(warning);
  }

  /** Call it in every loop: it lets requests through, and is where a stop takes effect. */
  async pace(): Promise<void> {
    if (performance.now() - this.sliceStartedAt > SLICE_MS) {
      await yieldToEventLoop();
      this.sliceStartedAt = performance.now();
    }
    this.signal.throwIfAborted();
  }

  /** Drafts and commits in slices. `alongside` stores the bookkeeping in the same transaction as the edits. */
  async apply<Item>(items: Item[], step: (item: Item, draft: Draft) => void, alongside?: () => void): Promise<void> {
    const { store } = this.parts;
    for (let at = 0; at < items.length; at += FILES_PER_CHANGESET) {
      await this.pace();
      const draft = store.draft();
      for (const item of items.slice(at, at + FILES_PER_CHANGESET)) step(item, draft);
      const edits = draft.edits();
      const change = store.commit(edits, { cause: 'sync', source: this.source, ...(alongside && { alongside }) });
      if (change) this.tally.changes.push(change.id);
      const shown = edits.filter(({ path }) => !/\/forgotten\/\w+$/.test(path));
      this.tally.received += new Set(shown.map(({ memory, path }) => memory ?? path)).size;
    }
  }
}

export interface Outgoing {
  writes: Writes;
  /** How many notes and pages they change. */
  count: number;
  onPushed?(): void;
}

/** Takes in what the branch holds, and says what it lacks. */
export type Merge = (round: Round, entries: TreeEntry[]) => Promise<Outgoing>;

/** Fetches, merges and pushes, and starts over if another machine was quicker. Returns whether `firstTip` lacked nothing. */
export async function exchange(round: Round, merge: Merge, firstTip: string | null): Promise<boolean> {
  const { branch, tally, signature } = round;
  for (let attempt = 1, tip = firstTip; attempt <= ATTEMPTS; attempt++) {
    tally.warnings = [];
    const { commit, entries } = tip === null ? { commit: null, entries: [] } : await branch.fetch();
    const { writes, count, onPushed } = await merge(round, entries);
    round.parts.store.assertWritable();
    if (writes.size === 0 || (await branch.push(commit, writes, signature))) {
      onPushed?.();
      tally.sent = count;
      return writes.size === 0 && commit === firstTip;
    }
    await sleep(Math.random() * 100 * attempt);
    tip = await branch.tip();
  }
  throw new DreamdError('sync_failed', `Others pushed first, ${ATTEMPTS} times in a row.`, 'Sync again.');
}
