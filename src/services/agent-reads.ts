import type { ExclusionTest } from '../agents/exclusion.js';
import { describeHits, read } from '../agents/read-tools.js';
import type { ContextAssembler } from '../context/assembler.js';
import type { Scope } from '../notes/layout.js';
import type { Snapshots } from '../notes/reader.js';
import type { SearchRequest } from '../search/search.js';
import { agentScope } from './agent-scope.js';
import type { RecallService } from './recall.js';
import { findScope, type ProjectFinder, type ScopeInput } from './scopes.js';

export interface AgentReadsDependencies {
  memory: Snapshots;
  projects: ProjectFinder;
  isExcluded: ExclusionTest;
  contexts: Pick<ContextAssembler, 'onRequest'>;
  recall: Pick<RecallService, 'searchIn'>;
}

const HITS = 8;

/** The MCP tools that read. Each returns text for a model. */
export class AgentReads {
  constructor(private readonly deps: AgentReadsDependencies) {}

  async context(input: ScopeInput & { goal?: string | undefined }): Promise<string> {
    const { text } = await this.deps.contexts.onRequest({ scope: this.scopeOf(input), goal: input.goal, recent: 1 });
    return text || 'Nothing is remembered here yet.';
  }

  async search(input: ScopeInput & { q: string; in?: SearchRequest['in'] | undefined }): Promise<string> {
    const { recall, memory } = this.deps;
    const hits = await recall.searchIn(this.scopeOf(input), { q: input.q, in: input.in ?? 'all', limit: HITS });
    return memory.snapshot((store) => describeHits(store, hits));
  }

  read(input: ScopeInput & { id: string; session?: string | undefined }): string {
    const scope = this.scopeOf(input);
    return this.deps.memory.snapshot((store) => read(store, scope, input.id, input.session));
  }

  private scopeOf(input: ScopeInput): Scope {
    const { isExcluded, projects } = this.deps;
    return agentScope(isExcluded, input, (named) => findScope(projects, named));
  }
}
