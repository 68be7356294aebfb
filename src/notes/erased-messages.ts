import { memoize } from '../util/collections.js';
import { digest } from '../util/ids.js';
import type { Catalog, KnownFile } from './catalog.js';
import type { Draft } from './draft.js';
import { sessionTombstonePath } from './forgotten.js';
import { tombstonePath, USER_SCOPE } from './layout.js';

// The tombstone of an erased session has one hash a line, by which its messages are recognised if they are posted again.
// Each is made from a message's id and the digest of its text.

const HASH_CHARS = 12;

/** A message whose id was already taken is stored under that id with a suffix. */
const withoutSuffix = (id: string): string => id.replace(/~[0-9a-f]{8}$/, '');

/** Identifies a message within its session. */
export const messageHash = (textDigest: string, id: string): string =>
  digest(`${withoutSuffix(id)}\n${textDigest}`, HASH_CHARS);

/** Identifies a message in any session: an agent that resumes or forks one copies its messages, with their ids and times. */
export const copyHash = (textDigest: string, id: string, timestamp: string): string =>
  messageHash(`${textDigest} ${timestamp}`, id);

/** A set of hashes, held as sorted numbers, since a set of a million strings would fill a small heap. */
export class HashSet {
  private readonly sorted: Float64Array;

  constructor(tombstones: string[]) {
    const capacity = tombstones.reduce((count, { length }) => count + Math.floor(length / HASH_CHARS), 0);
    const numbers = new Float64Array(capacity);
    let count = 0;
    for (const content of tombstones)
      for (const [hash] of content.matchAll(/\b[0-9a-f]{12}\b/g)) numbers[count++] = Number.parseInt(hash, 16);
    this.sorted = numbers.subarray(0, count).sort();
  }

  get isEmpty(): boolean {
    return this.sorted.length === 0;
  }

  has(hash: string): boolean {
    const wanted = Number.parseInt(hash, 16);
    let low = 0;
    let high = this.sorted.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.sorted[middle] ?? 0) < wanted) low = middle + 1;
      else high = middle;
    }
    return this.sorted[low] === wanted;
  }
}

export const erasedHashesOf = (catalog: Catalog, sessions: string[]): HashSet =>
  new HashSet(sessions.flatMap((session) => catalog.content(sessionTombstonePath(session)) ?? []));

const lastRead = memoize((_: Catalog) => ({ files: [] as KnownFile[], hashes: new HashSet([]) }));

/** The set is made again only when a tombstone has changed. */
export function allErasedHashes(catalog: Catalog): HashSet {
  const folder = tombstonePath(USER_SCOPE, '');
  const files = [...catalog.files.values()].filter(({ path }) => path.startsWith(folder));
  const last = lastRead(catalog);
  if (files.length !== last.files.length || files.some((file, at) => file !== last.files[at]))
    Object.assign(last, { files, hashes: new HashSet(files.map(({ content }) => content)) });
  return last.hashes;
}

export interface ErasedMessage {
  id: string;
  timestamp: string | undefined;
  digest: string;
  outline: string | null;
}

/** Lines are joined this many at a time, so that a huge session does not hold a string for each. */
const LINES_PER_PIECE = 10_000;

/** In dreamd's own format the caller chooses ids and times, so equal ones do not prove that a message is a copy. */
export const mayBeCopied = (format: string): boolean => format !== 'dreamd';

/** Adds the hashes of these messages to the session's tombstone. */
export function draftSessionTombstone(
  draft: Draft,
  session: { id: string; format: string },
  messages: Iterable<ErasedMessage>,
): void {
  const path = sessionTombstonePath(session.id);
  const pieces = [(draft.content(path) ?? '').replace(/[^\n]$/, '$&\n')];
  const known = new HashSet(pieces);
  const lines: string[] = [];
  for (const { id, timestamp, digest: textDigest, outline } of messages) {
    const hashes = [
      messageHash(textDigest, id),
      outline && messageHash(outline, id),
      timestamp && mayBeCopied(session.format) && copyHash(outline ?? textDigest, id, timestamp),
    ];
    for (const hash of hashes) if (hash && !known.has(hash)) lines.push(`${hash}\n`);
    if (lines.length >= LINES_PER_PIECE) pieces.push(lines.splice(0).join(''));
  }
  draft.write(path, [...pieces, ...lines].join(''), path);
}
