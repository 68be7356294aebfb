import { existsSync } from 'node:fs';
import type { Home } from '../config/home.js';

/**
 * Whether some process holds the home's lock, which the system releases when that process ends. This only reads a file,
 * so it also works in a sandbox that has no network, hides other processes and allows no writes.
 */
export async function isHomeLocked(home: Home): Promise<boolean> {
  if (!existsSync(home.daemonLock)) return false;
  const { isLockedExclusively } = await import('../storage/file-lock.js');
  return isLockedExclusively(home.daemonLock);
}

/** Whether a daemon has finished starting in this home and has not ended, even if it cannot be reached. */
export const isDaemonRunning = async (home: Home): Promise<boolean> =>
  existsSync(home.daemonInfo) && (await isHomeLocked(home));
