import type { Model, ModelCall } from '../../llm/model.js';
import { type Scope, scopeFolder } from '../../notes/layout.js';
import type { Workspace } from '../workspace.js';

export type ModelCounts = Record<'modelCalls' | 'accepted' | 'refused', number> & { pages?: number };

/** What a model's step needs in one scope. */
export interface ScopeContext {
  work: Workspace;
  model: Model;
  call: ModelCall;
  scope: Scope;
  counts: ModelCounts;
}

const MAX_WARNINGS = 20;

/** Counts a step as accepted, or with a `reason` as refused. A dream's record never quotes, so quoted names are removed. */
export function countStep({ work, scope, counts }: ScopeContext, what: string, reason: string | undefined): void {
  counts[reason ? 'refused' : 'accepted']++;
  if (reason && counts.refused <= MAX_WARNINGS)
    work.dream.warnings.push(
      `Refused ${what} in memory/${scopeFolder(scope)}: ${reason.replace(/".*"/, 'something')}.`,
    );
}

export function dreamInstructions({ work: { dream } }: ScopeContext): string[] {
  return dream.instructions ? [`The person's instructions for this dream:\n${dream.instructions}`] : [];
}
