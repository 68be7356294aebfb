import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type Sqlite from 'better-sqlite3';
import { backupsBeside } from '../config/home.js';
import { DreamdError, explain, isDamage } from '../util/errors.js';
import { makeFolder } from '../util/files.js';
import { PACKAGE_ROOT } from '../util/version.js';
import { snapshot } from './sqlite.js';

const FOLDER = new URL('migrations/', PACKAGE_ROOT);
const BACKUP_PREFIX = 'schema-';

const scripts = (): string[] =>
  readdirSync(FOLDER)
    .filter((name) => /^\d+-.*\.sql$/.test(name))
    .sort();

/** The number of the database's schema. Refuses one that this version does not know. */
export function schemaOf(sqlite: Sqlite.Database): number {
  const schema = Number(sqlite.pragma('user_version', { simple: true }));
  const newest = scripts().length;
  if (schema <= newest) return schema;
  throw new DreamdError(
    'cannot_start',
    `${sqlite.name} has schema ${schema}, from a newer dreamd. This one reads up to ${newest}.`,
    'Upgrade dreamd. The database was not changed.',
  );
}

/** Whether it is a database of dreamd. Like `schemaOf`, it refuses one from a newer version. */
export const hasOwnTables = (sqlite: Sqlite.Database): boolean =>
  schemaOf(sqlite) > 0 && sqlite.pragma('table_info(changes)', { simple: true }) !== undefined;

/** The copy takes the place of the one from the last upgrade. */
function backUp(sqlite: Sqlite.Database, schema: number): void {
  const folder = backupsBeside(sqlite.name);
  const name = `${BACKUP_PREFIX}${schema}.db`;
  makeFolder(folder);
  snapshot(sqlite, join(folder, name));
  for (const other of readdirSync(folder))
    if (other.startsWith(BACKUP_PREFIX) && other !== name) rmSync(join(folder, other));
}

/** Backs up, then runs all that is missing in one transaction: after a failure, the old version still opens the file. */
export function migrate(sqlite: Sqlite.Database, schema: number): void {
  const missing = scripts().slice(schema);
  if (missing.length === 0) return;
  try {
    if (schema > 0) backUp(sqlite, schema);
    sqlite.transaction(() => {
      for (const name of missing) sqlite.exec(readFileSync(new URL(name, FOLDER), 'utf8'));
      sqlite.pragma(`user_version = ${schema + missing.length}`);
    })();
  } catch (error) {
    if (schema === 0 || isDamage(error)) throw error;
    const { message, hint } = explain(error);
    throw new DreamdError(
      'cannot_start',
      `${sqlite.name} could not be backed up and migrated, and is still at schema ${schema}: ${message}`,
      hint,
    );
  }
}
