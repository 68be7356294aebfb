import type { Database } from '../storage/database.js';
import { type Clock, iso } from '../util/time.js';

export interface TokenUsage {
  inputTokens: number;
  outputTokens: number;
  cacheReadTokens: number;
  cacheWriteTokens: number;
}

export interface JobUsage extends TokenUsage {
  calls: number;
}

export const NO_USAGE: TokenUsage = { inputTokens: 0, outputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0 };

const totalOf = (usage: TokenUsage): number =>
  usage.inputTokens + usage.outputTokens + usage.cacheReadTokens + usage.cacheWriteTokens;

export const promptTokensOf = (usage: TokenUsage): number => totalOf(usage) - usage.outputTokens;

const SUMS = ['inputTokens', 'outputTokens', 'cacheReadTokens', 'cacheWriteTokens']
  .map((column) => `coalesce(sum(${column}), 0) AS ${column}`)
  .join(', ');

/** The ledger of model calls. A call is in it before it is made, so that no crash can lose what it cost. */
export class Spend {
  constructor(
    private readonly db: Database,
    /** The cap. `Model` keeps it equal to `model.dailyTokens`. */
    public dailyTokens: number,
    private readonly clock: Clock,
  ) {}

  today(): number {
    return this.db.value('SELECT sum(counted) FROM model_calls WHERE day = ?', this.day()) ?? 0;
  }

  /** The days since `firstDay` on which there were calls, oldest first. */
  byDay(firstDay: string): { day: string; tokens: number }[] {
    const sql = 'SELECT day, sum(counted) AS tokens FROM model_calls WHERE day >= ? GROUP BY day ORDER BY day';
    return this.db.all(sql, firstDay);
  }

  /** Since the home was made. */
  byPurpose(): (JobUsage & { purpose: string })[] {
    return this.db.all(`SELECT purpose, count(*) AS calls, ${SUMS} FROM model_calls GROUP BY purpose`);
  }

  ofJob(job: string): JobUsage {
    return this.db.get(`SELECT count(*) AS calls, ${SUMS} FROM model_calls WHERE job = ?`, job) as JobUsage;
  }

  leftToday(): number {
    return this.dailyTokens - this.today();
  }

  /** Call it in the same tick as `leftToday`, so that no other job comes between the two. */
  reserve(job: string, purpose: string, tokens: number): number {
    const sql = 'INSERT INTO model_calls (day, job, purpose, counted) VALUES (?, ?, ?, ?)';
    return this.db.insert(sql, this.day(), job, purpose, tokens);
  }

  settle(reservation: number, usage: TokenUsage): void {
    this.db.run(
      `UPDATE model_calls SET counted = :counted, inputTokens = :inputTokens, outputTokens = :outputTokens,
       cacheReadTokens = :cacheReadTokens, cacheWriteTokens = :cacheWriteTokens WHERE pk = :reservation`,
      { ...usage, counted: totalOf(usage), reservation },
    );
  }

  private day(): string {
    return iso(this.clock()).slice(0, 10);
  }
}
