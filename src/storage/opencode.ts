import { createRequire } from 'node:module';
import type Sqlite from 'better-sqlite3';

// opencode keeps all of its sessions in one SQLite file. The file also holds credentials, so only these tables are read.

export interface OpencodeSession {
  id: string;
  directory: string;
  parentID: string | null;
}

/** A message, or a part of one. */
export interface OpencodeRow {
  id: string;
  /** Its other fields, as JSON. */
  data: string;
}

/** A read-only connection to opencode's own database. */
export class OpencodeDatabase {
  private readonly sqlite: Sqlite.Database;

  constructor(readonly path: string) {
    // Loaded only now, since every command of the CLI loads this file.
    const Connection: typeof Sqlite = createRequire(import.meta.url)('better-sqlite3');
    this.sqlite = new Connection(path, { readonly: true, fileMustExist: true, timeout: 200 });
  }

  /** Oldest first. */
  sessionIds(): string[] {
    return this.sqlite.prepare<[], string>('SELECT id FROM session ORDER BY time_created, id').pluck().all();
  }

  findSession(id: string): OpencodeSession | undefined {
    const sql = 'SELECT id, directory, parent_id AS parentID FROM session WHERE id = ?';
    return this.sqlite.prepare<[string], OpencodeSession>(sql).get(id);
  }

  messagesOf(session: string): OpencodeRow[] {
    const sql = 'SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id';
    return this.sqlite.prepare<[string], OpencodeRow>(sql).all(session);
  }

  partsOf(message: string): OpencodeRow[] {
    const sql = 'SELECT id, data FROM part WHERE message_id = ? ORDER BY id';
    return this.sqlite.prepare<[string], OpencodeRow>(sql).all(message);
  }

  close(): void {
    this.sqlite.close();
  }
}
