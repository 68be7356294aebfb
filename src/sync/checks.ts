import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { readFrontMatter } from '../notes/front-matter.js';
import { type Place, placeOf, scopeFolder } from '../notes/layout.js';
import { descriptionOf, type Note, nameOf } from '../notes/note.js';
import type { MemoryStore } from '../notes/store.js';
import { redact } from '../text/redact.js';
import { byteLength, clip } from '../text/strings.js';
import { DreamdError } from '../util/errors.js';
import { LIMITS } from '../util/limits.js';
import type { TreeEntry } from './branch.js';

const MAX_FILE_BYTES = 16 * LIMITS.noteBytes;
const MAX_PATH_BYTES = { whole: 768, segment: 255 };

/** The folder of a scope, or undefined if its name cannot have one. */
export function folderOf(scope: Pick<Place, 'project' | 'subagent'>): string | undefined {
  try {
    return scopeFolder(scope);
  } catch (error) {
    if (error instanceof DreamdError) return undefined;
    throw error;
  }
}

/** What a path is, if it is one that sync carries: a note, page or tombstone, inside the folder of its scope. */
export function syncedPlace(path: string): Place | undefined {
  const place = placeOf(path);
  const folder = place && place.kind !== 'index' ? folderOf(place) : undefined;
  if (!folder || !path.startsWith(`${folder}/`)) return undefined;
  // A folder that is named like a note could collide with one.
  const isPlain =
    !/[\\\p{Cc}\uFFFD]|\.(?:md|markdown)\//iu.test(path.slice(folder.length)) &&
    byteLength(path) <= MAX_PATH_BYTES.whole &&
    path.split('/').every((segment) => byteLength(segment) <= MAX_PATH_BYTES.segment);
  return isPlain ? place : undefined;
}

/** Why an entry of a remote is not even read. */
export function flawOf({ isFile, size, path }: TreeEntry): string | undefined {
  if (!isFile) return 'is a link or a submodule, not a file';
  const isTombstone = placeOf(path)?.kind === 'tombstone';
  return size > MAX_FILE_BYTES && !isTombstone ? 'is far over the limit of 64 KiB for a note' : undefined;
}

export const skipped = (path: string, flaw: string): string =>
  `${JSON.stringify(clip(path, 200))} on the remote ${flaw}. It was skipped.`;

export const hasConflictMarkers = (text: string): boolean => /^(?:<{7}|>{7})(?: |\r?$)/m.test(text);

/** Whether writing there would go through a link, or over something that dreamd has not taken in. */
export function isObstructed(store: MemoryStore, path: string): boolean {
  const segments = path.split('/');
  for (let depth = 1; depth <= segments.length; depth++) {
    const stats = lstatSync(join(store.root, ...segments.slice(0, depth)), { throwIfNoEntry: false });
    if (!stats) break;
    if (depth < segments.length ? !stats.isDirectory() : !stats.isFile()) return true;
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

export const behindLink = (link: string): string =>
  `memory/${link} is a link. Sync writes nothing behind a link, and sends no new hand-written file from there.`;

export function obstructed(store: MemoryStore, path: string): string {
  const link = linkAbove(store, path);
  return link ? behindLink(link) : `memory/${path} was not updated: it is broken, is being edited, or is a link.`;
}

export const holdsSecret = (text: string): boolean => redact(text) !== text;

/** Ids and hashes look like keys, and a label that was clipped from the body may end like one. */
export function fileHoldsSecret(content: string, note: Note | undefined): boolean {
  if (!holdsSecret(content)) return false;
  // After a hand edit, a label may still hold what was taken out of the body.
  const { fields } = readFrontMatter(content);
  const derived = [
    note?.name === null && fields.name === nameOf(note) && 'name',
    note?.description === null && fields.description === descriptionOf(note) && 'description',
  ].filter(Boolean);
  const ownLines = new RegExp(`^(?:${['seal', ' +(?:- )?(?:session|message)', ...derived].join('|')}): .*$`, 'gm');
  return holdsSecret(content.replace(/^---\n[\s\S]*?\n---\n/, (block) => block.replace(ownLines, '')));
}

export const heldBack = (path: string): string =>
  `memory/${path} was not sent: it seems to hold a secret or <private> text. Take that out, then sync again.`;
