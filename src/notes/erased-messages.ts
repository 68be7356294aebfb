import { memoize } from '../util/collections.js';
import { digest } from '../util/ids.js';
import type { Catalog, KnownFile } from './catalog.js';
import type { Draft } from './draft.js';
import { sessionTombstone } from './forgotten.js';
import { tombstonePath, USER_SCOPE } from './layout.js';

// The tombstone of an erased session holds marks, one a line. Each is a hash of a message's id and of a hash of its text.

const MARK_CHARS = 12;

const withoutSuffix = (id: string): string => id.replace(/~[0-9a-f]{8}$/, '');

/** Holds within its session. */
export const messageMark = (textDigest: string, id: string): string =>
  digest(`${withoutSuffix(id)}\n${textDigest}`, MARK_CHARS);

/** Holds in every session: an agent that resumes or forks one copies its messages, with their ids and times. */
export const copyMark = (textDigest: string, id: string, timestamp: string): string =>
  messageMark(`${textDigest} ${timestamp}`, id);

/** Marks as sorted numbers, since a set of a million strings would fill a small heap. */
export class Marks {
  private readonly sorted: Float64Array;

  constructor(tombstones: string[]) {
    const most = tombstones.reduce((count, { length }) => count + Math.floor(length / MARK_CHARS), 0);
    const numbers = new Float64Array(most);
    let count = 0;
    for (const content of tombstones)
      for (const [mark] of content.matchAll(/\b[0-9a-f]{12}\b/g)) numbers[count++] = Number.parseInt(mark, 16);
    this.sorted = numbers.subarray(0, count).sort();
  }

  get isEmpty(): boolean {
    return this.sorted.length === 0;
  }

  has(mark: string): boolean {
    const wanted = Number.parseInt(mark, 16);
    let [low, high] = [0, this.sorted.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.sorted[middle] ?? 0) < wanted) low = middle + 1;
      else high = middle;
    }
    return this.sorted[low] === wanted;
  }
}

export const marksOfSessions = (catalog: Catalog, sessions: string[]): Marks =>
  new Marks(sessions.flatMap((session) => catalog.content(sessionTombstone(session)) ?? []));

const lastRead = memoize((_: Catalog) => ({ files: [] as KnownFile[], marks: new Marks([]) }));

export function marksOfAllSessions(catalog: Catalog): Marks {
  const folder = tombstonePath(USER_SCOPE, '');
  const files = [...catalog.files.values()].filter(({ path }) => path.startsWith(folder));
  const last = lastRead(catalog);
  if (files.length !== last.files.length || files.some((file, at) => file !== last.files[at]))
    Object.assign(last, { files, marks: new Marks(files.map(({ content }) => content)) });
  return last.marks;
}

export interface ErasedMessage {
  id: string;
  timestamp: string | undefined;
  digest: string;
  outline: string | null;
}

const MARKS_PER_PIECE = 10_000;

/** In dreamd's own form the caller chooses ids and times, which then show no copy. */
export const mayBeCopied = (format: string): boolean => format !== 'dreamd';

export function draftMarks(
  draft: Draft,
  session: { id: string; format: string },
  messages: Iterable<ErasedMessage>,
): void {
  const path = sessionTombstone(session.id);
  const pieces = [(draft.content(path) ?? '').replace(/[^\n]$/, '$&\n')];
  const known = new Marks(pieces);
  const lines: string[] = [];
  for (const { id, timestamp, digest: textDigest, outline } of messages) {
    const marks = [
      messageMark(textDigest, id),
      outline && messageMark(outline, id),
      timestamp && mayBeCopied(session.format) && copyMark(outline ?? textDigest, id, timestamp),
    ];
    for (const mark of marks) if (mark && !known.has(mark)) lines.push(`${mark}\n`);
    if (lines.length >= MARKS_PER_PIECE) pieces.push(lines.splice(0).join(''));
  }
  draft.write(path, [...pieces, ...lines].join(''), path);
}
