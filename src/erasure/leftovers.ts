import { rmSync } from 'node:fs';
import type { Home } from '../config/home.js';
import type { Database } from '../storage/database.js';
import { markMessagesClean } from '../storage/erasures.js';
import { bytesOfTables, rewriteTables, vacuum } from '../storage/rewrite.js';
import { eraseDeleted } from '../storage/search-index/write.js';
import { freeBytes, megabytes } from '../util/disk-space.js';
import { DreamdError } from '../util/errors.js';
import { sizeOf } from '../util/files.js';

// The steps of a scrub, each of which removes copies of erased text that no query can see.

export interface ScrubTarget {
  db: Database;
  home: Pick<Home, 'root' | 'database' | 'backups'>;
}

export function removeBackups({ home }: ScrubTarget): void {
  rmSync(home.backups, { recursive: true, force: true });
}

/** A rewrite passes through a scratch file and the log. One that cannot succeed must not fill the disk each minute. */
function assertRoomToRewrite({ home }: ScrubTarget, bytes: number): void {
  const needed = 2 * bytes;
  if (freeBytes(home.root) < needed)
    throw new DreamdError('storage_failed', `Rewriting the database needs ${megabytes(needed)} of free space.`, '');
}

export function rewriteOnly(target: ScrubTarget, tables: string[]): void {
  assertRoomToRewrite(target, bytesOfTables(target.db, tables));
  rewriteTables(target.db, tables);
}

export function rewriteDatabase(target: ScrubTarget): void {
  const { db, home } = target;
  assertRoomToRewrite(target, sizeOf(home.database));
  eraseDeleted(db);
  vacuum(db);
  markMessagesClean(db);
}
