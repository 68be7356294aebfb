import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openDatabase } from '../../src/storage/database.js';
import { bytesOfTables, rewriteTables } from '../../src/storage/rewrite.js';
import { tempFolder } from '../support/daemon.js';

function newDatabase() {
  const path = join(tempFolder(), 'dreamd.db');
  const db = openDatabase(path);
  onTestFinished(() => db.close());
  return { db, path };
}

test('each rewrite clears the unused space of a table with a foreign key, also in its root page', () => {
  const { db, path } = newDatabase();
  const isInFile = () => db.shrinkLog() && readFileSync(path, 'latin1').includes('quokkazilla');
  db.run("INSERT INTO retired VALUES ('kept', NULL, 'stays', '', NULL)");
  for (const round of [1, 2]) {
    db.run("INSERT INTO retired VALUES ('gone', NULL, 'the word quokkazilla', '', NULL)");
    // This leaves the row's bytes behind, as a move within the table can.
    db.value('PRAGMA secure_delete = OFF');
    db.run("DELETE FROM retired WHERE memory = 'gone'");
    db.value('PRAGMA secure_delete = ON');
    expect([round, isInFile()]).toEqual([round, true]);
    rewriteTables(db, ['retired']);
    expect([round, isInFile(), db.value('SELECT body FROM retired')]).toEqual([round, false, 'stays']);
  }
});

test('a rewrite that fails changes nothing, and can be tried again', () => {
  const { db } = newDatabase();
  db.run("INSERT INTO recalls VALUES ('note', 'terms')");
  expect(() => rewriteTables(db, ['recalls', 'speakers'])).toThrow('rowid');
  expect(db.value('PRAGMA foreign_keys')).toBe(1);
  rewriteTables(db, ['recalls']);
  expect(db.all('SELECT * FROM recalls')).toEqual([{ memory: 'note', terms: 'terms' }]);
});

test('the size of a table counts its indexes', () => {
  const { db } = newDatabase();
  expect(bytesOfTables(db, ['recalls'])).toBe(2 * db.value('PRAGMA page_size'));
});
