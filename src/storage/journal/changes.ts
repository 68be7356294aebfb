import { notFound } from '../../util/errors.js';
import type { Database } from '../database.js';

// The `changes` table has one row for each changeset. Its edits are in `edits`.

export const CAUSES = ['api', 'agent', 'import', 'extract', 'dream', 'hand-edit', 'revert', 'erase', 'sync'] as const;
export type Cause = (typeof CAUSES)[number];

export interface Change {
  pk: number;
  id: string;
  at: string;
  cause: Cause;
  /** The session, dream or change behind it. */
  source: string | null;
}

/** Returns its pk. */
export const insertChange = (db: Database, change: Omit<Change, 'pk'>): number =>
  db.insert('INSERT INTO changes (id, at, cause, source) VALUES (:id, :at, :cause, :source)', change);

export function getChange(db: Database, id: string): Change {
  const change = db.get<Change>('SELECT * FROM changes WHERE id = ?', id);
  if (!change) throw notFound('change', id, '/v1/changes');
  return change;
}

/** Undefined while the journal is empty. */
export const lastChangePk = (db: Database): number | undefined => db.value('SELECT max(pk) FROM changes');

/** The changesets that are committed, but whose files may not all be in place. Oldest first. */
export const unwrittenChanges = (db: Database): Change[] =>
  db.all('SELECT * FROM changes WHERE written = 0 ORDER BY pk');

export function markWrittenUpTo(db: Database, pk: number): void {
  db.run('UPDATE changes SET written = 1 WHERE written = 0 AND pk <= ?', pk);
}
