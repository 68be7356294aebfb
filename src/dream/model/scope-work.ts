import type { Call, Model } from '../../llm/model.js';
import { type Scope, scopeFolder } from '../../notes/layout.js';
import type { Workspace } from '../orient.js';

export type Tally = Record<'modelCalls' | 'accepted' | 'refused', number> & { pages?: number };

/** What a model's step needs in one scope. */
export interface ScopeWork {
  work: Workspace;
  model: Model;
  call: Call;
  scope: Scope;
  tally: Tally;
}

const MAX_WARNINGS = 20;

/** Counts a step, and says why one was refused. A dream's record never quotes, so the names in a reason are left out. */
export function record({ work, scope, tally }: ScopeWork, what: string, reason: string | undefined): void {
  tally[reason ? 'refused' : 'accepted']++;
  if (reason && tally.refused <= MAX_WARNINGS)
    work.dream.warnings.push(
      `Refused ${what} in memory/${scopeFolder(scope)}: ${reason.replace(/".*"/, 'something')}.`,
    );
}

export function instructionsFor({ work: { dream } }: ScopeWork): string[] {
  return dream.instructions ? [`The person's instructions for this dream:\n${dream.instructions}`] : [];
}
