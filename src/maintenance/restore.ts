import { cpSync, existsSync, renameSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { Home } from '../config/home.js';
import { lockExclusively } from '../storage/database.js';
import { hasOwnTables } from '../storage/migrations.js';
import { damageIn, withConnection } from '../storage/sqlite.js';
import { DreamdError, isDamage, messageOf, systemCode } from '../util/errors.js';
import { flushFolder, makeFolder, readText, sizeOf, writeAtomically } from '../util/files.js';
import { backedUp, besideHome, checksumOf, copyFiles, filesAt, MANIFEST, manifestSchema } from './backup-folder.js';

export interface Restored {
  home: string;
  /** Where what the home held before now is, or null if it held nothing. */
  previous: string | null;
}

const unusable = (backup: string, cause: string): DreamdError =>
  new DreamdError('invalid_request', `Cannot restore ${backup}: ${cause}.`, 'The home was not changed.');

function listedFiles(backup: string): Record<string, string> {
  const text = readText(join(backup, MANIFEST));
  if (text === null) throw unusable(backup, `it has no ${MANIFEST}, so it is not a backup, or was cut off`);
  try {
    return manifestSchema.parse(JSON.parse(text)).files;
  } catch {
    throw unusable(backup, `its ${MANIFEST} is damaged`);
  }
}

/** Only files that are found in the folder are copied, so a path in its manifest cannot direct a write elsewhere. */
async function stageFolder(home: Home, backup: string, staging: string): Promise<void> {
  const listed = listedFiles(backup);
  const present = new Set(backedUp(home).flatMap((name) => filesAt(backup, name)));
  for (const [path, checksum] of Object.entries(listed)) {
    if (!present.has(path)) throw unusable(backup, `it is damaged, since ${path} is missing`);
    copyFiles(backup, staging, [path]);
    if ((await checksumOf(join(staging, path))) !== checksum)
      throw unusable(backup, `it is damaged, since ${path} has changed`);
  }
}

function damageInFile(path: string): string | undefined {
  if (sizeOf(path) === 0) return 'it is empty';
  return withConnection(path, (sqlite) => (hasOwnTables(sqlite) ? damageIn(sqlite) : 'it has no tables of dreamd'));
}

function checkDatabase(backup: string, path: string): void {
  try {
    const damage = damageInFile(path);
    if (damage) throw unusable(backup, `its database is damaged (${damage})`);
  } catch (error) {
    if (isDamage(error)) throw unusable(backup, `its database is damaged (${messageOf(error)})`);
    if (error instanceof DreamdError && error.code === 'cannot_start')
      throw new DreamdError(
        'invalid_request',
        error.message.replace(path, () => backup),
        error.hint,
      );
    throw error;
  }
}

/** Copies where it cannot rename, since a home may be a file system of its own. */
function move(from: string, to: string): void {
  try {
    renameSync(from, to);
  } catch (error) {
    if (systemCode(error) !== 'EXDEV') throw error;
    cpSync(from, to, { recursive: true, verbatimSymlinks: true });
    rmSync(from, { recursive: true });
  }
}

/**
 * Moves the staged files into the home, and returns where the old ones went. No daemon starts while `restoreMarker`
 * exists, so a swap that is cut off is never served.
 */
function swap(home: Home, staging: string, replaced: string[]): string | null {
  const old = replaced.filter((path) => existsSync(path));
  const previous = besideHome(home, 'before-restore');
  const interrupted = readText(home.restoreMarker);
  if (old.length > 0) makeFolder(previous);
  if (interrupted === null) writeAtomically(home.restoreMarker, previous);
  for (const path of old) move(path, join(previous, basename(path)));
  for (const name of backedUp(home))
    if (existsSync(join(staging, name))) renameSync(join(staging, name), join(home.root, name));
  rmSync(home.restoreMarker);
  flushFolder(home.root);
  return interrupted ?? (old.length > 0 ? previous : null);
}

/**
 * Brings back a backup folder, or only the database from a file such as the copy made before a migration. All of it is
 * copied and checked before the home changes, and what it replaces is moved aside.
 */
export async function restore(home: Home, from: string): Promise<Restored> {
  const backup = resolve(from);
  if (!existsSync(backup)) throw unusable(backup, 'there is no such folder or file');
  makeFolder(home.root);
  const unlock = lockExclusively(home.daemonLock);
  if (!unlock)
    throw new DreamdError('already_running', `dreamd is running for ${home.root}.`, 'Run "dreamd stop" first.');
  const staging = join(home.temp, 'restore');
  const database = join(staging, basename(home.database));
  try {
    rmSync(staging, { recursive: true, force: true });
    const replaced = ['', '-wal', '-shm'].map((ending) => home.database + ending);
    if (statSync(backup).isDirectory()) {
      await stageFolder(home, backup, staging);
      replaced.push(home.memory, home.toolResults, home.backups);
      if (existsSync(join(staging, basename(home.config)))) replaced.push(home.config);
    } else {
      if (sizeOf(`${backup}-wal`) > 0) throw unusable(backup, 'part of it is still in its -wal file');
      copyFiles(dirname(backup), staging, [basename(backup)]);
      renameSync(join(staging, basename(backup)), database);
    }
    checkDatabase(backup, database);
    return { home: home.root, previous: swap(home, staging, replaced) };
  } finally {
    rmSync(staging, { recursive: true, force: true });
    unlock();
  }
}
