import type { Draft } from '../notes/draft.js';
import { historyOf } from '../notes/journal.js';
import { placeOf } from '../notes/layout.js';
import { linksIn, pageLine, parsePage } from '../notes/page.js';
import type { MemoryStore } from '../notes/store.js';
import { noteFileOf } from './merge-note.js';

/** The page with each line that dreamd wrote for a note brought up to date, so that only a person's edits differ. */
function refreshed(store: MemoryStore, draft: Draft, path: string, content: string): string {
  return content.replace(/^- .*(\r?\n|$)/gm, (line, ending: string) => {
    const target = linksIn(line, path).at(-1)?.targets[0] ?? '';
    const place = placeOf(target);
    if (place?.kind !== 'note') return line;
    const noteIn = (text: string) => noteFileOf(place.name, target, text, draft.now).note;
    const current = draft.content(target);
    const versions = historyOf(store.db, place.name).map(({ after }) => after);
    // Of a purged note no wording is left to compare with.
    const isPurged = current === null && versions.length > 0 && versions.every((text) => text === null);
    if (!isPurged && !versions.some((text) => text && pageLine(path, noteIn(text)) === line.trimEnd())) return line;
    const note = current === null ? undefined : noteIn(current);
    return note && !note.pending ? pageLine(path, note) + ending : '';
  });
}

/** A page that a person wrote beats one that a dream can write again. If both are a person's, both are kept. */
export function mergePage(
  store: MemoryStore,
  draft: Draft,
  path: string,
  versions: (string | null)[],
  ancestor: string | undefined,
): { merged: string | null; setAside?: string | undefined } {
  const place = placeOf(path);
  const present = versions.filter((content) => content !== null);
  const byHand = present.filter((content) => place && parsePage(content, path, place).handWritten);
  if (byHand.length === 0) return { merged: present[0] ?? null };
  const base = ancestor && refreshed(store, draft, path, ancestor);
  const [merged, setAside] = new Set(
    byHand.map((content) => refreshed(store, draft, path, content)).filter((content) => content !== base),
  );
  return { merged: merged ?? (present.length === versions.length ? (base ?? null) : null), setAside };
}
