import type { Database } from '../database.js';

/** The suggestions that the person turned down, for as long as the journal has their text. Newest first. */
export const refusedSuggestions = (db: Database, project: string | null): string[] =>
  db
    .all<{ body: string }>(
      `SELECT body FROM retired r WHERE (project IS ? OR project IS NULL) AND EXISTS (
         SELECT 1 FROM edits WHERE memory = r.memory AND op = 'forget' AND instr(before, 'awaits-review: true'))
       ORDER BY until DESC`,
      project,
    )
    .map(({ body }) => body);

/** The id of the changeset that first created a note. */
export const changeThatCreated = (db: Database, noteId: string): string | undefined =>
  db.value(
    "SELECT c.id FROM edits e JOIN changes c ON c.pk = e.change WHERE memory = ? AND op = 'create' ORDER BY e.pk",
    noteId,
  );
