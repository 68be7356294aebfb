import type { Database } from '../storage/database.js';
import { addForgetRequest, forgetRequests } from '../storage/forget-requests.js';
import { retiredNotes, saveRetired } from '../storage/retired.js';
import { countShared, termsOf } from '../text/words.js';
import { unique } from '../util/collections.js';
import { digest, newId } from '../util/ids.js';
import { latest } from '../util/time.js';
import { type Scope, tombstonePath, USER_SCOPE, visibleScopes } from './layout.js';
import type { Note } from './note.js';
import type { CatalogView } from './reader.js';

// A tombstone is a file named by a hash. That of a statement holds a time: nothing is learned from the statement if it
// was said up to then. That of an erased session holds hashes of its messages: see erased-messages.ts.

/** Case, punctuation, word endings and filler words do not change it. */
const statementHash = (text: string): string => digest(`statement\n${[...termsOf(text)].join(' ') || text}`);

/** The tombstones that keep a note's wording, and each of its quotes, from being learned again. */
export const tombstonePathsFor = (scope: Scope, texts: string[]): string[] =>
  unique(texts.map((text) => tombstonePath(scope, statementHash(text))));

export const wordingsOf = (note: Note): string[] => [note.body, ...note.evidence.map((item) => item.quote)];

/** Until when a statement is forgotten for a speaker in this scope, or '' if it is not. */
export function forgottenUntil(catalog: CatalogView, scope: Scope, text: string): string {
  const hash = statementHash(text);
  return latest(visibleScopes(scope).map((visible) => catalog.content(tombstonePath(visible, hash))?.trim() ?? ''));
}

/** In the user's scope, since a session that is posted again may name another project. */
export const sessionTombstonePath = (session: string): string =>
  tombstonePath(USER_SCOPE, digest(`session\n${session}`));

/** What a session asked to forget (`request`), or a statement of it that a later one had already `replaced`. */
export interface Retraction {
  kind: 'request' | 'replaced';
  text: string;
  at: string;
}

export function recordRetraction(
  db: Database,
  { pk, project }: Scope & { pk: number },
  { kind, text, at }: Retraction,
): void {
  if (kind === 'request') addForgetRequest(db, { session: pk, project, about: text, at });
  else saveRetired(db, { memory: newId('r'), project, body: text, until: at, session: pk });
}

/** A test for whether a text repeats the gist of any of these statements. */
export function resemblesAny(statements: string[]): (text: string) => boolean {
  const known = statements.map(termsOf).filter((terms) => terms.size > 0);
  if (known.length === 0) return () => false;
  return (text) => {
    const terms = termsOf(text);
    return known.some((statement) => countShared(terms, statement) >= Math.min(4, statement.size / 2));
  };
}

/** A test for whether a text brings up something that was forgotten or replaced in a project. */
export const resemblesForgottenIn = (db: Database, project: string | null): ((text: string) => boolean) =>
  resemblesAny([
    ...retiredNotes(db, project).map((note) => note.body),
    ...forgetRequests(db, project).map((request) => request.about),
  ]);
