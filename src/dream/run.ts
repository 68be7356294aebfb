import type { Env } from '../config/home.js';
import type { Usage } from '../context/usage.js';
import { embedWith } from '../learn/meaning.js';
import type { Model } from '../llm/model.js';
import type { MemoryStore } from '../notes/store.js';
import type { Projects } from '../projects/projects.js';
import type { Embeddings } from '../search/vector/embeddings.js';
import { type Clock, iso, yieldToEventLoop } from '../util/time.js';
import { conclude } from './conclude.js';
import { consolidate } from './consolidate.js';
import { markDreamed } from './gates.js';
import { gather } from './gather.js';
import { guard } from './guard.js';
import type { HeldLock } from './lock.js';
import { Consultation } from './model/consultation.js';
import { orient, Workspace } from './orient.js';
import { prune } from './prune.js';
import { type Counts, type Dream, type Phase, saveDream } from './records.js';
import { wikiSize } from './wiki.js';

export interface DreamParts {
  store: MemoryStore;
  projects: Projects;
  usage: Usage;
  clock: Clock;
  model: Model;
  embeddings: Embeddings;
  env: Env;
}

type Step = (work: Workspace) => Counts | Promise<Counts>;

/** Runs the four phases on a snapshot. Until its last step, it writes nothing under memory/. */
export async function runDream(
  { store, projects, usage, clock, model, embeddings, env }: DreamParts,
  dream: Dream,
  lock: HeldLock,
  signal: AbortSignal,
): Promise<void> {
  const { db } = store;
  const work = new Workspace(store, projects, env, dream, signal);
  const consultation = model.isOn ? new Consultation(work, model) : undefined;
  const phase = async (name: Phase['name'], ...steps: Step[]): Promise<void> => {
    const [startedAt, started] = [iso(clock()), performance.now()];
    const counts: Counts = {};
    for (const step of steps)
      for (const [key, count] of Object.entries(await step(work))) counts[key] = (counts[key] ?? 0) + count;
    dream.phases.push({ name, startedAt, ms: Math.round(performance.now() - started), counts });
    saveDream(db, dream);
    await yieldToEventLoop();
    signal.throwIfAborted();
  };

  await phase('orient', orient);
  await phase(
    'gather',
    () => consultation?.gather() ?? {},
    () => gather(work, consultation !== undefined, embedWith(embeddings, signal)),
  );
  // The pages come after the notes are settled, since a paragraph goes when a note under it changes.
  await phase('consolidate', consolidate, () => consultation?.consolidate() ?? {}, wikiSize);
  await phase('prune', prune);

  usage.flush();
  const objections = [...guard(work, usage), ...work.objections];
  const readUpTo = consultation?.readUpTo();
  const finished: Dream = { ...dream, status: 'completed', guard: objections, readUpTo, finishedAt: iso(clock()) };
  const dreamed = work.scopes.filter((scope) => !consultation?.leavesDue(scope));
  conclude(work, finished, lock, () => markDreamed(db, dreamed, work.draft.now));
}
