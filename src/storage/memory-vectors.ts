import type { Database } from './database.js';
import type { PassageVector } from './passage-vector.js';

// The table memory_vectors: the vectors of notes, pages and task records, by the digest of their text.

export interface MemoryVector extends PassageVector {
  digest: string;
}

export function saveMemoryVectors(db: Database, digest: string, passages: PassageVector[]): void {
  for (const { start, end, vector } of passages)
    db.run('INSERT OR REPLACE INTO memory_vectors VALUES (?, ?, ?, ?)', digest, start, end, vector);
}

export const vectorsOfDigests = (db: Database, digests: string[]): MemoryVector[] =>
  db.all('SELECT * FROM memory_vectors WHERE digest IN (SELECT value FROM json_each(?))', JSON.stringify(digests));

export const digestsWithVectors = (db: Database): string[] =>
  db.all<{ digest: string }>('SELECT DISTINCT digest FROM memory_vectors').map(({ digest }) => digest);

export const deleteMemoryVectors = (db: Database, digests: string[]): void =>
  void db.run('DELETE FROM memory_vectors WHERE digest IN (SELECT value FROM json_each(?))', JSON.stringify(digests));
