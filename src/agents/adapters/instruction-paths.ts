import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { locate } from '../../projects/git.js';
import { isWithin } from '../../util/paths.js';

// Where agents look for instruction files.

/** A folder and all above it, outermost first. */
export const foldersAbove = (folder: string): string[] =>
  dirname(folder) === folder ? [folder] : [...foldersAbove(dirname(folder)), folder];

/** From the root of the checkout down to the folder. Outside a repository, the folder alone. */
export function foldersInCheckout(cwd: string): string[] {
  const { checkout } = locate(cwd);
  return foldersAbove(cwd).filter((folder) => isWithin(checkout, folder));
}

export const allIn = (folders: string[], ...names: string[]): string[] =>
  folders.flatMap((folder) => names.map((name) => join(folder, name))).filter((path) => existsSync(path));

/** In each folder, only the first of these names that is there. */
export const firstIn = (folders: string[], ...names: string[]): string[] =>
  folders.flatMap((folder) => allIn([folder], ...names).slice(0, 1));
