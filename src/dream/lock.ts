import { rmSync, statSync } from 'node:fs';
import lockfile from 'proper-lockfile';
import type { Database } from '../storage/database.js';
import { erasureCount } from '../storage/erasures.js';
import { DreamdError, systemCode } from '../util/errors.js';
import { readText, writeAtomically } from '../util/files.js';
import { newId } from '../util/ids.js';
import { MINUTE } from '../util/time.js';

const OWNER_KEY = 'dream lock owner';

export interface HeldLock {
  /** Throws if the lock has passed to another, or if text was erased since it was taken. Call it inside the transaction that commits. */
  assertHeld(): void;
  release(): void;
}

function isAlive(pid: number): boolean {
  try {
    process.kill(pid, 0);
  } catch (error) {
    return systemCode(error) === 'EPERM';
  }
  // A process that has died, but that its parent has not yet collected, still takes signals.
  return process.platform !== 'linux' || !/\) Z /.test(readText(`/proc/${pid}/stat`) ?? '');
}

/** Identifies one acquisition of the lock, even among those of the same process. */
function fingerprint(path: string): string | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats && `${stats.ino} ${readText(path)?.trim()}`;
}

function assertFree(db: Database, path: string, reclaimMs: number): void {
  const takenAt = statSync(path, { throwIfNoEntry: false })?.mtimeMs;
  const pid = Number(readText(path)?.trim());
  // A file's time comes from the system clock, so this does not use the daemon's. It is negative if the clock went back.
  const age = Date.now() - (takenAt ?? 0);
  // One daemon runs per home, so a lock that an earlier one took is free, whichever process has its pid by now.
  const isLeftOver = pid === process.pid || db.state(OWNER_KEY)?.startsWith(`${pid} `);
  const hasPid = Number.isSafeInteger(pid) && pid > 0;
  if (!hasPid || isLeftOver || Math.abs(age) > reclaimMs || !isAlive(pid)) return;
  throw new DreamdError(
    'dream_locked',
    `Process ${pid} has held the dream lock for ${Math.max(0, Math.floor(age / MINUTE))} minutes.`,
    `It is reclaimed when that process ends, or in ${Math.ceil((reclaimMs - age) / MINUTE)} minutes.`,
  );
}

export async function takeLock(db: Database, path: string, reclaimMs: number): Promise<HeldLock> {
  const retries = { retries: 30, factor: 1, minTimeout: 100 };
  // This short lock only makes checking and writing the pid file one step.
  const unlock = await lockfile
    .lock(path, { realpath: false, stale: 2000, retries, onCompromised: () => undefined })
    .catch((error: unknown) => {
      if (systemCode(error) !== 'ELOCKED') throw error;
      throw new DreamdError('dream_locked', 'Another process is taking the dream lock.', 'Try again in a moment.');
    });
  try {
    assertFree(db, path, reclaimMs);
    // Under a stale-lock race proper-lockfile can admit two. Only the one whose token is in SQLite can commit.
    const token = newId(`${process.pid} `);
    db.setState(OWNER_KEY, token);
    writeAtomically(path, String(process.pid), false);
    const taken = fingerprint(path);
    const erasures = erasureCount(db);
    const isHeld = (): boolean => db.state(OWNER_KEY) === token && fingerprint(path) === taken;
    return {
      assertHeld() {
        if (!isHeld())
          throw new DreamdError(
            'dream_locked',
            'The dream lost its lock, so it changed nothing.',
            'Start another dream.',
          );
        if (erasureCount(db) !== erasures)
          throw new DreamdError(
            'conflict',
            'Something was erased during the dream, which might have brought it back, so it changed nothing.',
            'Start another dream.',
          );
      },
      release() {
        if (isHeld()) rmSync(path, { force: true });
      },
    };
  } finally {
    // A short lock that went stale in the meantime is already released.
    await unlock().catch(() => undefined);
  }
}
