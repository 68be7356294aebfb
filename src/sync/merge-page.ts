import type { Draft } from '../notes/draft.js';
import { placeOf } from '../notes/layout.js';
import { linksIn, pageLine, parsePage } from '../notes/page.js';
import type { MemoryStore } from '../notes/store.js';
import { historyOf } from '../storage/journal/edits.js';
import { unique } from '../util/collections.js';
import { noteFileOf } from './merge-note.js';

/** Updates each line that dreamd generated from a note, so that two versions of a page differ only in a person's edits. */
function refreshNoteLines(store: MemoryStore, draft: Draft, path: string, content: string): string {
  return content.replace(/^- .*(\r?\n|$)/gm, (line, ending: string) => {
    const target = linksIn(line, path).at(-1)?.targets[0] ?? '';
    const place = placeOf(target);
    if (place?.kind !== 'note') return line;
    const noteIn = (text: string) => noteFileOf(place.name, target, text, draft.now).note;
    const current = draft.content(target);
    const versions = historyOf(store.db, place.name).map(({ after }) => after);
    // The journal keeps no wording of a purged note to compare the line with.
    const isPurged = current === null && versions.length > 0 && versions.every((text) => text === null);
    const isGenerated = isPurged || versions.some((text) => text && pageLine(path, noteIn(text)) === line.trimEnd());
    if (!isGenerated) return line;
    const note = current === null ? undefined : noteIn(current);
    return note && !note.pending ? pageLine(path, note) + ending : '';
  });
}

/**
 * A hand-written version wins over a generated one, which a dream can write again. If a person edited both, the second
 * is returned as `loser`. Null stands for a deleted page.
 */
export function mergePage(
  store: MemoryStore,
  draft: Draft,
  path: string,
  versions: (string | null)[],
  baseContent: string | undefined,
): { merged: string | null; loser?: string | undefined } {
  const place = placeOf(path);
  const present = versions.filter((content) => content !== null);
  const handWritten = present.filter((content) => place && parsePage(content, path, place).handWritten);
  if (handWritten.length === 0) return { merged: present[0] ?? null };

  const refresh = (content: string): string => refreshNoteLines(store, draft, path, content);
  const base = baseContent && refresh(baseContent);
  const [merged, loser] = unique(handWritten.map(refresh)).filter((content) => content !== base);
  if (merged !== undefined) return { merged, loser };
  // Nobody edited it by hand since the merge base, so a deletion stands.
  const wasDeleted = present.length < versions.length;
  return { merged: wasDeleted ? null : (base ?? null) };
}
