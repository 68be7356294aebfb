import type { Database } from './database.js';

// secure_delete zeroes a deleted row and a freed page. It misses the copy that SQLite leaves in a page's unused space
// when it moves a row to another place. Only writing the pages anew removes those.

export function vacuum(db: Database): void {
  db.run('VACUUM');
}

/** What these tables and their indexes take in the file. */
export const bytesOfTables = (db: Database, tables: string[]): number =>
  db.value(
    `SELECT total((SELECT pgsize FROM dbstat WHERE name = s.name AND aggregate = TRUE))
     FROM sqlite_schema s WHERE tbl_name IN (SELECT value FROM json_each(?))`,
    JSON.stringify(tables),
  ) ?? 0;

function rewriteTable(db: Database, table: string): void {
  const columns = db.all<{ name: string }>('SELECT name FROM pragma_table_info(?)', table);
  const names = columns.map(({ name }) => `"${name}"`).join(', ');
  db.run(`CREATE TABLE scratch.${table} AS SELECT rowid AS keptRowid, ${names} FROM main.${table}`);
  db.run(`DELETE FROM main.${table}`);
  db.run(`INSERT INTO main.${table} (rowid, ${names}) SELECT * FROM scratch.${table}`);
}

/**
 * Writes these tables and their indexes anew, in one transaction, with every row and rowid as it was. The tables must
 * have rowids and no triggers. Call it outside a transaction.
 */
export function rewriteTables(db: Database, tables: string[]): void {
  // A database with no name is a temporary file, which is gone once it is detached.
  db.run("ATTACH '' AS scratch");
  try {
    // With foreign keys on, SQLite deletes row by row and leaves the root page unzeroed. With them off, it zeroes all.
    db.run('PRAGMA foreign_keys = OFF');
    db.transaction(() => {
      for (const table of tables) rewriteTable(db, table);
    });
  } finally {
    db.run('PRAGMA foreign_keys = ON');
    db.run('DETACH scratch');
  }
}
