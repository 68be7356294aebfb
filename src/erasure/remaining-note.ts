import { statementsAround } from '../learn/extractors/rules/sentences.js';
import { isProtected, type Note } from '../notes/note.js';
import type { Database } from '../storage/database.js';
import { findMessage } from '../storage/messages/messages.js';
import { absoluteDates } from '../text/dates.js';
import { conflict } from '../util/errors.js';
import type { SessionErasure } from './erasure.js';
import { quotesSession, versionsOf } from './history.js';

/** Any of these may have been worded from the erased session. */
const NO_LABELS = {
  cues: [],
  name: null,
  description: null,
  when: undefined,
  paths: undefined,
  commands: undefined,
  errors: undefined,
};

/** Whether the note had these words before it cited the session. */
const wasWordedWithout = (db: Database, note: Note, session: string): boolean =>
  versionsOf(db, [note.id]).some((version) => version.body === note.body && !quotesSession(version, session));

/** What is left of a note once a session is erased, if anything is. Its wording may have come from that session. */
function noteWithout(db: Database, note: Note, session: string): Note | undefined {
  const evidence = note.evidence.filter((item) => item.session !== session);
  if (!note.learned || isProtected(note)) return { ...note, evidence };
  if (evidence.length > 0 && wasWordedWithout(db, note, session)) return { ...note, evidence, ...NO_LABELS };

  // The note is reworded from another typed quote. One whose transcript is on another machine counts as typed.
  const typed = evidence.findLast(
    (item) => (findMessage(db, item.session, item.message)?.origin ?? 'human') === 'human',
  );
  if (!typed || note.author === 'agent') return undefined;
  const { quote, at = note.saidAt } = typed;
  // A quote such as "not like that" made sense only in a model's wording, so it waits for review.
  const standsAlone = statementsAround(quote, quote).length > 0;
  const doubt = standsAlone ? {} : ({ pending: true, basis: 'possible' } as const);
  return { ...note, body: absoluteDates(quote, new Date(at)), evidence, ...NO_LABELS, ...doubt };
}

/** Takes the session's quotes out of every note, and forgets the notes of which nothing is left. */
export function draftNotesWithout({ store, db, draft, session }: SessionErasure): void {
  for (const { note } of store.catalog.files.values()) {
    if (!note || !quotesSession(note, session.id)) continue;
    if (!store.catalog.note(note.id))
      throw conflict(
        `memory/${note.path} quotes this session, but is broken, so the quote cannot be erased.`,
        'Mend the file or delete it, then try again.',
      );
    const remaining = noteWithout(db, note, session.id);
    if (remaining) draft.put(remaining);
    else draft.forget(note);
  }
}
