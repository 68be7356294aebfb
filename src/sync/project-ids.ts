import { placeOf } from '../notes/layout.js';
import { sessionsIn } from '../storage/sessions/of-project.js';
import { compare, groupBy } from '../util/collections.js';
import type { ProjectFacts } from './manifest.js';
import { moveFile, moveRows, moveSummaries, reindexIfDue } from './project-move.js';
import { folderOf } from './remote-files.js';
import { holdsSecret } from './secrets.js';
import type { SyncRun, SyncRunDependencies } from './sync-run.js';

// One project can have two ids, if it had no git remote when a machine first saw it. Once they are known to be the same
// project, every machine moves its data to one id, and the other stays as an alias.

type ProjectEntry = ProjectFacts & { id: string };

const isProjectId = (project: string): boolean =>
  /^[^\p{Cc}]+$/u.test(project) && folderOf({ project, subagent: null }) !== undefined;

const byId = (a: ProjectEntry, b: ProjectEntry): number => compare(a.id, b.id);

/** The remote's projects, then those of this machine that are to be published. Every machine sorts them alike. */
function entriesToMerge({ store, projects }: SyncRunDependencies, theirs: Map<string, ProjectFacts>): ProjectEntry[] {
  const published = [...theirs].map(([id, facts]) => ({ id, ...facts })).filter(({ id }) => isProjectId(id));
  const publishedRemotes = new Set(published.map(({ remote }) => remote));
  const inUse = new Set(store.catalog.scopes().map(({ project }) => project));
  const ours = projects.all().filter(({ id, remote, movedTo }) => {
    if (remote !== null && publishedRemotes.has(remote)) return true;
    return (inUse.has(id) || theirs.has(id) || movedTo) && !holdsSecret(remote ?? '');
  });
  return [...published.sort(byId), ...ours.sort(byId)];
}

/** Merges what the remote and this machine know of projects, stores it, and returns it. Their folders are never synced. */
export function mergeProjectIds(
  deps: SyncRunDependencies,
  theirs: Map<string, ProjectFacts>,
): Map<string, ProjectFacts> {
  const entries = entriesToMerge(deps, theirs);
  const merged = new Map<string, ProjectFacts>();
  const rootOf = (id: string): string => {
    const next = merged.get(id)?.movedTo;
    return next === undefined ? id : rootOf(next);
  };
  const makeAlias = (id: string, of: string): void => {
    const from = rootOf(id);
    const to = rootOf(of);
    if (from !== to) merged.set(from, { remote: merged.get(from)?.remote ?? null, movedTo: to });
  };

  // Where entries disagree, the first one wins.
  for (const { id, remote } of entries) merged.set(id, { remote: merged.get(id)?.remote ?? remote });
  for (const { id, movedTo } of entries)
    if (movedTo && isProjectId(movedTo) && rootOf(id) === id) makeAlias(id, movedTo);
  // Ids with the same git remote are one project.
  for (const [remote, [first, ...others]] of groupBy(merged.keys(), (id) => merged.get(id)?.remote)) {
    if (remote === null || first === undefined) continue;
    for (const id of others) makeAlias(id, first);
  }

  for (const [id, { remote, movedTo }] of merged) if (!movedTo && remote !== null) deps.projects.learn(id, remote);
  for (const [id, { remote, movedTo }] of merged) if (movedTo) deps.projects.learn(id, remote, rootOf(id));
  return merged;
}

/** Moves whatever is still filed under a project's former id. */
export async function moveFromFormerIds(run: SyncRun): Promise<void> {
  const { store, projects } = run.deps;
  const moved = new Map(projects.all().flatMap(({ id, movedTo }) => (movedTo ? [[id, projects.rootOf(id)]] : [])));
  if (moved.size === 0) return;
  const targetOf = (path: string): string | undefined => moved.get(placeOf(path)?.project ?? '');
  await run.commitInBatches([...store.catalog.files.keys()].filter(targetOf), (path, draft) => {
    const [file, project] = [store.catalog.files.get(path), targetOf(path)];
    if (file && project) moveFile(store, draft, file, project);
  });
  for (const [from, to] of moved) {
    moveSummaries(store, sessionsIn(store.db, from), from, to);
    store.db.transaction(() => moveRows(store.db, from, to));
  }
  await reindexIfDue(store.db);
}
