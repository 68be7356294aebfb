import type { Database } from './database.js';

export interface MergeRow {
  pk: number;
  source: string;
  target: string;
  at: string;
  /** The changeset that moved its files, if it had any. */
  change: string | null;
  /** JSON: what else it moved. */
  record: string;
  isUndone: 0 | 1;
  /** The changeset that moved the files back. */
  undoneBy: string | null;
}

export const findMergeInForce = (db: Database, source: string): MergeRow | undefined =>
  db.get('SELECT * FROM project_merges WHERE source = ? AND NOT isUndone ORDER BY pk DESC LIMIT 1', source);

export const findMergeOfChange = (db: Database, change: string): MergeRow | undefined =>
  db.get('SELECT * FROM project_merges WHERE ? IN (change, undoneBy) ORDER BY pk DESC LIMIT 1', change);

export const unfinishedMergeRows = (db: Database): MergeRow[] =>
  db.all('SELECT * FROM project_merges WHERE NOT isFinished ORDER BY pk');

export function insertMerge(db: Database, row: Omit<MergeRow, 'pk' | 'isUndone' | 'undoneBy'>): void {
  db.run(
    'INSERT INTO project_merges (source, target, at, change, record) VALUES (:source, :target, :at, :change, :record)',
    row,
  );
}

export function markMergeUndone(db: Database, pk: number, undoneBy: string | null): void {
  db.run('UPDATE project_merges SET isUndone = 1, undoneBy = ?, isFinished = 0 WHERE pk = ?', undoneBy, pk);
}

export function markMergeFinished(db: Database, pk: number): void {
  db.run('UPDATE project_merges SET isFinished = 1 WHERE pk = ?', pk);
}

type Direction = Pick<MergeRow, 'source' | 'target'>;

/** Gives the source these sessions again, with their requests to forget, if they are still in the target. */
export function moveSessionsBack(db: Database, { source, target }: Direction, sessionIds: string[]): void {
  const sessions = 'SELECT pk FROM sessions WHERE id IN (SELECT value FROM json_each(:ids))';
  const params = { source, target, ids: JSON.stringify(sessionIds) };
  db.run(`UPDATE forget_requests SET project = :source WHERE project = :target AND session IN (${sessions})`, params);
  db.run(`UPDATE sessions SET project = :source WHERE project = :target AND pk IN (${sessions})`, params);
}

export function moveRetiredBack(db: Database, { source, target }: Direction, noteIds: string[]): void {
  db.run(
    'UPDATE retired SET project = :source WHERE project = :target AND memory IN (SELECT value FROM json_each(:ids))',
    { source, target, ids: JSON.stringify(noteIds) },
  );
}

export function moveTeamBack(db: Database, { source, target }: Direction): void {
  db.run('UPDATE OR IGNORE sync_teams SET project = ? WHERE project = ?', source, target);
}
