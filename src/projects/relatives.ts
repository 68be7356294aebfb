import { existsSync } from 'node:fs';
import { groupBy } from '../util/collections.js';
import type { Project } from './directory.js';
import { shortNameOf } from './names.js';
import type { Projects } from './projects.js';

// Guesses that two projects are the same. They are too weak for dreamd to merge them itself, so it only reports them.

export interface Relative {
  id: string;
  /** The project that it may belong to. */
  of: string;
  /** For a person to read. */
  reason: string;
}

/** Sessions that start in a home or a temporary folder say nothing about what lies under it. */
const CATCH_ALL_FOLDER =
  /^(?:[A-Z]:)?(?:\/(?:home|Users|mnt|Volumes)(?:\/[^/]+)?|\/(?:root|tmp|work|var\/tmp|private\/tmp))?\/?$/;
/** Under these, tools keep the worktrees of a repository, in or beside a folder with its name. */
const WORKTREES = /worktrees?|workspaces/i;

const segmentsOf = (folder: string): string[] => folder.split(/[/\\]/);

/** Nearest first. */
const ancestorsOf = (folder: string): string[] =>
  segmentsOf(folder)
    .map((_, at, all) => all.slice(0, all.length - 1 - at).join('/'))
    .filter((ancestor) => !CATCH_ALL_FOLDER.test(ancestor));

/** The names of repositories of which a folder may have been a worktree: "shop" for "shop-fix" and "worktrees/shop/fix". */
function namesIn(folder: string): string[] {
  const [parent = '', own = ''] = segmentsOf(folder.toLowerCase()).slice(-2);
  const prefixes = [...own.matchAll(/[-_.]/g)].map(({ index }) => own.slice(0, index)).reverse();
  const names = [own, ...prefixes];
  if (WORKTREES.test(folder)) names.push(parent.replace(/[-_.]+worktrees?$/, ''));
  return names;
}

interface Guess {
  reason: string;
  candidates: Project[];
}

const isSubmoduleFolder = (folder: string): boolean => /[/\\]\.git[/\\]modules[/\\]/.test(folder);

/** `ids` are the projects that have sessions or notes, oldest first. */
export function relativesAmong(projects: Pick<Projects, 'get' | 'moved'>, ids: string[]): Relative[] {
  const all = ids.map((id) => projects.get(id));
  const gone = new Set(
    all.filter(({ folders }) => folders.length > 0 && !folders.some((folder) => existsSync(folder))),
  );
  const byFolder = groupBy(
    all.flatMap((project) => project.folders.map((folder) => ({ project, folder: segmentsOf(folder).join('/') }))),
    ({ folder }) => folder,
  );
  const byName = groupBy(all, ({ id }) => shortNameOf(id));
  const byRemote = groupBy(all, ({ remote }) => remote);
  const projectsAt = (folder: string): Project[] =>
    byFolder.get(segmentsOf(folder).join('/'))?.map(({ project }) => project) ?? [];

  const isOlder = (a: Project, b: Project): boolean => ids.indexOf(a.id) < ids.indexOf(b.id);

  /** Whether a project whose folder is gone may belong to another with a similar name. */
  function mayJoinNamesake(project: Project, other: Project): boolean {
    const hasSameName = shortNameOf(other.id) === shortNameOf(project.id);
    if (!hasSameName) return project.remote === null || other.remote === null;
    if (!gone.has(other)) return true;
    // Both folders are gone. The project with a remote stays, or else the older one.
    const onlyOneHasRemote = (other.remote === null) !== (project.remote === null);
    return onlyOneHasRemote ? project.remote === null : isOlder(other, project);
  }

  /** Strongest first. Where a reason holds both ways, only the newer project points to the older. */
  function guessesFor(project: Project): Guess[] {
    const { remote, folders } = project;
    const older = (others: Project[]): Project[] => others.filter((other) => isOlder(other, project));
    const enclosing = (inner: string[]): Project[] => inner.flatMap(ancestorsOf).flatMap(projectsAt);
    const guesses = [
      { reason: 'it has the same remote', candidates: remote === null ? [] : older(byRemote.get(remote) ?? []) },
      { reason: 'its folder had that remote before', candidates: older(folders.flatMap(projectsAt)) },
      { reason: 'it is a submodule of that', candidates: enclosing(folders.filter(isSubmoduleFolder)) },
    ];
    if (!gone.has(project)) return guesses;
    const newFolders = folders.map((folder) => projects.moved.follow(folder)).filter((to) => !folders.includes(to));
    const namesakes = folders
      .flatMap(namesIn)
      .flatMap((name) => byName.get(name) ?? [])
      .filter((other) => mayJoinNamesake(project, other));
    return [
      ...guesses,
      { reason: 'its folder has moved there', candidates: newFolders.flatMap(projectsAt) },
      { reason: 'its folder is gone, and lay inside that one', candidates: remote === null ? enclosing(folders) : [] },
      { reason: 'its folder is gone, and has a like name', candidates: namesakes },
    ];
  }

  function relativeOf(project: Project): Relative | undefined {
    for (const { reason, candidates } of guessesFor(project)) {
      const other = candidates.find((candidate) => candidate !== project);
      if (other) return { id: project.id, of: other.id, reason };
    }
    return undefined;
  }

  return all.filter((project) => !project.standsAlone).flatMap((project) => relativeOf(project) ?? []);
}
