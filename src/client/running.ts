import { existsSync } from 'node:fs';
import type { Home } from '../config/home.js';
import { systemCode } from '../util/errors.js';

/**
 * Whether some process holds the home's lock, which the system releases when that process ends. This only reads a file,
 * so it also works in a sandbox that has no network, hides other processes and allows no writes.
 */
export async function isHomeLocked(home: Home): Promise<boolean> {
  if (!existsSync(home.daemonLock)) return false;
  const { withConnection } = await import('../storage/sqlite.js');
  try {
    withConnection(home.daemonLock, (sqlite) => sqlite.pragma('schema_version'), { readonly: true, timeout: 0 });
    return false;
  } catch (error) {
    return systemCode(error) === 'SQLITE_BUSY';
  }
}

/** Whether a daemon has finished starting in this home and has not ended, be it within reach or not. */
export const isDaemonRunning = async (home: Home): Promise<boolean> =>
  existsSync(home.daemonInfo) && (await isHomeLocked(home));
