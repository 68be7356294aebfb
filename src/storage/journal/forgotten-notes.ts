import type { Database } from '../database.js';

/** The bodies of the notes that a person had forgotten, in a project or the user's scope. Refused suggestions aside. */
export const forgottenBodies = (db: Database, project: string | null): string[] =>
  db
    .all<{ body: string }>(
      `SELECT body FROM retired r WHERE (project IS ? OR project IS NULL) AND EXISTS (
         SELECT 1 FROM edits WHERE memory = r.memory AND op = 'forget' AND NOT instr(before, 'awaits-review: true'))`,
      project,
    )
    .map(({ body }) => body);
