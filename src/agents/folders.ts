import { realpathSync } from 'node:fs';
import path, { type PlatformPath } from 'node:path';

/** Resolves links in the part of the path that exists. A transcript may name a folder that has been deleted. */
export function realPath(folder: string): string {
  try {
    return realpathSync.native(folder);
  } catch {
    const parent = path.dirname(folder);
    return parent === folder ? folder : path.join(realPath(parent), path.basename(folder));
  }
}

/** By default, macOS and Windows ignore case in paths, and macOS also ignores Unicode normalization. So does this. */
export function isUnder(inner: string, outer: string, platform: NodeJS.Platform = process.platform): boolean {
  const { relative, isAbsolute, sep }: PlatformPath = platform === 'win32' ? path.win32 : path.posix;
  const comparable = (name: string): string => (platform === 'darwin' ? name.normalize().toLowerCase() : name);
  const rest = relative(comparable(outer), comparable(inner));
  return !isAbsolute(rest) && rest.split(sep)[0] !== '..';
}

/** Whether a folder is `outer` or lies under it, by the names as given or by where their links lead. */
export function resolvesUnder(folder: string, outer: string): boolean {
  // A transcript from another system may name a folder that would be relative here.
  if (!path.isAbsolute(folder)) return false;
  const namesOf = (name: string): string[] => [name, realPath(name)];
  return namesOf(folder).some((inner) => namesOf(outer).some((name) => isUnder(inner, name)));
}
