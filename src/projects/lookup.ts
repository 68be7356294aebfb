import type { CatalogView } from '../notes/reader.js';
import type { Database } from '../storage/database.js';
import { projectHasSessions, sessionCountsByProject } from '../storage/sessions/projects.js';
import { unique } from '../util/collections.js';
import { DreamdError } from '../util/errors.js';
import type { ProjectDirectory } from './directory.js';
import { nearIds, soleIdFor } from './names.js';

/** Where the names of projects are known from. */
export interface ProjectSources {
  db: Database;
  catalog: CatalogView;
  projects: ProjectDirectory;
}

/** The projects that have sessions or notes, oldest first, each with its count of sessions. */
export function projectsInUse({ db, catalog, projects }: ProjectSources): Map<string, number> {
  const sessions = new Map(sessionCountsByProject(db).map(({ project, count }) => [project, count]));
  const ids = unique([...sessions.keys(), ...catalog.scopeContents().flatMap(({ scope }) => scope.project ?? [])]);
  // A second name keeps an empty folder until the next start.
  const isLeftOver = (id: string): boolean =>
    !sessions.has(id) && catalog.isEmpty(id) && (projects.rootOf(id) !== id || projects.get(id).folders.length === 0);
  return new Map(ids.flatMap((id) => (isLeftOver(id) ? [] : [[id, sessions.get(id) ?? 0]])));
}

function isInUse({ db, catalog }: ProjectSources, id: string): boolean {
  return projectHasSessions(db, id) || !catalog.isEmpty(id);
}

export interface Lookup {
  /** The project that has this id, second name or remote, or else the only one with this short name. */
  id: string | null;
  isExact: boolean;
  suggestions: string[];
}

export function lookUpProject(sources: ProjectSources, name: string): Lookup {
  const { projects } = sources;
  const exact = projects.find({ project: name }) as string;
  if (exact !== name || isInUse(sources, exact) || projects.get(exact).folders.length > 0)
    return { id: exact, isExact: true, suggestions: [] };
  const ids = [...projectsInUse(sources).keys()];
  const formerIds = projects.all().flatMap(({ id, movedTo }) => (movedTo ? id : []));
  const sole = soleIdFor(name, ids) ?? soleIdFor(name, [...ids, ...formerIds]);
  const id = sole === undefined ? null : projects.rootOf(sole);
  return { id, isExact: false, suggestions: id ? [id] : nearIds(name, ids) };
}

export const didYouMean = (suggestions: string[]): string => `Did you mean ${suggestions.join(' or ')}?`;

export function namedProject(sources: ProjectSources, name: string): string {
  const { id, suggestions } = lookUpProject(sources, name);
  if (id !== null) return id;
  const hint = suggestions.length > 0 ? didYouMean(suggestions) : '"dreamd projects" lists them.';
  throw new DreamdError('not_found', `No project is named "${name}".`, hint);
}
