import { type Dirent, lstatSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { isAbsent, TEMP_FILE } from '../util/files.js';
import { timeSlicer } from '../util/pace.js';
import type { Catalog } from './catalog.js';
import { placeOf } from './layout.js';
import { isFolderOfMemory } from './linked-folders.js';

function entriesOf(root: string, folder: string): Dirent[] {
  try {
    return readdirSync(join(root, folder), { withFileTypes: true });
  } catch (error) {
    if (isAbsent(error)) return [];
    throw error;
  }
}

/** The managed files under a folder of memory/. It also clears away what a crashed write left behind. */
function* walk(root: string, folder: string): Iterable<string> {
  for (const entry of entriesOf(root, folder)) {
    const path = folder ? `${folder}/${entry.name}` : entry.name;
    if (TEMP_FILE.test(entry.name)) rmSync(join(root, path), { force: true });
    const isFolder = entry.isDirectory() || (entry.isSymbolicLink() && isFolderOfMemory(root, join(root, path)));
    if (isFolder && !entry.name.startsWith('.')) yield* walk(root, path);
    if (!isFolder && placeOf(path)) yield path;
  }
}

export const listFiles = (root: string, folder = ''): string[] => [...walk(root, folder)];

export interface FileState {
  /** Changes whenever the content may have. */
  stamp: string;
  size: number;
  isFile: boolean;
}

export function fileStateOf(root: string, path: string): FileState | undefined {
  try {
    const stats = lstatSync(`${root}/${path}`);
    return { stamp: `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`, size: stats.size, isFile: stats.isFile() };
  } catch (error) {
    if (isAbsent(error)) return undefined;
    throw error;
  }
}

/** The paths that are new, gone, or not as the catalog last saw them. It lets other writes run as it looks. */
export async function changedFiles(root: string, { files }: Catalog): Promise<string[]> {
  const pace = timeSlicer();
  const changed: string[] = [];
  const unseen = new Set(files.keys());
  const isUnchanged = (path: string): boolean => {
    try {
      return unseen.delete(path) && files.get(path)?.stamp === fileStateOf(root, path)?.stamp;
    } catch {
      // It counts as changed, so `HandEdits` looks at it and reports the error.
      return false;
    }
  };
  for (const path of walk(root, '')) {
    await pace();
    if (!isUnchanged(path)) changed.push(path);
  }
  return [...changed, ...unseen];
}
