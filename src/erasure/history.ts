import type { Note } from '../notes/note.js';
import { parseNote } from '../notes/note-file.js';
import { readVersion, unescapedPrefixOf } from '../notes/note-versions.js';
import type { MemoryStore } from '../notes/store.js';
import type { Database } from '../storage/database.js';
import { historyOf } from '../storage/journal/edits.js';
import { notesMergedInto, noteVersionsContaining } from '../storage/journal/purge.js';
import { unique } from '../util/collections.js';

// What erasure reads from the journal, to find all that it must remove.

/** Every version of these notes that has not been erased. */
export const versionsOf = (db: Database, ids: string[]): Note[] =>
  ids.flatMap((id) => historyOf(db, id)).flatMap(({ after }) => (after ? readVersion(after) : []));

/** The last text that the journal has of a note that is gone. */
export function lastVersionOf(store: MemoryStore, id: string): Note | undefined {
  const edit = historyOf(store.db, id).findLast(({ before }) => before !== null);
  if (!edit?.before || store.catalog.pathOf(id)) return undefined;
  const identity = { id, path: edit.path, project: edit.project, subagent: null, revision: 0 };
  return parseNote(edit.before, identity, store.draft().now);
}

/** A note and all that dreams merged into it, since those hold the same fact in the journal. */
export function withMergedNotes(db: Database, id: string): string[] {
  const found = new Set([id]);
  // A set's iterator also visits what is added on the way.
  for (const kept of found) for (const merged of notesMergedInto(db, kept)) found.add(merged);
  return [...found];
}

export const quotesSession = (note: Note, session: string): boolean =>
  note.evidence.some((item) => item.session === session);

/** The ids of the notes of which any version quotes the session. */
export function notesThatEverQuoted(db: Database, session: string): string[] {
  const candidates = noteVersionsContaining(db, unescapedPrefixOf(session));
  const quoting = candidates.filter(({ content }) => quotesSession(readVersion(content), session));
  return unique(quoting.map(({ memory }) => memory));
}
