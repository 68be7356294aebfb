import { OpencodeDatabase, type OpencodeRow } from '../../storage/opencode.js';
import { DreamdError, messageOf, systemCode } from '../../util/errors.js';
import { asObject, type JsonObject } from '../../util/json.js';
import type { Bytes } from '../decode.js';
import { parseIfJsonObject } from './content.js';

/** Builds other than the release add their channel to the name. */
export const isOpencodeDatabase = (path: string): boolean => /(?:^|[/\\])opencode[\w.-]*\.db$/.test(path);

function asUserError(path: string, error: unknown): unknown {
  const code = systemCode(error) ?? '';
  // A lock is temporary, so the error stays one that is retried.
  if (!code.startsWith('SQLITE') || code.startsWith('SQLITE_BUSY')) return error;
  return new DreamdError(
    'unknown_format',
    `${path} cannot be read as opencode's database: ${messageOf(error)}`,
    'Import what "opencode export" prints instead.',
  );
}

/** The ids of the sessions, oldest first. */
export function opencodeSessionIds(path: string): string[] {
  let db: OpencodeDatabase | undefined;
  try {
    db = new OpencodeDatabase(path);
    return db.sessionIds();
  } catch (error) {
    throw asUserError(path, error);
  } finally {
    db?.close();
  }
}

const fieldsOf = ({ id, data }: OpencodeRow): JsonObject & { id: string } => ({
  ...asObject(parseIfJsonObject(data)),
  id,
});

function* exportedText(db: OpencodeDatabase, id: string): Iterable<string> {
  const info = db.findSession(id);
  if (!info)
    throw new DreamdError(
      'not_found',
      `${db.path} has no session "${id}".`,
      'Name one in `session`, or run "dreamd import" to read them all.',
    );
  const messages = db.messagesOf(id).map(fieldsOf);
  // A reply that is still being written would be stored as the fragment that it is now.
  const last = messages.at(-1);
  if (last?.role === 'assistant' && !asObject(last.time).completed) messages.pop();
  yield `{"info":${JSON.stringify(info)},"messages":[`;
  for (const [index, message] of messages.entries()) {
    const parts = db.partsOf(message.id).map(fieldsOf);
    yield `${index > 0 ? ',' : ''}${JSON.stringify({ info: message, parts })}`;
  }
  yield ']}';
}

/** One session as `opencode export` prints it, a message at a time. */
export async function* exportSession(path: string, id = ''): Bytes {
  let db: OpencodeDatabase | undefined;
  try {
    db = new OpencodeDatabase(path);
    for (const text of exportedText(db, id)) yield Buffer.from(text);
  } catch (error) {
    throw asUserError(path, error);
  } finally {
    db?.close();
  }
}
