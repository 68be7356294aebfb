import { lstatSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { isAbsent, TEMP_FILE } from '../base/files.js';
import { placeOf } from './layout.js';

/** The managed files under a folder of memory/. It also clears away what a crashed write left behind. */
export function listFiles(root: string, folder = ''): string[] {
  try {
    return readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) => {
      const path = folder ? `${folder}/${entry.name}` : entry.name;
      if (TEMP_FILE.test(entry.name)) rmSync(join(root, path), { force: true });
      if (entry.isDirectory()) return entry.name.startsWith('.') ? [] : listFiles(root, path);
      return placeOf(path) ? [path] : [];
    });
  } catch (error) {
    if (isAbsent(error)) return [];
    throw error;
  }
}

export interface FileState {
  /** Changes whenever the content may have. */
  stamp: string;
  size: number;
  isFile: boolean;
}

export function stateOf(root: string, path: string): FileState | undefined {
  try {
    const stats = lstatSync(join(root, path));
    return { stamp: `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`, size: stats.size, isFile: stats.isFile() };
  } catch (error) {
    if (isAbsent(error)) return undefined;
    throw error;
  }
}
