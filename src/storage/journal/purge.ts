import type { Database } from '../database.js';
import { ADDED_BYTES, ADDED_NOTES, type JournalEdit } from './edits.js';

// Finds and erases texts in the journal. A purged edit keeps its row, without `before` and `after`.

/** Erases every version of a note, and every version of a wiki page that links to it. */
export function purgeEditsOfNote(db: Database, id: string): void {
  db.run(
    `UPDATE edits SET addedNotes = ${ADDED_NOTES}, addedBytes = ${ADDED_BYTES}, before = NULL, after = NULL, purged = 1
     WHERE memory = :id OR (path LIKE '%/wiki/%' AND (instr(before, :link) OR instr(after, :link)))`,
    { id, link: `/${id}.md` },
  );
}

export const unpurgedPageEdits = (db: Database): Iterable<JournalEdit> =>
  db.iterate("SELECT * FROM edits WHERE path LIKE '%/wiki/%' AND NOT purged");

export function purgePageEdit(db: Database, pk: number): void {
  db.run('UPDATE edits SET before = NULL, after = NULL, purged = 1 WHERE pk = ?', pk);
}

/** The notes that were merged straight into this one, by merges that have not been undone. */
export const notesMergedInto = (db: Database, id: string): string[] =>
  db
    .all<{ memory: string }>(
      `SELECT lost.memory FROM edits kept JOIN edits lost USING (change, unit)
       WHERE kept.memory = ? AND lost.op = 'merge' AND NOT lost.reverted`,
      id,
    )
    .map(({ memory }) => memory);

/** The versions of notes that have evidence and whose file holds `text`. */
export const noteVersionsContaining = (db: Database, text: string): { memory: string; content: string }[] =>
  db.all(
    `SELECT memory, coalesce(after, before) AS content FROM edits
     WHERE memory IS NOT NULL AND instr(content, 'evidence:') AND instr(content, ?)`,
    text,
  );
