import { existsSync, readdirSync, realpathSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join, posix, resolve, sep } from 'node:path';
import { type Home, homeOf } from '../config/home.js';
import { placeOf } from '../notes/layout.js';
import { filesChangedSince, journalPosition, resetWrittenFlags } from '../storage/journal/backup.js';
import { schemaOf } from '../storage/migrations.js';
import { damageIn, inspect, snapshot, withConnection } from '../storage/sqlite.js';
import { unique } from '../util/collections.js';
import { DreamdError, damaged, isDamage, messageOf } from '../util/errors.js';
import { flushFolder, makeFolder, sizeOf, writeAtomically } from '../util/files.js';
import { VERSION } from '../util/version.js';
import { backedUp, besideHome, checksumOf, copyFiles, filesAt, MANIFEST } from './backup-folder.js';

export interface Backup {
  path: string;
  files: number;
  bytes: number;
}

const realPath = (path: string): string =>
  existsSync(path) ? realpathSync(path) : join(realPath(dirname(path)), basename(path));

function assertUsable(home: Home, target: string): void {
  const refuse = (message: string, hint: string): never => {
    throw new DreamdError('invalid_request', message, hint);
  };
  if (!existsSync(home.database)) refuse(`There is nothing to back up in ${home.root}.`, 'Check DREAMD_HOME.');
  if ((realPath(target) + sep).startsWith(realPath(home.root) + sep))
    refuse(`${target} is inside the home.`, 'Name a folder outside it, where the backup would outlast it.');
  if (existsSync(target) && (!statSync(target).isDirectory() || readdirSync(target).length > 0))
    refuse(`${target} already exists, and a backup overwrites nothing.`, 'Name a new or empty folder.');
}

/**
 * The daemon may write throughout. It changes a note only after SQLite has the change, so the notes are copied first,
 * and those that changed up to the snapshot are then written from it. Other files are there before SQLite refers to
 * them, so they are copied last.
 */
function copyHome(home: Home, copy: Home): void {
  const memory = basename(home.memory);
  const isJournaled = (path: string): boolean => placeOf(posix.relative(memory, path)) !== undefined;
  const files = (): string[] => backedUp(home).flatMap((name) => filesAt(home.root, name));
  const start = inspect(home.database, (sqlite) => {
    schemaOf(sqlite);
    const position = journalPosition(sqlite);
    copyFiles(home.root, copy.root, files().filter(isJournaled));
    snapshot(sqlite, copy.database);
    return position;
  });
  withConnection(copy.database, (sqlite) => {
    const damage = damageIn(sqlite);
    if (damage) throw damaged(home.database, damage);
    for (const { path, content } of filesChangedSince(sqlite, start)) {
      if (content === null) rmSync(join(copy.memory, path), { force: true });
      else writeAtomically(join(copy.memory, path), content);
    }
    // A changeset that was half written at the start is left to crash recovery, which does not overwrite a hand edit.
    resetWrittenFlags(sqlite, start);
  });
  const others = files().filter((path) => !isJournaled(path) && path !== basename(home.database));
  copyFiles(home.root, copy.root, others);
}

/** Copies the home as of one instant, whether or not its daemon runs. A backup that fails leaves nothing behind. */
export async function backUp(home: Home, folder = besideHome(home, 'backup')): Promise<Backup> {
  const copy = homeOf({ DREAMD_HOME: resolve(folder) });
  assertUsable(home, copy.root);
  const isNew = !existsSync(copy.root);
  makeFolder(copy.root);
  try {
    copyHome(home, copy);
    const paths = backedUp(copy).flatMap((name) => filesAt(copy.root, name));
    const files: Record<string, string> = {};
    for (const path of paths) files[path] = await checksumOf(join(copy.root, path));
    const manifest = { version: VERSION, createdAt: new Date().toISOString(), files };
    writeAtomically(join(copy.root, MANIFEST), `${JSON.stringify(manifest, null, 2)}\n`);
    for (const path of unique(paths.map(dirname))) flushFolder(join(copy.root, path));
    const bytes = paths.reduce((sum, path) => sum + sizeOf(join(copy.root, path)), 0);
    return { path: copy.root, files: paths.length, bytes };
  } catch (error) {
    const made = isNew ? [copy.root] : backedUp(copy).map((name) => join(copy.root, name));
    for (const path of made) rmSync(path, { recursive: true, force: true });
    throw isDamage(error) ? damaged(home.database, messageOf(error)) : error;
  }
}
