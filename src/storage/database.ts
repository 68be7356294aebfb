import { existsSync, statSync } from 'node:fs';
import type Sqlite from 'better-sqlite3';
import { damaged, isDamage, messageOf, systemCode } from '../util/errors.js';
import { touch } from '../util/files.js';
import { migrate, schemaOf } from './migrations.js';
import { connect, createDatabase, inspect } from './sqlite.js';

type Param = string | number | Buffer | null;
type Params = Param[] | [Record<string, Param>];

const BUSY_TIMEOUT_MS = 5000;
/** Long enough for the serving thread to finish a request. */
const SHORT_READ_MS = 50;

/** SQLite with prepared statements cached by their text. */
export class Database {
  /** What SQLite said when it last came upon a damaged page. */
  damage: string | undefined;
  private readonly statements = new Map<string, Sqlite.Statement>();

  constructor(private readonly sqlite: Sqlite.Database) {}

  private execute(method: 'run' | 'get' | 'all' | 'iterate', sql: string, params: Params): unknown {
    try {
      let statement = this.statements.get(sql);
      if (!statement) {
        statement = this.sqlite.prepare(sql);
        this.statements.set(sql, statement);
      }
      return statement[method](...params);
    } catch (error) {
      if (isDamage(error)) this.damage = messageOf(error);
      throw error;
    }
  }

  run(sql: string, ...params: Params): Sqlite.RunResult {
    return this.execute('run', sql, params) as Sqlite.RunResult;
  }

  insert(sql: string, ...params: Params): number {
    return Number(this.run(sql, ...params).lastInsertRowid);
  }

  get<Row>(sql: string, ...params: Params): Row | undefined {
    return this.execute('get', sql, params) as Row | undefined;
  }

  all<Row>(sql: string, ...params: Params): Row[] {
    return this.execute('all', sql, params) as Row[];
  }

  /** One row at a time. Nothing can be written until the last has been read. */
  iterate<Row>(sql: string, ...params: Params): Iterable<Row> {
    return this.execute('iterate', sql, params) as Iterable<Row>;
  }

  /** The first column of the first row. */
  value<Value>(sql: string, ...params: Params): Value | undefined {
    return Object.values(this.get<Record<string, Value>>(sql, ...params) ?? {})[0] ?? undefined;
  }

  transaction<Result>(work: () => Result): Result {
    return this.sqlite.transaction(work).immediate();
  }

  /** Everything that `work` reads is as of one instant, whatever another connection commits meanwhile. */
  readTransaction<Result>(work: () => Result): Result {
    this.run('BEGIN');
    try {
      return work();
    } finally {
      // SQLite ends it by itself after some errors.
      if (this.sqlite.inTransaction) this.run('COMMIT');
    }
  }

  state(key: string): string | undefined {
    return this.value('SELECT value FROM state WHERE key = ?', key);
  }

  setState(key: string, value: string): void {
    this.run('INSERT OR REPLACE INTO state VALUES (?, ?)', key, value);
  }

  /**
   * Empties the write-ahead log, which otherwise keeps its largest size and old copies of erased pages.
   * Returns false while another program such as a backup is reading.
   */
  shrinkLog(): boolean {
    this.sqlite.pragma(`busy_timeout = ${SHORT_READ_MS}`);
    try {
      return this.sqlite.pragma('wal_checkpoint(TRUNCATE)', { simple: true }) === 0;
    } finally {
      this.sqlite.pragma(`busy_timeout = ${BUSY_TIMEOUT_MS}`);
    }
  }

  close(): void {
    this.sqlite.close();
  }
}

function openExisting(path: string): Sqlite.Database {
  // SQLite would take it for a new database, and delete its log.
  if (statSync(path).size === 0) throw damaged(path, 'the file is empty');
  // Closing a connection that can write moves the log into the file, which a refused database must be spared.
  if (existsSync(`${path}-wal`)) inspect(path, schemaOf);
  const sqlite = connect(path, { timeout: BUSY_TIMEOUT_MS });
  try {
    const schema = schemaOf(sqlite);
    for (const pragma of ['journal_mode = WAL', 'synchronous = FULL', 'foreign_keys = ON', 'secure_delete = ON']) {
      sqlite.pragma(pragma);
    }
    migrate(sqlite, schema);
    return sqlite;
  } catch (error) {
    sqlite.close();
    throw error;
  }
}

export function openDatabase(path: string): Database {
  if (!existsSync(path)) createDatabase(path);
  try {
    return new Database(openExisting(path));
  } catch (error) {
    throw isDamage(error) ? damaged(path, messageOf(error)) : error;
  }
}

/** A second connection to a database that `openDatabase` has open. It never waits for the one that writes. */
export const openForReading = (path: string): Database =>
  new Database(connect(path, { readonly: true, timeout: BUSY_TIMEOUT_MS }));

/**
 * Takes a lock that the system releases when this process dies, so that no process id has to be trusted.
 * Returns the function that releases it, or null while another process holds it.
 */
export function lockExclusively(path: string): (() => void) | null {
  touch(path);
  const sqlite = connect(path, { timeout: 300 });
  try {
    sqlite.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
    return () => void sqlite.close();
  } catch (error) {
    sqlite.close();
    if (systemCode(error) === 'SQLITE_BUSY') return null;
    throw error;
  }
}
