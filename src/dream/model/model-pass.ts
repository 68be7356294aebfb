import { ModelFailure } from '../../llm/failure.js';
import type { Model } from '../../llm/model.js';
import { type Scope, sameScope } from '../../notes/layout.js';
import { hasUndreamedPrompts, lastOfEachSession } from '../../storage/messages/dreams.js';
import { getSession } from '../../storage/sessions/sessions.js';
import { dueScopes } from '../due-scopes.js';
import { type Counts, covers, proposedDreams, usedModel } from '../records.js';
import type { Workspace } from '../workspace.js';
import { findHabitsByModel } from './habits.js';
import { writePages } from './pages.js';
import type { ModelCounts, ScopeContext } from './scope-context.js';

/** The scopes of the sessions that the dream names. Otherwise those with something new, or all if it has instructions. */
function scopesToAsk({ store, dream, scopes, draft }: Workspace): Scope[] {
  const wanted = dream.sessions?.map((id) => getSession(store.db, id));
  if (wanted) return scopes.filter((scope) => wanted.some((session) => sameScope(session, scope)));
  const changed = dueScopes(store.db, 0, Date.parse(draft.now));
  return scopes.filter(
    (scope) =>
      scope.subagent === (dream.scope?.subagent ?? null) &&
      (dream.instructions ||
        changed.some(({ project }) => project === scope.project) ||
        hasUndreamedPrompts(store.db, scope)),
  );
}

/** A model's part in a dream. All that it proposes goes into the same draft, and past the same guard, as the rules' work. */
export class ModelPass {
  private readonly scopes: Scope[];
  /** The pks of the typed messages that the model has read. */
  private readonly read: number[] = [];
  private hasAnswered = false;
  /** Set once the model has failed, or the daily cap has stopped it. */
  private isCutShort = false;
  /** The scopes for which a model's proposal still waits. Asking again would pay for the same work twice. */
  private readonly postponed: Scope[];

  constructor(
    private readonly work: Workspace,
    private readonly model: Model,
  ) {
    const { dream, store } = work;
    const wanted = scopesToAsk(work);
    const waiting = dream.instructions || dream.sessions ? [] : proposedDreams(store.db).filter(usedModel);
    this.postponed = wanted.filter((scope) => waiting.some((other) => covers(other, scope)));
    this.scopes = wanted.filter((scope) => !this.postponed.includes(scope));
    for (const { id } of waiting.filter((other) => work.scopes.some((scope) => covers(other, scope))))
      dream.warnings.push(`The proposal of dream ${id} still waits, so the model was not asked about its notes again.`);
  }

  /** Whether the model has yet to see what is new in this scope. */
  isStillDue(scope: Scope): boolean {
    return this.isCutShort || this.postponed.includes(scope);
  }

  gather(): Promise<Counts> {
    return this.inEachScope('gather', async (context) => {
      this.read.push(...(await findHabitsByModel(context)));
    });
  }

  consolidate(): Promise<Counts> {
    return this.inEachScope('consolidate', writePages);
  }

  readUpTo(): number[] {
    return lastOfEachSession(this.work.store.db, this.read);
  }

  private async inEachScope(phase: string, step: (context: ScopeContext) => Promise<void>): Promise<Counts> {
    const { work, model } = this;
    const counts: ModelCounts = { modelCalls: 0, accepted: 0, refused: 0 };
    const call = { job: work.dream.id, purpose: 'dream', signal: work.signal, isPatient: true } as const;
    try {
      for (const scope of this.isCutShort ? [] : this.scopes) await step({ work, model, call, scope, counts });
    } catch (error) {
      // What has been paid for and checked is kept.
      const mayKeep = this.hasAnswered || counts.modelCalls > 0;
      if (!(error instanceof ModelFailure && mayKeep)) throw error;
      this.isCutShort = true;
      work.dream.warnings.push(`The model stopped in ${phase}. ${error.message}`);
    }
    this.hasAnswered ||= counts.modelCalls > 0;
    return counts;
  }
}
