import { existsSync } from 'node:fs';
import { groupBy } from '../util/collections.js';
import { shortNameOf } from './names.js';
import type { Project, Projects } from './projects.js';

// Signs that two projects are one, which are too weak for dreamd to merge them itself.

export interface Relative {
  id: string;
  /** The project that it may belong to. */
  of: string;
  reason: string;
}

/** Sessions that start in a home or a temporary folder say nothing about what lies under it. */
const HOLDS_ANYTHING =
  /^(?:[A-Z]:)?(?:\/(?:home|Users|mnt|Volumes)(?:\/[^/]+)?|\/(?:root|tmp|work|var\/tmp|private\/tmp))?\/?$/;
/** Under these, tools keep the worktrees of a repository, in or beside a folder with its name. */
const WORKTREES = /worktrees?|workspaces/i;

const segmentsOf = (folder: string): string[] => folder.split(/[/\\]/);

const ancestorsOf = (folder: string): string[] =>
  segmentsOf(folder)
    .map((_, at, all) => all.slice(0, all.length - 1 - at).join('/'))
    .filter((ancestor) => !HOLDS_ANYTHING.test(ancestor));

/** The names of repositories of which a folder may have been a worktree: "shop" for "shop-fix" and "worktrees/shop/fix". */
function namesIn(folder: string): string[] {
  const [parent = '', own = ''] = segmentsOf(folder.toLowerCase()).slice(-2);
  const openings = [...own.matchAll(/[-_.]/g)].map(({ index }) => own.slice(0, index)).reverse();
  return [own, ...openings, ...(WORKTREES.test(folder) ? [parent.replace(/[-_.]+worktrees?$/, '')] : [])];
}

/** `ids` are the projects that have sessions or notes, oldest first. */
export function relativesAmong(projects: Projects, ids: string[]): Relative[] {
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
  const at = (folder: string): Project[] =>
    byFolder.get(segmentsOf(folder).join('/'))?.map(({ project }) => project) ?? [];

  /** Each sign with its candidates. Where it holds both ways, only the older project is one. */
  function signsOf(project: Project): [string, Project[]][] {
    const { remote, folders } = project;
    const isOlder = (other: Project): boolean => ids.indexOf(other.id) < ids.indexOf(project.id);
    const signs: [string, Project[]][] = [
      ['it has the same remote', remote === null ? [] : (byRemote.get(remote) ?? []).filter(isOlder)],
      ['its folder had that remote before', folders.flatMap(at).filter(isOlder)],
      [
        'it is a submodule of that',
        folders.flatMap((folder) =>
          /[/\\]\.git[/\\]modules[/\\]/.test(folder) ? ancestorsOf(folder).flatMap(at) : [],
        ),
      ],
    ];
    if (!gone.has(project)) return signs;
    const namesakes = folders.flatMap(namesIn).flatMap((name) => byName.get(name) ?? []);
    const mayBeOne = (other: Project): boolean =>
      remote === null || other.remote === null || shortNameOf(other.id) === shortNameOf(project.id);
    // Of two namesakes that are both gone, the one with a remote stays, or else the older.
    const outranks = (other: Project): boolean =>
      !gone.has(other) ||
      shortNameOf(other.id) !== shortNameOf(project.id) ||
      ((other.remote === null) === (remote === null) ? isOlder(other) : remote === null);
    const newPlaces = folders
      .map((folder) => projects.moved.follow(folder))
      .filter((place) => !folders.includes(place));
    return [
      ...signs,
      ['its folder has moved there', newPlaces.flatMap(at)],
      ['its folder is gone, and lay inside that one', remote === null ? folders.flatMap(ancestorsOf).flatMap(at) : []],
      ['its folder is gone, and has a like name', namesakes.filter((other) => mayBeOne(other) && outranks(other))],
    ];
  }

  return all.flatMap((project) => {
    const [found] = (project.standsAlone ? [] : signsOf(project)).flatMap(([reason, candidates]) =>
      candidates.flatMap((other) => (other === project ? [] : { id: project.id, of: other.id, reason })),
    );
    return found ?? [];
  });
}
