import { lstatSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { isLinkToEnter, isWithin } from '../util/paths.js';

/**
 * Whether a path under memory/ is a folder, or a link to one that lies elsewhere, such as among a person's dotfiles.
 * A link to another part of memory/ is not followed: two scopes would share their files, and fight over one index.
 */
export function isFolderOfMemory(root: string, path: string): boolean {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats?.isSymbolicLink()) return stats?.isDirectory() ?? false;
  return (
    isLinkToEnter(root, dirname(path), basename(path)) &&
    statSync(path).isDirectory() &&
    !isWithin(realpathSync(root), realpathSync(path))
  );
}
