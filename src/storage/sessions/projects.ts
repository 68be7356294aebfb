import type { Database } from '../database.js';

/** Oldest project first. */
export const sessionCountsByProject = (db: Database): { project: string; count: number }[] =>
  db.all('SELECT project, count(*) AS count FROM sessions WHERE project IS NOT NULL GROUP BY project ORDER BY min(pk)');

export const projectHasSessions = (db: Database, project: string): boolean =>
  db.value('SELECT 1 FROM sessions WHERE project = ?', project) !== undefined;
