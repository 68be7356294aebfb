import type { Env } from '../config/home.js';
import type { Usage } from '../context/usage.js';
import { embedWith } from '../learn/embed.js';
import type { Model } from '../llm/model.js';
import type { MemoryStore } from '../notes/store.js';
import type { Projects } from '../projects/projects.js';
import type { Embeddings } from '../search/vector/embeddings.js';
import type { BulkWork } from '../util/bulk-work.js';
import { type Clock, iso, yieldToEventLoop } from '../util/time.js';
import { applyOrPropose } from './apply-or-propose.js';
import { markDreamed } from './due-scopes.js';
import { guard } from './guard.js';
import type { HeldLock } from './lock.js';
import { ModelPass } from './model/model-pass.js';
import { consolidate } from './phases/consolidate.js';
import { gather } from './phases/gather.js';
import { orient } from './phases/orient.js';
import { prune } from './phases/prune.js';
import { type Counts, type Dream, type Phase, saveDream } from './records.js';
import { wikiSize } from './wiki.js';
import { Workspace } from './workspace.js';

export interface DreamDependencies {
  store: MemoryStore;
  projects: Pick<Projects, 'get'>;
  usage: Pick<Usage, 'flush' | 'queriesThatFound'>;
  clock: Clock;
  model: Model;
  embeddings: Embeddings;
  env: Env;
  bulkWork: Pick<BulkWork, 'run'>;
}

type PhasePart = (work: Workspace) => Counts | Promise<Counts>;

/** Runs the four phases on a snapshot. Until its last step, it writes nothing under memory/. */
export async function runDream(
  { store, projects, usage, clock, model, embeddings, env, bulkWork }: DreamDependencies,
  dream: Dream,
  lock: HeldLock,
  signal: AbortSignal,
): Promise<void> {
  const { db } = store;
  const work = new Workspace(store, projects, env, dream, signal);
  const modelPass = model.isOn ? new ModelPass(work, model) : undefined;
  const phase = async (name: Phase['name'], ...parts: PhasePart[]): Promise<void> => {
    const startedAt = iso(clock());
    const started = performance.now();
    const counts: Counts = {};
    for (const part of parts)
      for (const [key, count] of Object.entries(await part(work))) counts[key] = (counts[key] ?? 0) + count;
    dream.phases.push({ name, startedAt, ms: Math.round(performance.now() - started), counts });
    saveDream(db, dream);
    await yieldToEventLoop();
    signal.throwIfAborted();
  };

  // A wait for the model may take minutes, and leaves the writer free. Only the rest is bulk work.
  const inBulk =
    (part: PhasePart): PhasePart =>
    () =>
      bulkWork.run(() => part(work));

  await phase('orient', inBulk(orient));
  await phase(
    'gather',
    () => modelPass?.gather() ?? {},
    inBulk(() => gather(work, modelPass !== undefined, embedWith(embeddings, signal))),
  );
  // The model writes pages after the notes are consolidated, since a paragraph is dropped when a note that it cites changes.
  await phase('consolidate', inBulk(consolidate), () => modelPass?.consolidate() ?? {}, wikiSize);
  await phase('prune', inBulk(prune));

  await bulkWork.run(() => {
    usage.flush();
    const reviewReasons = [...guard(work, usage), ...work.reviewReasons];
    const readUpTo = modelPass?.readUpTo();
    const finished: Dream = { ...dream, status: 'completed', guard: reviewReasons, readUpTo, finishedAt: iso(clock()) };
    const dreamed = work.scopes.filter((scope) => !modelPass?.isStillDue(scope));
    applyOrPropose(work, finished, lock, () => markDreamed(db, dreamed, work.draft.now));
  });
}
