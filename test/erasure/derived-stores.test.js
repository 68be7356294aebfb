import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import {
  BY_CASCADE,
  DERIVED_STORES,
  TABLES_WITHOUT_TEXT,
  tablesWithNoteText,
} from '../../src/erasure/derived-stores.js';
import { openDatabase } from '../../src/storage/database.js';
import { tempFolder } from '../support/daemon.js';

function newDatabase() {
  const db = openDatabase(join(tempFolder(), 'dreamd.db'));
  onTestFinished(() => db.close());
  return db;
}

test('each table is in the list of derived stores, or is declared to hold no text', () => {
  // FTS5's own tables, and its views of the index, go with the index.
  const schema = newDatabase().all(
    `SELECT name FROM pragma_table_list JOIN sqlite_schema USING (name)
     WHERE pragma_table_list.type != 'shadow' AND name NOT LIKE 'sqlite%' AND sql NOT LIKE '%fts5vocab%'`,
  );
  const listed = new Set(DERIVED_STORES.flatMap(({ tables }) => tables));
  expect([...listed, ...TABLES_WITHOUT_TEXT].sort()).toEqual(schema.map(({ name }) => name).sort());
});

test('each table that is left to foreign keys has a chain of them that ends at sessions', () => {
  const db = newDatabase();
  const cascades = (table) =>
    table === 'sessions' ||
    db
      .all(`SELECT "table" AS parent FROM pragma_foreign_key_list(?) WHERE on_delete = 'CASCADE'`, table)
      .some(({ parent }) => cascades(parent));
  const tables = DERIVED_STORES.filter(({ session }) => session === BY_CASCADE).flatMap((store) => store.tables);
  expect(tables).toContain('messages');
  expect(tables.filter((table) => !cascades(table))).toEqual([]);
});

test('each table that a purge rewrites has rowids and no trigger, as the rewrite needs', () => {
  const db = newDatabase();
  const unfit = db.all(
    "SELECT name FROM pragma_table_list WHERE wr UNION SELECT tbl_name FROM sqlite_schema WHERE type = 'trigger'",
  );
  expect(unfit).toContainEqual({ name: 'messages' });
  expect(unfit.filter(({ name }) => tablesWithNoteText().includes(name))).toEqual([]);
});
