import type { ExclusionTest } from '../agents/exclusion.js';
import { type Scope, USER_SCOPE } from '../notes/layout.js';
import { DreamdError } from '../util/errors.js';
import type { ScopeInput } from './scopes.js';

/** The scope of an agent's tool call. With no project it is the user's, since an agent never reads across projects. */
export function agentScope(
  isExcluded: ExclusionTest,
  input: ScopeInput,
  resolve: (input: ScopeInput) => Scope | undefined,
): Scope {
  if (isExcluded(input))
    throw new DreamdError('excluded', 'The user keeps this project out of dreamd.', 'Carry on without it.');
  return resolve(input) ?? USER_SCOPE;
}
