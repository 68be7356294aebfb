import { renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { backupsBeside } from '../config/home.js';
import { DreamdError, messageOf, systemCode } from '../util/errors.js';
import { flushFile, flushFolder, makeFolder, sizeOf, touch } from '../util/files.js';

// What is done to a database as a file: making, checking and copying it.

export function connect(path: string, options: Sqlite.Options = {}): Sqlite.Database {
  try {
    const sqlite = new Sqlite(path, { fileMustExist: true, ...options });
    // On macOS a plain fsync leaves the data in the drive's cache. Other systems ignore this.
    sqlite.pragma('fullfsync = ON');
    return sqlite;
  } catch (error) {
    if (systemCode(error)?.startsWith('SQLITE')) throw error;
    throw new DreamdError(
      'cannot_start',
      `The SQLite binding does not load on Node ${process.version}: ${messageOf(error)}`,
      'Run "npm rebuild better-sqlite3" in the dreamd folder.',
    );
  }
}

export function withConnection<Result>(
  path: string,
  work: (sqlite: Sqlite.Database) => Result,
  options?: Sqlite.Options,
): Result {
  const sqlite = connect(path, options);
  try {
    return work(sqlite);
  } finally {
    sqlite.close();
  }
}

/** Reads a database without changing it, also while a daemon has it open. */
export const inspect = <Result>(path: string, read: (sqlite: Sqlite.Database) => Result): Result =>
  withConnection(path, read, { readonly: true });

/** The first thing that SQLite's integrity check finds wrong, if any. */
export function damageIn(sqlite: Sqlite.Database): string | undefined {
  const finding = String(sqlite.pragma('integrity_check(1)', { simple: true }));
  return finding === 'ok' ? undefined : finding.split('\n').at(-1);
}

/** Fills a private file, which appears at `path` whole or not at all. SQLite gives its -wal and -shm files the same mode. */
function build(path: string, fill: (temp: string) => void): void {
  const temp = `${path}.partial`;
  const discard = (): void => {
    for (const ending of ['', '-journal', '-wal', '-shm']) rmSync(temp + ending, { force: true });
  };
  discard();
  try {
    touch(temp);
    fill(temp);
    flushFile(temp);
    renameSync(temp, path);
    flushFolder(dirname(path));
  } finally {
    discard();
  }
}

/** The file appears with its header already written, so an empty file can always be taken for a damaged one. */
export function createDatabase(path: string): void {
  // SQLite would apply the write-ahead log of a database that was moved away to the new one.
  if (sizeOf(`${path}-wal`) > 0) {
    makeFolder(backupsBeside(path));
    renameSync(`${path}-wal`, join(backupsBeside(path), 'left-over.db-wal'));
  }
  build(path, (temp) => withConnection(temp, (sqlite) => sqlite.pragma('journal_mode = WAL')));
}

/** Copies the database as of one instant, without its free pages. Writers do not wait for it. */
export const snapshot = (sqlite: Sqlite.Database, path: string): void =>
  build(path, (temp) => sqlite.prepare('VACUUM INTO ?').run(temp));
