import type { Database } from './database.js';

export interface TokenUsage {
  inputTokens: number;
  outputTokens: number;
  cacheReadTokens: number;
  cacheWriteTokens: number;
}

export interface JobUsage extends TokenUsage {
  calls: number;
}

const TOTALS = `count(*) AS calls,
  coalesce(sum(inputTokens), 0) AS inputTokens, coalesce(sum(outputTokens), 0) AS outputTokens,
  coalesce(sum(cacheReadTokens), 0) AS cacheReadTokens, coalesce(sum(cacheWriteTokens), 0) AS cacheWriteTokens`;

/** `counted` is what the call counts against the daily cap. Returns the row's pk. */
export const insertModelCall = (
  db: Database,
  call: { day: string; job: string; purpose: string; counted: number },
): number =>
  db.insert('INSERT INTO model_calls (day, job, purpose, counted) VALUES (:day, :job, :purpose, :counted)', call);

export function setModelCallUsage(db: Database, pk: number, usage: TokenUsage, counted: number): void {
  db.run(
    `UPDATE model_calls SET counted = :counted, inputTokens = :inputTokens, outputTokens = :outputTokens,
     cacheReadTokens = :cacheReadTokens, cacheWriteTokens = :cacheWriteTokens WHERE pk = :pk`,
    { ...usage, counted, pk },
  );
}

export const tokensOnDay = (db: Database, day: string): number =>
  db.value('SELECT sum(counted) FROM model_calls WHERE day = ?', day) ?? 0;

/** The days since `firstDay` on which there were calls, oldest first. */
export const tokensByDay = (db: Database, firstDay: string): { day: string; tokens: number }[] =>
  db.all('SELECT day, sum(counted) AS tokens FROM model_calls WHERE day >= ? GROUP BY day ORDER BY day', firstDay);

export const usageByPurpose = (db: Database): (JobUsage & { purpose: string })[] =>
  db.all(`SELECT purpose, ${TOTALS} FROM model_calls GROUP BY purpose`);

export const usageOfJob = (db: Database, job: string): JobUsage =>
  db.get(`SELECT ${TOTALS} FROM model_calls WHERE job = ?`, job) as JobUsage;
