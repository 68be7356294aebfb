import { historyOf } from '../storage/journal/edits.js';
import { escapeLine, unescapeLine } from '../text/markdown-escape.js';
import { clip } from '../text/strings.js';
import { LIMITS } from '../util/limits.js';
import type { Draft } from './draft.js';
import { indexDescription, readIndexLines, withoutComments } from './index-file.js';
import { type Scope, scopeFolder } from './layout.js';
import { type Note, newNote } from './note.js';
import { parseNote } from './note-file.js';
import type { MemoryStore } from './store.js';

/** Version 0.1.0 wrote the description with no escapes. */
const describes = (text: string, note: Note): boolean =>
  [escapeLine(indexDescription(note)), indexDescription(note)].includes(text);

/** An editor that had the file open may save lines that were true of an earlier revision. */
function describesEarlierVersion(store: MemoryStore, note: Note, text: string): boolean {
  const versions = historyOf(store.db, note.id).flatMap((edit) => edit.after ?? []);
  return versions.some((content) => describes(text, parseNote(content, note, note.updatedAt)));
}

/** What an edited line says. An HTML comment is dropped, unless it is in the part that repeats the description. */
function rewordingIn(line: string, description: string): string {
  const unchanged = [escapeLine(description), description].find((opening) => line.startsWith(opening));
  const rest = unescapeLine(withoutComments(line.slice(unchanged?.length ?? 0)));
  return (unchanged === undefined ? rest : description + rest).trim();
}

/**
 * Drafts what a person did to a MEMORY.md: an added line becomes a note, and a reworded line rewords its note.
 * In a folder that is new to dreamd, a line that differs from its note may simply be out of date.
 */
export function draftIndexEdits(store: MemoryStore, scope: Scope, content: string, isNewFolder: boolean): Draft {
  const draft = store.draft();
  const bodies = new Set(store.catalog.notes([scope]).map((note) => note.body));
  for (const { text, target } of readIndexLines(content)) {
    if (target === undefined) {
      const body = clip(text, LIMITS.noteBytes / 4);
      if (!bodies.has(body)) draft.put(newNote(scope, body, draft.now, { handWritten: true }));
      bodies.add(body);
      continue;
    }
    const linked = store.catalog.files.get(`${scopeFolder(scope)}/${target}`)?.note;
    const note = linked && store.catalog.note(linked.id);
    if (!note || !text || isNewFolder || describes(text, note) || describesEarlierVersion(store, note, text)) continue;
    const own = indexDescription(note);
    const reworded = rewordingIn(text, own);
    if (!reworded || reworded === own) continue;
    const lineIsBody = own === note.body;
    draft.put({ ...note, handWritten: true, ...(lineIsBody ? { body: reworded } : { description: reworded }) });
  }
  return draft;
}
