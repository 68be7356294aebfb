import { createRequire } from 'node:module';
import type Sqlite from 'better-sqlite3';
import { DreamdError, messageOf, systemCode } from '../../util/errors.js';
import { asObject, type JsonObject } from '../../util/json.js';
import type { Bytes } from '../decode.js';
import { unpacked } from './content.js';

// opencode keeps all of its sessions in one SQLite file. The file also holds credentials, so only these tables are read.

interface Row {
  id: string;
  data: string;
}

/** Builds other than the release add their channel to the name. */
export const isOpencodeDatabase = (path: string): boolean => /(?:^|[/\\])opencode[\w.-]*\.db$/.test(path);

function open(path: string): Sqlite.Database {
  // Loaded only now, since every command of the CLI loads this file.
  const Database: typeof Sqlite = createRequire(import.meta.url)('better-sqlite3');
  return new Database(path, { readonly: true, fileMustExist: true, timeout: 200 });
}

function explained(path: string, error: unknown): unknown {
  const code = systemCode(error) ?? '';
  // A lock passes, and is worth another try.
  if (!code.startsWith('SQLITE') || code.startsWith('SQLITE_BUSY')) return error;
  return new DreamdError(
    'unknown_format',
    `${path} cannot be read as opencode's database: ${messageOf(error)}`,
    'Import what "opencode export" prints instead.',
  );
}

/** Their ids, oldest first. */
export function sessionsIn(path: string): string[] {
  let db: Sqlite.Database | undefined;
  try {
    db = open(path);
    return db.prepare<[], string>('SELECT id FROM session ORDER BY time_created, id').pluck().all();
  } catch (error) {
    throw explained(path, error);
  } finally {
    db?.close();
  }
}

const fieldsOf = ({ id, data }: Row): JsonObject => ({ ...asObject(unpacked(data)), id });

function* exportedText(db: Sqlite.Database, id: string): Iterable<string> {
  const info = db.prepare('SELECT id, directory, parent_id AS parentID FROM session WHERE id = ?').get(id);
  if (!info)
    throw new DreamdError(
      'not_found',
      `${db.name} has no session "${id}".`,
      'Name one in `session`, or run "dreamd import" to read them all.',
    );
  const messages = db
    .prepare<[string], Row>('SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id')
    .all(id)
    .map(fieldsOf);
  // A reply that is still being written would be stored as the fragment that it is now.
  const last = messages.at(-1);
  if (last?.role === 'assistant' && !asObject(last.time).completed) messages.pop();
  const partsOf = db.prepare<[unknown], Row>('SELECT id, data FROM part WHERE message_id = ? ORDER BY id');
  yield `{"info":${JSON.stringify(info)},"messages":[`;
  for (const [index, message] of messages.entries())
    yield `${index > 0 ? ',' : ''}${JSON.stringify({ info: message, parts: partsOf.all(message.id).map(fieldsOf) })}`;
  yield ']}';
}

/** One session as `opencode export` prints it, a message at a time. */
export async function* exportSession(path: string, id = ''): Bytes {
  let db: Sqlite.Database | undefined;
  try {
    db = open(path);
    for (const text of exportedText(db, id)) yield Buffer.from(text);
  } catch (error) {
    throw explained(path, error);
  } finally {
    db?.close();
  }
}
