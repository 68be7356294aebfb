import { type Place, placeOf, scopeFolder } from '../notes/layout.js';
import { byteLength, clip } from '../text/strings.js';
import { DreamdError } from '../util/errors.js';
import { LIMITS } from '../util/limits.js';
import type { TreeEntry } from './branch.js';

// Which files may be read from a remote, or written to one.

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

/** Parses a path that sync carries: a note, page or tombstone inside the folder of its scope. Undefined for any other. */
export function syncedPlace(path: string): Place | undefined {
  const place = placeOf(path);
  const folder = place && place.kind !== 'index' ? folderOf(place) : undefined;
  if (!folder || !path.startsWith(`${folder}/`)) return undefined;
  // A folder that is named like a note could collide with one.
  const isSafe =
    !/[\\\p{Cc}\uFFFD]|\.(?:md|markdown)\//iu.test(path.slice(folder.length)) &&
    byteLength(path) <= MAX_PATH_BYTES.whole &&
    path.split('/').every((segment) => byteLength(segment) <= MAX_PATH_BYTES.segment);
  return isSafe ? place : undefined;
}

/** Why an entry on a remote is skipped without being read, as the end of a sentence. */
export function whyUnreadable({ isFile, size, path }: TreeEntry): string | undefined {
  if (!isFile) return 'is a link or a submodule, not a file';
  const isTombstone = placeOf(path)?.kind === 'tombstone';
  return size > MAX_FILE_BYTES && !isTombstone ? 'is far over the limit of 64 KiB for a note' : undefined;
}

export const skippedWarning = (path: string, problem: string): string =>
  `${JSON.stringify(clip(path, 200))} on the remote ${problem}. It was skipped.`;

export const hasConflictMarkers = (text: string): boolean => /^(?:<{7}|>{7})(?: |\r?$)/m.test(text);
