import { systemCode } from '../util/errors.js';
import { withConnection } from './sqlite.js';

/** Whether a process holds the lock that `lockExclusively` takes on this file. It only reads, and never waits. */
export function isLockedExclusively(path: string): boolean {
  try {
    withConnection(path, (sqlite) => sqlite.pragma('schema_version'), { readonly: true, timeout: 0 });
    return false;
  } catch (error) {
    return systemCode(error) === 'SQLITE_BUSY';
  }
}
