import type { Database } from './database.js';

// An erasure takes two transactions, with the writing of files between them. The first records it here.

export interface Erasure {
  kind: 'note' | 'session';
  id: string;
}

export const markUnfinished = (db: Database, kind: Erasure['kind'], id: string): void =>
  void db.run('INSERT OR IGNORE INTO unfinished_erasures VALUES (?, ?)', kind, id);

export const markFinished = (db: Database, kind: Erasure['kind'], id: string): void =>
  void db.run('DELETE FROM unfinished_erasures WHERE kind = ? AND id = ?', kind, id);

export const unfinishedErasures = (db: Database): Erasure[] => db.all('SELECT kind, id FROM unfinished_erasures');

export const erasureWarnings = (db: Database): string[] =>
  unfinishedErasures(db).map(
    ({ kind, id }) =>
      `The erasure of ${kind} "${id}" was cut off, so its text is still in the home. Ask for it again, or restart dreamd.`,
  );
