import type { Proposed, SentBack } from '../extractors/extractor.js';
import type { ForgottenStatements } from '../forgotten.js';
import { isRefusal, type Proposal, type Refusal, type Statement } from '../proposal.js';
import { offsetOf, type Rejection, TASK_RECORD_PREFIX } from '../receipt.js';
import { type Task, type TaskProposal, validateTask } from '../tasks.js';
import { FORGOTTEN } from './body.js';
import type { ValidationContext } from './context.js';
import { validate } from './validate.js';
import { secretIn } from './wording.js';

/** These bound what one answer of a misled model can do. Rules name no note, and have no such limit. */
const MAX_OVERWRITES = 5;
const MAX_TASKS = 30;
const TOO_MANY_CHANGES: Refusal = { reason: 'too many changes in one answer', isFinal: true };
const MAX_KEPT_CHARS = 1500;

/** Puts the proposals of one round to the validator, and sorts them by the result. */
export class ValidationBatch {
  readonly statements: Statement[] = [];
  readonly tasks: Task[] = [];
  readonly rejections: Rejection[] = [];
  /** The rejected items that another try could mend. */
  readonly sentBack: SentBack[] = [];
  private madeContext: ValidationContext | undefined;

  /** The context is made only if there is something to check, and most rounds have nothing. */
  constructor(private readonly makeContext: () => ValidationContext) {}

  private get context(): ValidationContext {
    this.madeContext ??= this.makeContext();
    return this.madeContext;
  }

  check(proposals: Proposal[]): void {
    for (const proposal of proposals) {
      const result = this.exceedsOverwrites(proposal) ? TOO_MANY_CHANGES : validate(this.context, proposal);
      if (isRefusal(result)) this.reject(proposal, result, proposal.body);
      else this.statements.push(result);
    }
  }

  async checkAll({ proposals, tasks }: Proposed, pace: () => unknown): Promise<void> {
    for (const proposal of proposals) {
      this.check([proposal]);
      await pace();
    }
    for (const task of tasks) {
      const result = this.tasks.length < MAX_TASKS ? validateTask(this.context, task) : TOO_MANY_CHANGES;
      if (isRefusal(result)) this.reject(task, result, `${TASK_RECORD_PREFIX} ${task.title} ${task.outcome}`);
      else this.tasks.push(result);
      await pace();
    }
  }

  /** The statements in the order in which they were said, less those that were forgotten since they were checked. */
  withoutForgotten(forgottenNow: () => ForgottenStatements): Statement[] {
    if (this.statements.length === 0) return [];
    const forgotten = forgottenNow();
    return this.statements.filter(({ op, body, evidence, at }) => {
      const isGone =
        op !== 'forget' &&
        [body, ...evidence.map(({ quote }) => quote)].some((text) => text && forgotten.covers(text, at));
      if (isGone) this.rejections.push({ message: evidence.at(-1)?.message ?? '', reason: FORGOTTEN.reason });
      return !isGone;
    });
  }

  private exceedsOverwrites({ op, note }: Proposal): boolean {
    if (note === undefined || op === 'confirm' || op === 'add') return false;
    const overwrites = this.statements.filter((item) => item.target && (item.op !== 'confirm' || item.body));
    return overwrites.length >= MAX_OVERWRITES;
  }

  private reject(item: Proposal | TaskProposal, { reason, reasonWithoutText, isFinal }: Refusal, text: string): void {
    const { sources } = this.context;
    const cited = item.evidence.findLast(({ message }) => sources.has(message));
    const source = cited ? sources.get(cited.message) : [...sources.values()].at(-1);
    const mayKeepText = !isFinal && !secretIn(text) && !this.context.forgotten.covers(text);
    this.rejections.push({
      message: source?.message.id ?? '',
      offset: offsetOf(cited?.quote, source?.message),
      reason: mayKeepText ? reason : (reasonWithoutText ?? reason),
      ...('outcome' in item && { isTaskRecord: true }),
      ...(mayKeepText && text && { text: text.slice(0, MAX_KEPT_CHARS).toWellFormed() }),
    });
    if (mayKeepText) this.sentBack.push({ item, reason });
  }
}
