import { statementsAround } from '../learn/extractors/rules/sentences.js';
import { isProtected, type Note } from '../notes/note.js';
import { readVersion } from '../notes/version.js';
import type { Database } from '../storage/database.js';
import { historyOf } from '../storage/journal/edits.js';
import { findMessage } from '../storage/sessions.js';
import { absoluteDates } from '../text/dates.js';

const NO_LABELS = {
  ...{ cues: [], name: null, description: null },
  ...{ when: undefined, paths: undefined, commands: undefined, errors: undefined },
};

/** Whether the note had these words before it cited the session. */
const wasWordedWithout = (db: Database, note: Note, session: string): boolean =>
  historyOf(db, note.id).some(({ after }) => {
    const version = after ? readVersion(after) : undefined;
    return version?.body === note.body && version.evidence.every((item) => item.session !== session);
  });

/** What is left of a note once a session is erased, if anything is. Its wording may have come from that session. */
export function noteWithout(db: Database, note: Note, session: string): Note | undefined {
  const evidence = note.evidence.filter((item) => item.session !== session);
  if (!note.learned || isProtected(note)) return { ...note, evidence };
  if (evidence.length > 0 && wasWordedWithout(db, note, session)) return { ...note, evidence, ...NO_LABELS };

  // The transcript of a quote may be on another machine.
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
