import { forgottenUntil, resemblesForgottenIn } from '../notes/forgotten.js';
import { type Scope, visibleScopes } from '../notes/layout.js';
import type { MemoryReader } from '../notes/reader.js';
import type { Database } from '../storage/database.js';
import { findMessage } from '../storage/messages/messages.js';
import type { FoundMessage } from '../storage/messages/search-hits.js';
import { retiredNotes } from '../storage/retired.js';
import { taughtPurgedNote } from '../storage/sessions/context.js';
import { contentTerms } from '../text/search-terms.js';
import { sentencesOf } from '../text/sentences.js';

const wasRewound = (db: Database, { session, id }: FoundMessage): boolean =>
  Boolean(findMessage(db, session, id)?.rewound);

/** A test for whether a context may show this part of a message. */
export function quotableIn(store: MemoryReader, scope: Scope): (message: FoundMessage, excerpt: string) => boolean {
  const echoesForgotten = resemblesForgottenIn(store.db, scope.project);
  const notes = store.catalog.notes(visibleScopes(scope));
  // The note speaks for such a message, and may have been corrected since.
  const groundsNote = ({ session, id }: FoundMessage): boolean =>
    notes.some(({ evidence }) => evidence.some((item) => item.session === session && item.message === id));
  const hasTombstone = (text: string): boolean =>
    sentencesOf(text).some(({ start, end }) => forgottenUntil(store.catalog, scope, text.slice(start, end)) !== '');
  return (message, excerpt) =>
    !echoesForgotten(excerpt) &&
    !hasTombstone(excerpt) &&
    !groundsNote(message) &&
    !wasRewound(store.db, message) &&
    // A purge leaves no text to compare with, so the sessions that taught the note are not quoted at all.
    !taughtPurgedNote(store.db, message.session);
}

/** A test for whether the terms by which a message matches a goal all belong to one forgotten or replaced note. */
export function forgottenSubjectIn({ db }: MemoryReader, { project }: Scope): (terms: string[]) => boolean {
  const retired = retiredNotes(db, project).map(({ body }) => new Set(contentTerms(body)));
  return (terms) => retired.some((known) => terms.every((term) => known.has(term)));
}
