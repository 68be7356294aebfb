import type { Database } from '../database.js';

/** With null, the sessions of no project. */
export const sessionKeysIn = (db: Database, project: string | null): number[] =>
  db.all<{ pk: number }>('SELECT pk FROM sessions WHERE project IS ?', project).map(({ pk }) => pk);

export const sessionsIn = (db: Database, project: string): string[] =>
  db.all<{ id: string }>('SELECT id FROM sessions WHERE project = ?', project).map(({ id }) => id);
