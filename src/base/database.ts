import { closeSync, openSync, readdirSync, readFileSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { DreamdError, messageOf, systemCode } from './errors.js';
import { PACKAGE_ROOT } from './version.js';

type Param = string | number | null;
type Params = Param[] | [Record<string, Param>];

/** SQLite with prepared statements cached by their text. */
export class Database {
  private readonly statements = new Map<string, Sqlite.Statement>();

  constructor(private readonly sqlite: Sqlite.Database) {}

  private prepared(sql: string): Sqlite.Statement {
    const statement = this.statements.get(sql) ?? this.sqlite.prepare(sql);
    this.statements.set(sql, statement);
    return statement;
  }

  run(sql: string, ...params: Params): Sqlite.RunResult {
    return this.prepared(sql).run(...params);
  }

  insert(sql: string, ...params: Params): number {
    return Number(this.run(sql, ...params).lastInsertRowid);
  }

  get<Row>(sql: string, ...params: Params): Row | undefined {
    return this.prepared(sql).get(...params) as Row | undefined;
  }

  all<Row>(sql: string, ...params: Params): Row[] {
    return this.prepared(sql).all(...params) as Row[];
  }

  /** The first column of the first row. */
  value<Value>(sql: string, ...params: Params): Value | undefined {
    return Object.values(this.get<Record<string, Value>>(sql, ...params) ?? {})[0] ?? undefined;
  }

  transaction<Result>(work: () => Result): Result {
    return this.sqlite.transaction(work).immediate();
  }

  state(key: string): string | undefined {
    return this.value('SELECT value FROM state WHERE key = ?', key);
  }

  setState(key: string, value: string): void {
    this.run('INSERT OR REPLACE INTO state VALUES (?, ?)', key, value);
  }

  /** Empties the write-ahead log, which otherwise keeps its largest size and old copies of erased pages. */
  shrinkLog(): void {
    this.sqlite.pragma('wal_checkpoint(TRUNCATE)');
  }

  close(): void {
    this.sqlite.close();
  }
}

function connect(path: string, timeout: number): Sqlite.Database {
  try {
    // SQLite gives its -wal and -shm files the mode of the main file.
    closeSync(openSync(path, 'wx', 0o600));
  } catch (error) {
    if (systemCode(error) !== 'EEXIST') throw error;
  }
  try {
    return new Sqlite(path, { timeout });
  } catch (error) {
    if (systemCode(error)?.startsWith('SQLITE')) throw error;
    throw new DreamdError(
      'cannot_start',
      `The SQLite binding does not load on Node ${process.version}: ${messageOf(error)}`,
      'Run "npm rebuild better-sqlite3" in the dreamd folder.',
    );
  }
}

function migrate(sqlite: Sqlite.Database): void {
  const folder = new URL('migrations/', PACKAGE_ROOT);
  const scripts = readdirSync(folder)
    .filter((name) => /^\d+-.*\.sql$/.test(name))
    .sort();
  const version = Number(sqlite.pragma('user_version', { simple: true }));
  if (version > scripts.length) {
    throw new DreamdError(
      'cannot_start',
      `${sqlite.name} has schema ${version}, from a newer dreamd. This one reads up to ${scripts.length}.`,
      'Upgrade dreamd. The database was not changed.',
    );
  }
  for (const pragma of ['journal_mode = WAL', 'synchronous = FULL', 'foreign_keys = ON', 'secure_delete = ON']) {
    sqlite.pragma(pragma);
  }
  for (const name of scripts.slice(version)) {
    sqlite.transaction(() => {
      sqlite.exec(readFileSync(new URL(name, folder), 'utf8'));
      sqlite.pragma(`user_version = ${Number.parseInt(name, 10)}`);
    })();
  }
}

export function openDatabase(path: string): Database {
  const sqlite = connect(path, 5000);
  try {
    migrate(sqlite);
  } catch (error) {
    sqlite.close();
    if (!/^SQLITE_(NOTADB|CORRUPT)/.test(systemCode(error) ?? '')) throw error;
    throw new DreamdError(
      'cannot_start',
      `${path} is damaged: ${messageOf(error)}.`,
      'Move it aside and start again. The notes in memory/ do not depend on it.',
    );
  }
  return new Database(sqlite);
}

/**
 * Takes a lock that the system releases when this process dies, so that no process id has to be trusted.
 * Returns the function that releases it, or null while another process holds it.
 */
export function lockExclusively(path: string): (() => void) | null {
  const sqlite = connect(path, 300);
  try {
    sqlite.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
    return () => void sqlite.close();
  } catch (error) {
    sqlite.close();
    if (systemCode(error) === 'SQLITE_BUSY') return null;
    throw error;
  }
}
