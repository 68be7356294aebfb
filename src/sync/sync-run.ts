import type { Draft } from '../notes/draft.js';
import type { MemoryStore } from '../notes/store.js';
import type { Projects } from '../projects/projects.js';
import { type Clock, yieldToEventLoop } from '../util/time.js';
import type { Branch, Signature } from './branch.js';

/** Other writes wait while a changeset is committed, so a large sync is several changesets. */
const FILES_PER_CHANGESET = 200;
const SLICE_MS = 50;
const TOMBSTONE_PATH = /\/forgotten\/\w+$/;

export interface SyncTotals {
  /** How many notes and pages changed here, and how many on the remote. */
  received: number;
  sent: number;
  /** The ids of the changesets that it made. */
  changes: string[];
  warnings: string[];
}

export interface SyncRunDependencies {
  store: MemoryStore;
  projects: Pick<Projects, 'all' | 'rootOf' | 'learn'>;
  clock: Clock;
}

/** One sync with one remote: what it works on, and what it has done so far. */
export class SyncRun {
  private sliceStartedAt = performance.now();

  constructor(
    readonly deps: SyncRunDependencies,
    readonly branch: Branch,
    readonly signature: Signature,
    private readonly source: 'personal' | 'team',
    readonly totals: SyncTotals,
    private readonly signal: AbortSignal,
  ) {}

  warn(warning: string): void {
    if (!this.totals.warnings.includes(warning)) this.totals.warnings.push(warning);
  }

  /** Call it in every long loop. It lets other writes through, and throws once the sync has been aborted. */
  async yieldIfDue(): Promise<void> {
    if (performance.now() - this.sliceStartedAt > SLICE_MS) {
      await yieldToEventLoop();
      this.sliceStartedAt = performance.now();
    }
    this.signal.throwIfAborted();
  }

  /** Drafts the edits for each item, and commits them in batches. `alongside` runs in the transaction of each batch. */
  async commitInBatches<Item>(
    items: Item[],
    draftEdits: (item: Item, draft: Draft) => void,
    alongside?: () => void,
  ): Promise<void> {
    const { store } = this.deps;
    for (let at = 0; at < items.length; at += FILES_PER_CHANGESET) {
      await this.yieldIfDue();
      const draft = store.draft();
      for (const item of items.slice(at, at + FILES_PER_CHANGESET)) draftEdits(item, draft);
      const edits = draft.edits();
      const change = store.commit(edits, { cause: 'sync', source: this.source, ...(alongside && { alongside }) });
      if (change) this.totals.changes.push(change.id);
      const counted = edits.filter(({ path }) => !TOMBSTONE_PATH.test(path));
      this.totals.received += new Set(counted.map(({ memory, path }) => memory ?? path)).size;
    }
  }
}
