import { accessSync, constants, statfsSync } from 'node:fs';
import { join } from 'node:path';
import type { Home } from '../config/home.js';
import { scopeFolder } from '../notes/layout.js';
import type { MemoryStore } from '../notes/store.js';
import type { Database } from '../storage/database.js';
import { DAMAGE_HINT } from '../util/errors.js';
import { isAbsent } from '../util/files.js';

const LOW_SPACE_BYTES = 50e6;

export const megabytes = (bytes: number): string => `${Math.ceil(bytes / 1e6)} MB`;

/** Some file systems do not say, and are then taken to have room. */
export function freeBytes(home: Home): number {
  try {
    const { blocks, bavail, bsize } = statfsSync(home.root);
    return blocks > 0 ? bavail * bsize : Number.POSITIVE_INFINITY;
  } catch {
    return Number.POSITIVE_INFINITY;
  }
}

function isReadOnly(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK);
    return false;
  } catch (error) {
    return !isAbsent(error);
  }
}

/** What is wrong with the storage under the home, as it is now. */
export function storageWarnings({ db, home, store }: { db: Database; home: Home; store: MemoryStore }): string[] {
  const free = freeBytes(home);
  const scopes = store.catalog.scopes().map((scope) => join(home.memory, scopeFolder(scope)));
  const readOnly = [home.root, home.memory, ...scopes, ...scopes.map((folder) => join(folder, 'notes'))].find(
    isReadOnly,
  );
  return [
    free < LOW_SPACE_BYTES &&
      `The disk of ${home.root} is full or nearly so: ${megabytes(free)} free. Free some space.`,
    readOnly && `${readOnly} is read-only, so nothing is written there. Check its owner and permissions.`,
    db.damage && `The database is damaged (${db.damage}). ${DAMAGE_HINT}`,
  ].flatMap((warning) => warning || []);
}
