import type { Database } from './database.js';

// The `retired` table keeps the text of notes that were forgotten, replaced or undone, to recognise paraphrases of them.

export interface Retired {
  body: string;
  /** It must not be learned again from anything said up to this time. */
  until: string;
}

export interface RetiredRow extends Retired {
  memory: string;
  project: string | null;
  /** Set on a statement that never became a note: the pk of the session in which it was said. */
  session: number | null;
}

export function saveRetired(db: Database, row: RetiredRow): void {
  db.run('INSERT OR REPLACE INTO retired VALUES (:memory, :project, :body, :until, :session)', { ...row });
}

export function deleteRetired(db: Database, memory: string): void {
  db.run('DELETE FROM retired WHERE memory = ?', memory);
}

/** The text of notes that left this project or the user's scope, for as long as the journal has it. */
export const retiredNotes = (db: Database, project: string | null): Retired[] =>
  db.all('SELECT body, until FROM retired WHERE project IS ? OR project IS NULL', project);

export const retiredIdsIn = (db: Database, project: string): string[] =>
  db.all<{ memory: string }>('SELECT memory FROM retired WHERE project = ?', project).map(({ memory }) => memory);
