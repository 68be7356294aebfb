import { placeOf } from '../notes/layout.js';
import { sessionsIn } from '../storage/sessions/of-project.js';
import { compare, groupBy } from '../util/collections.js';
import { folderOf, holdsSecret } from './checks.js';
import type { Round } from './exchange.js';
import type { ProjectFacts } from './ledger.js';
import { moveFile, moveRows, moveSummaries, reindexIfDue } from './project-move.js';

// One project may have come by two ids: it had no git remote when a machine first saw it. Once they are known to be
// the same, every machine moves what it has to the one id, and the other stays as a second name.

const isProjectId = (project: string): boolean =>
  /^[^\p{Cc}]+$/u.test(project) && folderOf({ project, subagent: null }) !== undefined;

/** Joins what the remote and this machine know of projects, and returns it. Folders stay on their machine. */
export function agreeOnProjects(
  { store, projects }: Round['parts'],
  theirs: Map<string, ProjectFacts>,
): Map<string, ProjectFacts> {
  const inUse = new Set(store.catalog.scopes().map(({ project }) => project));
  const ours = projects
    .all()
    .filter(({ id, remote, movedTo }) => (inUse.has(id) || theirs.has(id) || movedTo) && !holdsSecret(remote ?? ''));
  const agreed = new Map<string, ProjectFacts>();
  const rootOf = (id: string): string => {
    const next = agreed.get(id)?.movedTo;
    return next === undefined ? id : rootOf(next);
  };
  const unite = (id: string, into: string): void => {
    const [from, to] = [rootOf(id), rootOf(into)];
    if (from !== to) agreed.set(from, { remote: agreed.get(from)?.remote ?? null, movedTo: to });
  };
  const byId = (a: { id: string }, b: { id: string }): number => compare(a.id, b.id);
  const published = [...theirs].map(([id, facts]) => ({ id, ...facts })).filter(({ id }) => isProjectId(id));
  const remotes = new Set(published.map(({ remote }) => remote));
  const twins = projects.all().filter(({ remote }) => remote !== null && remotes.has(remote));
  const all = [...published.sort(byId), ...[...ours, ...twins].sort(byId)];

  for (const { id, remote } of all) agreed.set(id, { remote: agreed.get(id)?.remote ?? remote });
  for (const { id, movedTo } of all) if (movedTo && isProjectId(movedTo) && rootOf(id) === id) unite(id, movedTo);
  for (const [remote, [first, ...others]] of groupBy(agreed, ([, facts]) => facts.remote))
    for (const [id] of remote !== null && first ? others : []) unite(id, first?.[0] ?? id);

  for (const [id, { remote, movedTo }] of agreed) if (!movedTo && remote !== null) projects.learn(id, remote);
  for (const [id, { remote, movedTo }] of agreed) if (movedTo) projects.learn(id, remote, rootOf(id));
  return agreed;
}

/** Moves whatever is still filed under a project's former id. */
export async function gatherMoved(round: Round): Promise<void> {
  const { store, projects } = round.parts;
  const moved = new Map(projects.all().flatMap(({ id, movedTo }) => (movedTo ? [[id, projects.rootOf(id)]] : [])));
  if (moved.size === 0) return;
  const targetOf = (path: string): string | undefined => moved.get(placeOf(path)?.project ?? '');
  await round.apply([...store.catalog.files.keys()].filter(targetOf), (path, draft) => {
    const [file, project] = [store.catalog.files.get(path), targetOf(path)];
    if (file && project) moveFile(store, draft, file, project);
  });
  for (const [from, to] of moved) {
    moveSummaries(store, sessionsIn(store.db, from), from, to);
    store.db.transaction(() => moveRows(store.db, from, to));
  }
  await reindexIfDue(store.db);
}
