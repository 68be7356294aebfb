import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import type { MemoryStore } from '../notes/store.js';

// What on disk keeps sync, or a merge of projects, from writing a file.

/** Whether writing to a path would follow a link, or overwrite something that the catalog does not know. */
export function isObstructed(store: MemoryStore, path: string): boolean {
  const segments = path.split('/');
  for (let depth = 1; depth <= segments.length; depth++) {
    const stats = lstatSync(join(store.root, ...segments.slice(0, depth)), { throwIfNoEntry: false });
    if (!stats) break;
    const hasExpectedType = depth < segments.length ? stats.isDirectory() : stats.isFile();
    if (!hasExpectedType) return true;
  }
  return !store.isCurrent({ path, before: store.catalog.content(path) });
}

/** The linked folder under memory/ behind which a path lies, if any. */
export function linkAbove({ root }: MemoryStore, path: string): string | undefined {
  const segments = path.split('/');
  for (let depth = 1; depth < segments.length; depth++) {
    const folder = segments.slice(0, depth).join('/');
    const stats = lstatSync(join(root, folder), { throwIfNoEntry: false });
    if (!stats?.isDirectory()) return stats?.isSymbolicLink() ? folder : undefined;
  }
  return undefined;
}

export const behindLinkWarning = (link: string): string =>
  `memory/${link} is a link. Sync writes nothing behind a link, and sends no new hand-written file from there.`;

export function obstructionWarning(store: MemoryStore, path: string): string {
  const link = linkAbove(store, path);
  return link
    ? behindLinkWarning(link)
    : `memory/${path} was not updated: it is broken, is being edited, or is a link.`;
}
