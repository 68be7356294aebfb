import { noteIdsOf, outdatedEdits } from '../dream/apply.js';
import type { Dreamer } from '../dream/dreamer.js';
import { type Dream, dreamOf, getDream, proposedEdits } from '../dream/records.js';
import type { Spend } from '../llm/spend.js';
import type { Scope } from '../notes/layout.js';
import type { MemoryStore } from '../notes/store.js';
import { dreamRowsBefore } from '../storage/dreams.js';
import { getSession } from '../storage/sessions/sessions.js';
import { redact } from '../text/redact.js';
import { type Diff, diffOf } from './diff.js';
import { newestRows, type RowPage, type RowRange } from './paging.js';
import { findScope, type ProjectFinder, type ScopeInput } from './scopes.js';

export interface DreamDependencies {
  store: MemoryStore;
  projects: ProjectFinder;
  dreamer: Pick<Dreamer, 'request' | 'finished' | 'cancel' | 'apply' | 'discard'>;
  spend: Pick<Spend, 'usageOfJob'>;
}

export interface ManualDream extends ScopeInput {
  only?: 'user' | undefined;
  sessions?: string[] | undefined;
  instructions?: string | undefined;
  /** Propose, and wait for apply or discard. */
  review: boolean;
  /** Return when the dream is over, and not as soon as it is queued. */
  wait: boolean;
}

export interface DreamDetails extends Dream {
  /** What it would change, while it waits for review. */
  proposal: Diff | null;
  usage: ReturnType<Spend['usageOfJob']>;
}

/** Starts dreams, shows them, and takes a person's decision on them. */
export class DreamService {
  constructor(private readonly deps: DreamDependencies) {}

  async start(input: ManualDream): Promise<DreamDetails> {
    const { store, dreamer } = this.deps;
    const queued = await dreamer.request({
      trigger: 'manual',
      scope: this.scopeOf(input),
      sessions: input.sessions?.map((id) => getSession(store.db, id).id) ?? null,
      instructions: input.instructions ? redact(input.instructions) : null,
      review: input.review,
    });
    return this.detailsOf(input.wait ? await dreamer.finished(queued.id) : queued);
  }

  /** Newest first. */
  list(range: RowRange): RowPage<DreamDetails & { pk: number }> {
    return newestRows(
      range,
      (pk, limit) => dreamRowsBefore(this.deps.store.db, pk, limit),
      (row) => ({ ...this.detailsOf(dreamOf(row)), pk: row.pk }),
    );
  }

  get(id: string): DreamDetails {
    return this.detailsOf(getDream(this.deps.store.db, id));
  }

  async cancel(id: string): Promise<DreamDetails> {
    return this.detailsOf(await this.deps.dreamer.cancel(id));
  }

  async apply(id: string): Promise<DreamDetails> {
    return this.detailsOf(await this.deps.dreamer.apply(id));
  }

  discard(id: string): DreamDetails {
    return this.detailsOf(this.deps.dreamer.discard(id));
  }

  /** Null is every scope. */
  private scopeOf(input: ManualDream): Scope | null {
    if (input.only === 'user') return { project: null, subagent: input.subagent ?? null };
    return findScope(this.deps.projects, input) ?? null;
  }

  private detailsOf(dream: Dream): DreamDetails {
    const details = { ...dream, proposal: null, usage: this.deps.spend.usageOfJob(dream.id) };
    return dream.outcome === 'proposed' ? { ...details, ...this.preview(dream.id) } : details;
  }

  /** What applying the dream now would change, and which notes it would skip because they have changed since. */
  private preview(id: string): Pick<DreamDetails, 'proposal' | 'skipped'> {
    const { store } = this.deps;
    const { catalog } = store;
    const edits = proposedEdits(store.db, id);
    const drafted = new Map(edits.flatMap(({ memory, after }) => (after === null ? [] : [[memory, after]])));
    return {
      proposal: diffOf(edits, (memory) => drafted.get(memory) ?? catalog.content(catalog.pathOf(memory) ?? '')),
      skipped: noteIdsOf(outdatedEdits(store, edits, ({ path, before }) => catalog.content(path) === before)),
    };
  }
}
