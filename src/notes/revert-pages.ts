import type { JournalEdit } from '../storage/journal/edits.js';
import { repeatsAny } from '../text/words.js';
import type { Catalog } from './catalog.js';
import { isComposed, isUpToDate } from './composed-line.js';
import type { Edit } from './draft.js';
import { type Place, placeOf } from './layout.js';
import type { Note } from './note.js';
import { readVersion } from './note-versions.js';
import { linksIn, parsePage, renderPage } from './page.js';
import { WIKI_UNIT } from './page-updates.js';

// A change that removes or rewords a note also takes its lines out of the wiki. Undoing it puts them back, also into a
// page that has changed since.

const targetsIn = (line: string, page: string): string[] => linksIn(line, page).flatMap(({ targets }) => targets);

/** Adds the wanted lines of `old` to `lines`. Each goes after the nearest line that preceded it and is still there. */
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

/** Whether a line of a page comes back with the notes that an undo restores. */
type LineTest = (line: string, page: string) => boolean;

function returningLines(catalog: Catalog, inverse: Edit[]): LineTest {
  const edited = new Set(inverse.map(({ path }) => path));
  const restored = new Map<string, Note>();
  for (const { memory, path, after } of inverse)
    if (memory && after) restored.set(path, { ...readVersion(after), path });
  const noteAt = (path: string): Note | undefined =>
    edited.has(path) ? restored.get(path) : catalog.files.get(path)?.note;
  const repeatsRestored = repeatsAny([...restored.values()].map(({ body }) => body));
  return (line, page) => {
    const links = targetsIn(line, page).filter((target) => restored.has(target));
    // A list item is rewritten with its note, so it is missing only if the note was.
    if (!isComposed(line)) return links.some((target) => catalog.content(target) === null);
    return (links.length > 0 || repeatsRestored(line)) && isUpToDate(page, line, noteAt);
  };
}

const hasSources: LineTest = (line, page) =>
  isComposed(line) || targetsIn(line, page).some((target) => target.includes('/notes/'));

/** A page as it was before the change that is being undone. */
interface OldPage {
  path: string;
  place: Place;
  before: string;
}

/** The page's text with its lines put back. `recreated` are the paths of the removed pages that come back. */
function restorePage(old: OldPage, content: string | null, isReturning: LineTest, recreated: Set<string>): string {
  const { path, place, before } = old;
  const { handWritten } = parsePage(content ?? before, path, place);
  const linesOf = (text: string): string[] => (handWritten ? text : parsePage(text, path, place).body).split('\n');
  const oldLines = linesOf(before);
  const linksToRecreated = (line: string): boolean => targetsIn(line, path).some((target) => recreated.has(target));
  const isWanted = (line: string): boolean =>
    isReturning(line, path) ||
    linksToRecreated(line) ||
    (line === '## See also' && oldLines.some(linksToRecreated)) ||
    // A page that comes back also needs its title and other plain lines.
    (content === null && !hasSources(line, path));
  const text = putBack(content === null ? [] : linesOf(content), oldLines, isWanted).join('\n');
  return handWritten ? text : renderPage(text);
}

/** The edits that give the notes of `inverse` their lines again. `journal` is all of the change that is being undone. */
export function restoreLines(catalog: Catalog, journal: JournalEdit[], inverse: Edit[]): Edit[] {
  const edited = new Set(inverse.map(({ path }) => path));
  const isReturning = returningLines(catalog, inverse);
  const pages = journal.flatMap(({ unit, path, before }): OldPage | [] => {
    const place = placeOf(path);
    return unit === WIKI_UNIT && before && place?.kind === 'page' && !edited.has(path) ? { path, before, place } : [];
  });
  const comesBack = ({ path, before }: OldPage): boolean =>
    catalog.content(path) === null && before.split('\n').some((line) => isReturning(line, path));
  const recreated = new Set(pages.filter(comesBack).map(({ path }) => path));

  return pages.flatMap((old): Edit[] => {
    const { path } = old;
    const content = catalog.content(path);
    if (content === null && !recreated.has(path)) return [];
    const after = restorePage(old, content, isReturning, recreated);
    const op = content === null ? 'restore' : 'update';
    return after === content ? [] : [{ path, before: content, after, op, memory: null, unit: WIKI_UNIT }];
  });
}
