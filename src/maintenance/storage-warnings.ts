import { accessSync, constants } from 'node:fs';
import { join } from 'node:path';
import type { Home } from '../config/home.js';
import { type Scope, scopeFolder } from '../notes/layout.js';
import type { MemoryStore } from '../notes/store.js';
import type { Database } from '../storage/database.js';
import { memoize } from '../util/collections.js';
import { freeBytes, megabytes } from '../util/disk-space.js';
import { DAMAGE_HINT } from '../util/errors.js';
import { isAbsent } from '../util/files.js';
import { FolderCheck } from '../util/folder-check.js';

const LOW_SPACE_BYTES = 50e6;

function isReadOnly(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK);
    return false;
  } catch (error) {
    return !isAbsent(error);
  }
}

const scopeFolderCheckOf = memoize((_: Home) => new FolderCheck<string | undefined>());

function readOnlyScopeFolder(home: Home, scopes: Scope[]): string | undefined {
  return scopeFolderCheckOf(home).run(scopes.length, scopes, () => {
    const folders = scopes.map((scope) => join(home.memory, scopeFolder(scope)));
    return [...folders, ...folders.map((folder) => join(folder, 'notes'))].find(isReadOnly);
  });
}

interface Storage {
  db: Pick<Database, 'damage'>;
  home: Home;
  store: Pick<MemoryStore, 'catalog'>;
}

/** What is wrong with the storage under the home. */
export function storageWarnings({ db, home, store }: Storage): string[] {
  const free = freeBytes(home.root);
  const readOnly = [home.root, home.memory].find(isReadOnly) ?? readOnlyScopeFolder(home, store.catalog.scopes());
  return [
    free < LOW_SPACE_BYTES &&
      `The disk of ${home.root} is full or nearly so: ${megabytes(free)} free. Free some space.`,
    readOnly && `${readOnly} is read-only, so nothing is written there. Check its owner and permissions.`,
    db.damage && `The database is damaged (${db.damage}). ${DAMAGE_HINT}`,
  ].flatMap((warning) => warning || []);
}
