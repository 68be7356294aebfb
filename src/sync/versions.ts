import { unique } from '../util/collections.js';
import { digest } from '../util/ids.js';

// Each file carries the list of versions that it descends from. So which of two copies is newer follows from the
// copies alone, with no clock and no git history, and a remote that was rewound or emptied merely looks behind.

export interface Item {
  /** Null once it is removed. */
  path: string | null;
  /** Its own version first. A version is a fingerprint, then a hash of all that it was made from. */
  history: string[];
  /** On a removed note: its fact went into another note. */
  absorbed?: true | undefined;
}

export interface Copy extends Item {
  content: string | null;
}

/** A copy that is further behind than this looks like a conflict, which loses nothing. */
const MAX_HISTORY = 500;
const FINGERPRINT_LENGTH = 12;
const FRONT_MATTER = /^\uFEFF?---\r?\n[\s\S]*?\n---/;

const withoutKeys = (content: string, lines: RegExp): string =>
  content.replace(FRONT_MATTER, (block) => block.replace(lines, ''));

/** Whether a note is stale depends on the checkouts and transcripts of one machine, so that stays there. */
export const portable = (content: string): string => withoutKeys(content, /^stale: .*\r?\n(?![ \t])/gm);

export const fingerprintOf = (path: string | null, content: string | null): string =>
  digest(`${path}\n${withoutKeys(content ?? '', /^(?:stale|updated): .*\r?\n(?![ \t])/gm)}`, FINGERPRINT_LENGTH);

export const fingerprintIn = (version = ''): string => version.slice(0, FINGERPRINT_LENGTH);

export const sameContent = (a: Item, b: Item): boolean => fingerprintIn(a.history[0]) === fingerprintIn(b.history[0]);

export const sameVersion = (a: Item | undefined, b: Item | undefined): boolean => a?.history[0] === b?.history[0];

/** The version that follows these. Every machine that makes it from the same parts gives it the same name. */
export function successor(parents: Item[], path: string | null, content: string | null): Item {
  const sources = [...parents.map(({ history }) => history[0]).sort(), portable(content ?? '')];
  const own = fingerprintOf(path, content) + digest(sources.join('\n'), 6);
  const byAge = parents
    .flatMap(({ history }) => history.map((version, age) => ({ version, age })))
    .sort((a, b) => a.age - b.age);
  return { path, history: unique([own, ...byAge.map(({ version }) => version)]).slice(0, MAX_HISTORY) };
}

/** Whether `a` has seen all that `b` holds. A file with no past, as in a copied folder, is known by its content. */
export function covers(a: Item, { history: [version = '', ...past] }: Item): boolean {
  if (a.history.includes(version)) return true;
  return past.length === 0 && a.history.some((known) => fingerprintIn(known) === fingerprintIn(version));
}

/** An id that dreamd made, which no other note anywhere has. Such a note is followed by it; any other file by its path. */
export const isGeneratedId = (name: string): boolean => /^[imt][0-9a-f]{12}$/.test(name);
