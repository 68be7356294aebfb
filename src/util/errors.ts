/** Every error code of the API, with its HTTP status. Codes are part of the public contract. */
export const STATUS_OF = {
  invalid_request: 400,
  invalid_json: 400,
  invalid_settings: 400,
  empty_body: 400,
  bad_compression: 400,
  too_deep: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  revision_mismatch: 409,
  dream_locked: 409,
  memory_paused: 409,
  already_running: 409,
  too_large: 413,
  binary_body: 415,
  unknown_format: 422,
  no_messages: 422,
  excluded: 422,
  cannot_fit: 422,
  internal: 500,
  cannot_start: 500,
  model_failed: 502,
  sync_failed: 502,
  unavailable: 503,
  model_unavailable: 503,
  storage_failed: 507,
} as const;

export type ErrorCode = keyof typeof STATUS_OF;

export class DreamdError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly hint: string,
  ) {
    super(message);
  }
}

export function notFound(what: string, id: string, listRoute: string): DreamdError {
  return new DreamdError('not_found', `There is no ${what} "${id}".`, `GET ${listRoute} lists them.`);
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export function systemCode(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}

export const isDamage = (error: unknown): boolean => /^SQLITE_(NOTADB|CORRUPT)/.test(systemCode(error) ?? '');

export const DAMAGE_HINT =
  'Stop dreamd and run "dreamd restore <backup>". With no backup, move dreamd.db aside: the notes in memory/ do not depend on it.';

export const damaged = (path: string, cause: string): DreamdError =>
  new DreamdError('cannot_start', `${path} is damaged: ${cause}.`, DAMAGE_HINT);

const STORAGE_FAULTS: [code: RegExp, cause: string, hint: string][] = [
  [/^(ENOSPC|EDQUOT|SQLITE_FULL)/, 'The disk is full', 'Free some space, then try again. What was stored is safe.'],
  [
    /^(EROFS|EACCES|EPERM|SQLITE_READONLY)/,
    'A file or folder is read-only, or belongs to another user',
    'Check its owner and permissions, then try again.',
  ],
  [
    /^(EIO|EFBIG|SQLITE_(IOERR|CANTOPEN))/,
    'Could not write to disk',
    'Check the free space and the permissions of the dreamd home, then try again.',
  ],
  [/^SQLITE_(NOTADB|CORRUPT)/, 'The database is damaged', DAMAGE_HINT],
  [/^SQLITE_BUSY/, 'Another program is writing to the database', 'Close it, then try again.'],
];

/** Gives any thrown value a code and a hint. */
export function explain(error: unknown): DreamdError {
  if (error instanceof DreamdError) return error;
  const fault = STORAGE_FAULTS.find(([code]) => code.test(systemCode(error) ?? ''));
  if (fault) return new DreamdError('storage_failed', `${fault[1]} (${messageOf(error)}).`, fault[2]);
  return new DreamdError('internal', messageOf(error), "This is a fault in dreamd. The daemon's log has the details.");
}

/** For a command: storage faults get their cause and hint, and anything else stays as it is. */
export function throwExplained(error: unknown): never {
  const explained = explain(error);
  throw explained.code === 'internal' ? error : explained;
}

export const conflict = (message: string, hint: string): DreamdError => new DreamdError('conflict', message, hint);
