import { goneNotesOf } from '../notes/gone-notes.js';
import { scopeOf, visibleScopes } from '../notes/layout.js';
import { cleanBody, isSuggestion, joinIds, type Note, newNote } from '../notes/note.js';
import type { MemoryStore } from '../notes/store.js';
import { findMessage } from '../storage/messages/messages.js';
import { isAutomated } from '../storage/sessions/scripted.js';
import type { Session } from '../storage/sessions/sessions.js';
import { absoluteDates } from '../text/dates.js';
import { DreamdError, notFound } from '../util/errors.js';
import { claimOfNote, indexOfNotes } from './compare/claim-index.js';
import { verdictByWords } from './compare/word-judge.js';
import { revisesIn } from './extractors/rules/statements.js';
import { objectionToQuote, quotesOverlap } from './validate/quotes.js';

export interface Kept {
  note: Note;
  /** Null if it was kept already. */
  change: string | null;
  /** A later note of the person's that contradicts it. */
  newer: Note | undefined;
}

type Quoted = (note: Note) => boolean;

/** The note that took the place of one with the same quote, or else a later one whose words are at odds with it. */
function newerThan({ db, catalog }: MemoryStore, session: Session, kept: Note, hasTheQuote: Quoted): Note | undefined {
  const successors = goneNotesOf(db, catalog, session.id).flatMap(({ note, successor }) =>
    hasTheQuote(note) && successor && !successor.pending ? successor : [],
  );
  const verdictOn = ({ body, revises }: Note) =>
    verdictByWords({ newer: { body, revises: revises ?? revisesIn(body) }, older: kept });
  const later = indexOfNotes(catalog.notes(visibleScopes(session)))
    .near(claimOfNote(kept))
    .filter(({ author, saidAt }) => author === 'person' && saidAt > kept.saidAt);
  return (
    successors.findLast((note) => verdictOn(note) !== 'same') ??
    later.find((note) => verdictOn(note) === 'replaces') ??
    later.find((note) => verdictOn(note) === 'unsure')
  );
}

/** Makes a note of typed words, with the same check of its quote that extraction makes. Asking twice gives one note. */
export function keepQuote(store: MemoryStore, session: Session, messageId: string, quote: string): Kept {
  const { db, catalog } = store;
  const message = findMessage(db, session.id, messageId);
  if (!message) throw notFound('message', messageId, '/v1/sessions/{id}/messages');
  const objection = objectionToQuote(quote, message);
  if (objection)
    throw new DreamdError('invalid_request', `That cannot be kept: ${objection}.`, 'Write it as a new memory instead.');
  const quotesOf = ({ evidence }: Note): string[] =>
    evidence.flatMap((item) => (item.session === session.id && item.message === messageId ? item.quote : []));
  const known = catalog.notes().find((note) => quotesOf(note).includes(quote));
  if (known) return { note: known, change: null, newer: undefined };

  const draft = store.draft();
  const at = message.timestamp;
  const automated = isAutomated(db, session, message) || undefined;
  const evidence = [{ session: session.id, message: messageId, quote, at, automated }];
  const body = cleanBody(absoluteDates(quote, new Date(at)));
  const suggestion = catalog.pendingNotes().find((note) => isSuggestion(note) && quotesOf(note).includes(quote));
  const note: Note = {
    ...(suggestion ?? newNote(scopeOf(session), body, draft.now, { evidence, learned: true, saidAt: at })),
    pending: undefined,
    basis: 'accepted',
  };
  const newer = newerThan(store, session, note, (other) =>
    quotesOf(other).some((known) => quotesOverlap(known, quote)),
  );
  // The two become a pair in review: both are served until the person chooses, and no dream removes either. If the
  // newer is hand-written, its file must not change, so this note records instead that both hold.
  draft.put(newer?.handWritten ? { ...note, distinctFrom: joinIds(note.distinctFrom, [newer.id]) } : note);
  if (newer && !newer.handWritten) draft.put({ ...newer, mayReplace: joinIds(newer.mayReplace, [note.id]) }, note.id);
  const change = store.commit(draft.edits(), { cause: 'api', source: session.id });
  return { note: catalog.note(note.id) as Note, change: change?.id ?? null, newer };
}
