import type { AgentParts } from '../agents/events.js';
import type { Fitter } from '../compaction/fitter.js';
import type { Env, Home } from '../config/home.js';
import type { Dreamer } from '../dream/dreamer.js';
import type { Schedule } from '../dream/schedule.js';
import type { Model } from '../llm/model.js';
import type { Spend } from '../llm/spend.js';
import type { Maintenance } from '../maintenance/maintenance.js';
import type { Catalog } from '../notes/catalog.js';
import type { HandEdits } from '../notes/hand-edits.js';
import { type Scope, visibleScopes } from '../notes/layout.js';
import type { MemoryWatcher } from '../notes/watcher.js';
import type { Embeddings } from '../search/vector/embeddings.js';
import type { Sync } from '../sync/sync.js';
import { DreamdError } from '../util/errors.js';

/** The running daemon, as operations see it. */
export interface Services extends AgentParts {
  home: Home;
  env: Env;
  handEdits: HandEdits;
  watcher: MemoryWatcher;
  dreamer: Dreamer;
  schedule: Schedule;
  spend: Spend;
  model: Model;
  embeddings: Embeddings;
  fitter: Fitter;
  sync: Sync;
  upkeep: Maintenance;
}

interface ScopeInput {
  project?: string | undefined;
  cwd?: string | undefined;
  subagent?: string | undefined;
  only?: 'project' | 'user' | undefined;
}

/** The scope that a caller named, or undefined if it named none. */
export function namedScope({ projects }: Services, input: ScopeInput, isWrite = false): Scope | undefined {
  const project = isWrite ? projects.register(input) : projects.find(input);
  if (project === null && input.only === 'project') {
    throw new DreamdError('invalid_request', 'only: "project" needs a project.', 'Add `project` or `cwd`.');
  }
  return project === null && !input.subagent && !input.only ? undefined : { project, subagent: input.subagent ?? null };
}

/** The scopes to list for a person, who wants to see a project's sub-agents with it. Undefined is all of them. */
export function scopesShown(catalog: Catalog, scope: Scope | undefined, only: ScopeInput['only']): Scope[] | undefined {
  if (!scope) return undefined;
  const levels = visibleScopes(scope, only);
  return catalog
    .scopes()
    .filter(({ project, subagent }) =>
      levels.some((level) => level.project === project && (!scope.subagent || level.subagent === subagent)),
    );
}
