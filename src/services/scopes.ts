import type { Catalog } from '../notes/catalog.js';
import { type Scope, visibleScopes } from '../notes/layout.js';
import type { Projects } from '../projects/projects.js';
import type { ProjectFilter } from '../storage/sessions/listing.js';
import { DreamdError } from '../util/errors.js';

/** How a caller names a scope. */
export interface ScopeInput {
  project?: string | undefined;
  cwd?: string | undefined;
  subagent?: string | undefined;
  only?: 'project' | 'user' | undefined;
}

export type ProjectFinder = Pick<Projects, 'find'>;

function scopeIn(project: string | null, { subagent, only }: ScopeInput): Scope | undefined {
  if (project === null && only === 'project') {
    throw new DreamdError('invalid_request', 'only: "project" needs a project.', 'Add `project` or `cwd`.');
  }
  return project === null && !subagent && !only ? undefined : { project, subagent: subagent ?? null };
}

/** The scope that a caller named, or undefined if it named none. */
export const findScope = (projects: ProjectFinder, input: ScopeInput): Scope | undefined =>
  scopeIn(projects.find(input), input);

/** Like `findScope`, for a write: a project that is new is recorded. */
export const registerScope = (projects: Pick<Projects, 'register'>, input: ScopeInput): Scope | undefined =>
  scopeIn(projects.register(input), input);

/** The scopes that an agent in the named scope reads. Undefined is all of them. */
export function scopesRead(projects: ProjectFinder, input: ScopeInput): Scope[] | undefined {
  const scope = findScope(projects, input);
  return scope && visibleScopes(scope, input.only);
}

/** The scopes to list for a person, who wants to see a project's sub-agents with it. Undefined is all of them. */
export function scopesShown(
  catalog: Pick<Catalog, 'scopes'>,
  scope: Scope | undefined,
  only: ScopeInput['only'],
): Scope[] | undefined {
  if (!scope) return undefined;
  const levels = visibleScopes(scope, only);
  return catalog
    .scopes()
    .filter(({ project, subagent }) =>
      levels.some((level) => level.project === project && (!scope.subagent || level.subagent === subagent)),
    );
}

/** Whose sessions and task records to list for a person. */
export function projectShown(scope: Scope | undefined, only: ScopeInput['only']): ProjectFilter {
  if (!scope) return undefined;
  return only === 'user' ? null : scope.project;
}
