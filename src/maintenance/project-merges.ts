import type { Project } from '../projects/projects.js';
import type { Database } from '../storage/database.js';

// The table of merges.

/** What a merge moved besides files, and how the two projects stood before it. */
export interface Moved {
  source: Project;
  target: Project;
  sessions: string[];
  /** The ids of its rows in `retired`. */
  retired: string[];
  hadTeam: boolean;
}

export interface Merge {
  pk: number;
  source: string;
  target: string;
  at: string;
  change: string | null;
  isUndone: 0 | 1;
  undoneBy: string | null;
  moved: Moved;
}

const mergesWhere = (db: Database, condition: string, ...params: string[]): Merge[] =>
  db
    .all<Omit<Merge, 'moved'> & { record: string }>(
      `SELECT * FROM project_merges WHERE ${condition} ORDER BY pk`,
      ...params,
    )
    .map(({ record, ...row }) => ({ ...row, moved: JSON.parse(record) }));

export const mergeInForce = (db: Database, source: string): Merge | undefined =>
  mergesWhere(db, 'source = ? AND NOT isUndone', source).at(-1);

/** The merge that this changeset made, or undid. */
export const mergeOfChange = (db: Database, change: string): Merge | undefined =>
  mergesWhere(db, '? IN (change, undoneBy)', change).at(-1);

export const unfinishedMerges = (db: Database): Merge[] => mergesWhere(db, 'NOT isFinished');

export function addMerge(db: Database, at: string, change: string | null, moved: Moved): void {
  db.run(
    'INSERT INTO project_merges (source, target, at, change, record) VALUES (?, ?, ?, ?, ?)',
    ...[moved.source.id, moved.target.id, at, change, JSON.stringify(moved)],
  );
}

export function markUndone(db: Database, { pk }: Merge, change: string | null): void {
  db.run('UPDATE project_merges SET isUndone = 1, undoneBy = ?, isFinished = 0 WHERE pk = ?', change, pk);
}

export function markFinished(db: Database, { pk }: Merge): void {
  db.run('UPDATE project_merges SET isFinished = 1 WHERE pk = ?', pk);
}

export const retiredIn = (db: Database, project: string): string[] =>
  db.all<{ memory: string }>('SELECT memory FROM retired WHERE project = ?', project).map(({ memory }) => memory);

/** Gives the source its rows again. Call it in the transaction that moves its files back. */
export function moveRowsBack(db: Database, { source, target, change, moved }: Merge): void {
  const names = { source, target };
  const sessions = 'SELECT pk FROM sessions WHERE id IN (SELECT value FROM json_each(:ids))';
  const ids = JSON.stringify(moved.sessions);
  db.run(`UPDATE forget_requests SET project = :source WHERE project = :target AND session IN (${sessions})`, {
    ...names,
    ids,
  });
  db.run(`UPDATE sessions SET project = :source WHERE project = :target AND pk IN (${sessions})`, { ...names, ids });
  db.run(
    'UPDATE retired SET project = :source WHERE project = :target AND memory IN (SELECT value FROM json_each(:ids))',
    {
      ...names,
      ids: JSON.stringify(moved.retired),
    },
  );
  if (moved.hadTeam) db.run('UPDATE OR IGNORE sync_teams SET project = :source WHERE project = :target', names);
  db.run('UPDATE edits SET reverted = 1 WHERE change = (SELECT pk FROM changes WHERE id = ?)', change);
}
