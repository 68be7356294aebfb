import { unique } from '../util/collections.js';
import { digest } from '../util/ids.js';

// Each synced file carries the ids of its ancestor versions, which do the job of a version vector. Two copies alone
// show whether one descends from the other or they are concurrent. No clock and no git history is needed, so a remote
// that was rewound or emptied just looks out of date.

/** One version of a file. It is stored as JSON, both in sync_items and in the manifest. */
export interface Version {
  /** Null if this version is a deletion. */
  path: string | null;
  /** Its own id, then those of its ancestors. An id is a fingerprint, followed by a hash of the parents and the content. */
  history: string[];
  /** On a deleted note: it was merged into another note or moved, and not forgotten. */
  absorbed?: true | undefined;
}

/** A version with its text, as this machine or the remote holds it. */
export interface Replica extends Version {
  content: string | null;
}

/** A replica that is further behind than this looks concurrent. It is then merged, which loses nothing. */
const MAX_HISTORY = 500;
const FINGERPRINT_LENGTH = 12;
const FRONT_MATTER = /^\uFEFF?---\r?\n[\s\S]*?\n---/;

const withoutKeys = (content: string, lines: RegExp): string =>
  content.replace(FRONT_MATTER, (block) => block.replace(lines, ''));

/** Whether a note is stale depends on one machine's checkouts and transcripts, so that key is never synced. */
export const withoutLocalKeys = (content: string): string => withoutKeys(content, /^stale: .*\r?\n(?![ \t])/gm);

/** A hash of a file's path and content, apart from the keys `stale` and `updated`. */
export const fingerprintOf = (path: string | null, content: string | null): string =>
  digest(`${path}\n${withoutKeys(content ?? '', /^(?:stale|updated): .*\r?\n(?![ \t])/gm)}`, FINGERPRINT_LENGTH);

export const fingerprintIn = (versionId = ''): string => versionId.slice(0, FINGERPRINT_LENGTH);

export const sameContent = (a: Version, b: Version): boolean =>
  fingerprintIn(a.history[0]) === fingerprintIn(b.history[0]);

export const sameVersion = (a: Version | undefined, b: Version | undefined): boolean => a?.history[0] === b?.history[0];

/** Makes a child of these versions. Its id is deterministic, so machines that make the same merge agree on it. */
export function childOf(parents: Version[], path: string | null, content: string | null): Replica {
  const parentIds = parents.map(({ history }) => history[0]).sort();
  const id = fingerprintOf(path, content) + digest([...parentIds, withoutLocalKeys(content ?? '')].join('\n'), 6);
  const ancestors = parents
    .flatMap(({ history }) => history.map((ancestor, age) => ({ ancestor, age })))
    .sort((a, b) => a.age - b.age)
    .map(({ ancestor }) => ancestor);
  return { path, history: unique([id, ...ancestors]).slice(0, MAX_HISTORY), content };
}

/**
 * Whether `version` is `ancestor` or descends from it. A file with no ancestors of its own, as in a folder that was
 * copied from another machine, is recognised by its fingerprint.
 */
export function descendsFrom(version: Version, ancestor: Version): boolean {
  const [ancestorId = ''] = ancestor.history;
  if (version.history.includes(ancestorId)) return true;
  const isRoot = ancestor.history.length <= 1;
  return isRoot && version.history.some((id) => fingerprintIn(id) === fingerprintIn(ancestorId));
}

/**
 * Whether dreamd generated a note's id, which is then unique across machines. Sync tracks each file under a key: such an
 * id, so that the note can move, or else the file's path.
 */
export const isGeneratedId = (name: string): boolean => /^[imt][0-9a-f]{12}$/.test(name);
