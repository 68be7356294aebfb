import type { Database } from '../storage/database.js';
import {
  insertModelCall,
  type JobUsage,
  setModelCallUsage,
  type TokenUsage,
  tokensByDay,
  tokensOnDay,
  usageByPurpose,
  usageOfJob,
} from '../storage/model-calls.js';
import { type Clock, iso } from '../util/time.js';

export type { JobUsage, TokenUsage };

export const NO_USAGE: TokenUsage = { inputTokens: 0, outputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0 };

const totalOf = (usage: TokenUsage): number =>
  usage.inputTokens + usage.outputTokens + usage.cacheReadTokens + usage.cacheWriteTokens;

export const promptTokensOf = (usage: TokenUsage): number => totalOf(usage) - usage.outputTokens;

/** The ledger of model calls. A call is in it before it is made, so that no crash can lose what it cost. */
export class Spend {
  constructor(
    private readonly db: Database,
    /** The cap. `Model` keeps it equal to `model.dailyTokens`. */
    public dailyTokens: number,
    private readonly clock: Clock,
  ) {}

  today(): number {
    return tokensOnDay(this.db, this.day());
  }

  /** The days since `firstDay` on which there were calls, oldest first. */
  byDay(firstDay: string): { day: string; tokens: number }[] {
    return tokensByDay(this.db, firstDay);
  }

  /** Since the home was made. */
  byPurpose(): (JobUsage & { purpose: string })[] {
    return usageByPurpose(this.db);
  }

  usageOfJob(job: string): JobUsage {
    return usageOfJob(this.db, job);
  }

  leftToday(): number {
    return this.dailyTokens - this.today();
  }

  /** Call it in the same tick as `leftToday`, so that no other job comes between the two. */
  reserve(job: string, purpose: string, tokens: number): number {
    return insertModelCall(this.db, { day: this.day(), job, purpose, counted: tokens });
  }

  settle(reservation: number, usage: TokenUsage): void {
    setModelCallUsage(this.db, reservation, usage, totalOf(usage));
  }

  private day(): string {
    return iso(this.clock()).slice(0, 10);
  }
}
