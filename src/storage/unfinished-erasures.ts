import type { Database } from './database.js';

// An erasure takes two transactions, with the writing of files between them. The first records it here.

export interface ErasureId {
  kind: 'note' | 'session';
  id: string;
}

export const markUnfinished = (db: Database, kind: ErasureId['kind'], id: string): void =>
  void db.run('INSERT OR IGNORE INTO unfinished_erasures VALUES (?, ?)', kind, id);

export const markFinished = (db: Database, kind: ErasureId['kind'], id: string): void =>
  void db.run('DELETE FROM unfinished_erasures WHERE kind = ? AND id = ?', kind, id);

export const unfinishedErasures = (db: Database): ErasureId[] => db.all('SELECT kind, id FROM unfinished_erasures');
