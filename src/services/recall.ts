import type { HookEvents } from '../agents/hook-events.js';
import type { ContextAssembler, RequestedContext } from '../context/assembler.js';
import type { Context } from '../context/context.js';
import { recallsIn, type UsageCounter } from '../context/usage.js';
import { type Scope, USER_SCOPE } from '../notes/layout.js';
import type { Snapshots } from '../notes/reader.js';
import { type Opened, openHit } from '../search/read.js';
import { type Hit, type SearchRequest, warmSearch } from '../search/search.js';
import { type SearchModels, searchWithMeaning } from '../search/vector/search.js';
import type { Clock } from '../util/time.js';
import { findScope, type ProjectFinder, type ScopeInput } from './scopes.js';

export interface RecallDependencies {
  memory: Snapshots;
  projects: ProjectFinder;
  contexts: ContextAssembler;
  hooks: Pick<HookEvents, 'preview'>;
  models: SearchModels;
  usage: UsageCounter;
  clock: Clock;
}

type Query = Omit<SearchRequest, 'scope' | 'now'>;

/** Context and search, for a caller that names its scope. */
export class RecallService {
  constructor(private readonly deps: RecallDependencies) {}

  context(input: ScopeInput & Omit<RequestedContext, 'scope'>): Promise<Context> {
    const { contexts, projects } = this.deps;
    return contexts.onRequest({ ...input, scope: findScope(projects, input) ?? USER_SCOPE });
  }

  contextAs(agent: string, input: ScopeInput): Promise<Context> {
    const { hooks, projects } = this.deps;
    return hooks.preview(agent, input.cwd, findScope(projects, input) ?? USER_SCOPE);
  }

  search(input: ScopeInput & Query): Promise<Hit[]> {
    return this.searchIn(findScope(this.deps.projects, input), input);
  }

  /** Without a scope, it searches everything. */
  async searchIn(scope: Scope | undefined, query: Query): Promise<Hit[]> {
    const { memory, models, usage, clock } = this.deps;
    const request = { ...query, scope, now: clock() };
    await warmSearch(memory, request);
    const hits = await searchWithMeaning(memory, models, request);
    const noteIds = hits.filter(({ kind }) => kind === 'memory').map(({ id }) => id);
    const notes = memory.snapshot(({ catalog }) => noteIds.flatMap((id) => catalog.note(id) ?? []));
    usage.countRead(scope?.project);
    usage.countRecalls(recallsIn(query.q, notes));
    return hits;
  }

  read(id: string, session: string | undefined): Opened {
    const opened = this.deps.memory.snapshot((store) => openHit(store, id, session));
    this.deps.usage.countRead(opened.project);
    return opened;
  }
}
