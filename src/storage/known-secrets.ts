import type { Database } from './database.js';

export interface KnownSecretRow {
  /** A keyed hash of the secret. */
  hash: string;
  /** A short hash of its first characters, to find where it may start. */
  opening: number;
  length: number;
}

export const allKnownSecrets = (db: Database): KnownSecretRow[] =>
  db.all('SELECT hash, opening, length FROM known_secrets');

/** Adds the rows, and then drops the oldest ones beyond `keep`. */
export function addKnownSecrets(db: Database, rows: KnownSecretRow[], keep: number): void {
  db.transaction(() => {
    for (const { hash, opening, length } of rows)
      db.run('INSERT OR IGNORE INTO known_secrets (hash, opening, length) VALUES (?, ?, ?)', hash, opening, length);
    db.run('DELETE FROM known_secrets WHERE pk <= (SELECT max(pk) FROM known_secrets) - ?', keep);
  });
}

export function deleteKnownSecrets(db: Database): void {
  db.run('DELETE FROM known_secrets');
}
