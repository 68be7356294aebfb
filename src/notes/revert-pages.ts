import type { JournalEdit } from '../storage/journal/edits.js';
import { repeatsAny } from '../text/words.js';
import type { Catalog } from './catalog.js';
import { isComposed, stillHolds } from './composed-line.js';
import type { Edit } from './draft.js';
import { placeOf } from './layout.js';
import type { Note } from './note.js';
import { linksIn, parsePage, renderPage } from './page.js';
import { UPKEEP_UNIT } from './page-upkeep.js';
import { readVersion } from './version.js';

// A change that removes or rewords a note also takes its lines out of the wiki. Undoing it puts them back, also into a
// page that has changed since.

const targetsIn = (line: string, page: string): string[] => linksIn(line, page).flatMap(({ targets }) => targets);

/** `lines` with the wanted ones of `old` added, each behind the nearest line that stood before it and is still there. */
function putBack(lines: string[], old: string[], isWanted: (line: string) => boolean): string[] {
  const result = [...lines];
  let next = 0;
  for (const [at, line] of old.entries()) {
    if (!line.trim()) continue;
    const found = result.indexOf(line);
    if (found !== -1) next = found + 1;
    else if (isWanted(line)) {
      const added = old[at - 1]?.trim() === '' ? [old[at - 1] ?? '', line] : [line];
      result.splice(next, 0, ...added);
      next += added.length;
    }
  }
  return result;
}

/** The edits that give the notes of `inverse` their lines again. `journal` is all of the change that is being undone. */
export function restoreLines(catalog: Catalog, journal: JournalEdit[], inverse: Edit[]): Edit[] {
  const byPath = new Map(inverse.map((edit) => [edit.path, edit]));
  const restored = new Map(
    inverse.flatMap(({ memory, path, after }): [string, Note][] =>
      memory && after ? [[path, { ...readVersion(after), path }]] : [],
    ),
  );
  const noteAt = (path: string): Note | undefined =>
    byPath.has(path) ? restored.get(path) : catalog.files.get(path)?.note;
  const repeatsRestored = repeatsAny([...restored.values()].map(({ body }) => body));
  const restsOnNotes = (line: string, page: string): boolean =>
    isComposed(line) || targetsIn(line, page).some((target) => target.includes('/notes/'));
  const returns = (line: string, page: string): boolean => {
    const links = targetsIn(line, page).filter((target) => restored.has(target));
    // A line of a list is rewritten with its note, so it is missing only if the note was.
    if (!isComposed(line)) return links.some((target) => catalog.content(target) === null);
    return (links.length > 0 || repeatsRestored(line)) && stillHolds(page, line, noteAt);
  };

  const pages = journal.flatMap(({ unit, path, before }) => {
    const place = placeOf(path);
    return unit === UPKEEP_UNIT && before && place?.kind === 'page' && !byPath.has(path) ? { path, before, place } : [];
  });
  const returning = pages.filter(({ path, before }) => before.split('\n').some((line) => returns(line, path)));
  const recreated = new Set(returning.flatMap(({ path }) => (catalog.content(path) === null ? path : [])));
  return pages.flatMap(({ path, before, place }): Edit[] => {
    const content = catalog.content(path);
    if (content === null && !recreated.has(path)) return [];
    const { handWritten } = parsePage(content ?? before, path, place);
    const linesOf = (text: string): string[] => (handWritten ? text : parsePage(text, path, place).body).split('\n');
    const old = linesOf(before);
    const leadsToRecreated = (line: string): boolean => targetsIn(line, path).some((target) => recreated.has(target));
    const isWanted = (line: string): boolean =>
      returns(line, path) ||
      leadsToRecreated(line) ||
      (line === '## See also' && old.some(leadsToRecreated)) ||
      (content === null && !restsOnNotes(line, path));
    const text = putBack(content === null ? [] : linesOf(content), old, isWanted).join('\n');
    const after = handWritten ? text : renderPage(text);
    const op = content === null ? 'restore' : 'update';
    return after === content ? [] : [{ path, before: content, after, op, memory: null, unit: UPKEEP_UNIT }];
  });
}
