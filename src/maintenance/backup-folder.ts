import { createHash } from 'node:crypto';
import { chmodSync, copyFileSync, createReadStream, readdirSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { z } from 'zod';
import type { Home } from '../config/home.js';
import { isFolderOfMemory } from '../notes/linked-folders.js';
import { flushFile, isAbsent, makeFolder, TEMP_FILE } from '../util/files.js';

// A backup is a folder that is laid out like a home, with a list of its files that is written last.

export const MANIFEST = 'backup.json';

export const manifestSchema = z.object({
  version: z.string(),
  createdAt: z.string(),
  /** The SHA-256 of each file, by its path with forward slashes. */
  files: z.record(z.string(), z.string()),
});

/** What a backup holds. The token, the connected agents and the spool belong to the machine, and stay. */
export const backedUp = (home: Home): string[] =>
  [home.database, home.memory, home.toolResults, home.config].map((path) => basename(path));

/** A new folder's path. It is outside the home, since no file inside may keep erased text. */
export const besideHome = (home: Home, label: string): string =>
  `${home.root}.${label}-${new Date().toISOString().replace(/[-:.]/g, '')}`;

/** The files at or under `path`, relative to `root`. A link counts as the file or folder that it leads to. */
export function filesAt(root: string, path: string, isTop = true): string[] {
  try {
    if (statSync(join(root, path)).isFile()) return TEMP_FILE.test(basename(path)) ? [] : [path];
    if (!isTop && !isFolderOfMemory(join(root, path.split('/')[0] ?? ''), join(root, path))) return [];
    return readdirSync(join(root, path)).flatMap((name) => filesAt(root, `${path}/${name}`, false));
  } catch (error) {
    if (isAbsent(error)) return [];
    throw error;
  }
}

/** Copies files to the same paths under another root, and skips those that have gone in the meantime. */
export function copyFiles(from: string, to: string, paths: string[]): void {
  for (const path of paths) {
    const copy = join(to, path);
    makeFolder(dirname(copy));
    try {
      copyFileSync(join(from, path), copy);
    } catch (error) {
      if (isAbsent(error)) continue;
      throw error;
    }
    chmodSync(copy, 0o600);
    flushFile(copy);
  }
}

export async function checksumOf(path: string): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(path), hash);
  return hash.digest('hex');
}
