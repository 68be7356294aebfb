import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openDatabase } from '../../src/storage/database.js';
import { tempFolder } from '../support/daemon.js';

test('each commit is flushed, on macOS through the cache of the drive', () => {
  const db = openDatabase(join(tempFolder(), 'dreamd.db'));
  expect([db.value('PRAGMA synchronous'), db.value('PRAGMA fullfsync')]).toEqual([2, 1]);
  db.close();
});
