import { takeMessages } from '../util/heap.js';
import type { Database } from './database.js';

// The table vector_jobs: the messages that wait for their vectors. Ingest does not write to it, so that it costs nothing
// with embeddings off. Instead the indexer adds a job for each message after a watermark.

export interface WaitingMessage {
  pk: number;
  speaker: string | null;
  text: string;
}

const WATERMARK = 'vector jobs up to';
const IS_PROSE = "origin IN ('human', 'assistant') AND octet_length(text) > 0";
const SLICE_MESSAGES = 2000;

const watermarkOf = (db: Database): number => Number(db.state(WATERMARK) ?? 0);

/** Adds jobs for a slice of the messages that have come since the last call. Returns whether there were any. */
export function addVectorJobs(db: Database): boolean {
  const from = watermarkOf(db);
  const to = Math.min(from + SLICE_MESSAGES, db.value<number>('SELECT max(pk) FROM messages') ?? 0);
  if (to <= from) return false;
  db.transaction(() => {
    db.run(
      `INSERT OR IGNORE INTO vector_jobs SELECT pk FROM messages WHERE pk > ? AND pk <= ? AND ${IS_PROSE}`,
      from,
      to,
    );
    db.setState(WATERMARK, String(to));
  });
  return true;
}

export const countProseAfter = (db: Database, pk: number): number =>
  db.value(`SELECT count(*) FROM messages WHERE pk > ? AND ${IS_PROSE}`, pk) ?? 0;

/** Includes the jobs that `addVectorJobs` has yet to add. */
export const countVectorJobs = (db: Database): number =>
  (db.value<number>('SELECT count(*) FROM vector_jobs WHERE message <= ?', watermarkOf(db)) ?? 0) +
  countProseAfter(db, watermarkOf(db));

/** Newest message first. */
export const nextVectorJobs = (db: Database, limit: number): WaitingMessage[] =>
  takeMessages(
    db.iterate<WaitingMessage>(
      'SELECT pk, speaker, text FROM vector_jobs JOIN messages ON pk = message ORDER BY message DESC LIMIT ?',
      limit,
    ),
  );

/** Returns false, and leaves any job, if the message has been erased or changed since it was read. */
export const finishVectorJob = (db: Database, { pk, text }: WaitingMessage): boolean =>
  db.run('DELETE FROM vector_jobs WHERE message = :pk AND (SELECT text FROM messages WHERE pk = :pk) = :text', {
    pk,
    text,
  }).changes > 0;

export const restartVectorJobs = (db: Database): void => db.setState(WATERMARK, '0');
