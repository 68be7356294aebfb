import { repeatsAny } from '../text/words.js';
import type { Catalog } from './catalog.js';
import { isComposed, stillHolds, summariesLinkedIn } from './composed-line.js';
import type { Edit } from './draft.js';
import { placeOf, scopeFolder } from './layout.js';
import type { Note } from './note.js';
import { linksIn, type Page, pageLine, parsePage, renderPage } from './page.js';

/** The unit of the page edits that follow from changes to notes. */
export const UPKEEP_UNIT = 'wiki';

/**
 * Adds the page edits that a changeset calls for, so that a forgotten or corrected note leaves the wiki in the same
 * changeset, and not at the next dream. `written` holds the notes as the edits leave them, by path.
 */
export function withPageUpkeep(catalog: Catalog, edits: Edit[], written: Map<string, Note>): Edit[] {
  const byPath = new Map(edits.map((edit) => [edit.path, edit]));
  const scopes = new Map(edits.flatMap(({ path }) => placeOf(path) ?? []).map((place) => [scopeFolder(place), place]));
  const pages = new Map(catalog.pages([...scopes.values()]).map((page) => [page.path, page]));
  for (const { path, after } of edits) {
    const place = placeOf(path);
    if (place?.kind !== 'page') continue;
    if (after === null) pages.delete(path);
    else pages.set(path, parsePage(after, path, place));
  }
  const changedNotes = edits.some((edit) => edit.memory !== null && edit.before !== null);
  const oldNoteAt = (path: string): Note | undefined => catalog.files.get(path)?.note;
  const noteAt = (path: string): Note | undefined => {
    const note = byPath.has(path) ? written.get(path) : oldNoteAt(path);
    return note?.pending ? undefined : note;
  };

  const set = (page: Page, after: string | null): void => {
    const before = catalog.content(page.path);
    const op = after === null ? 'delete' : before === null ? 'create' : 'update';
    byPath.set(page.path, {
      path: page.path,
      before,
      after,
      op,
      memory: null,
      unit: byPath.get(page.path)?.unit ?? UPKEEP_UNIT,
    });
  };

  // A paragraph from task records has no link to the note, though it may say the same.
  const repeatsForgotten = repeatsAny(
    edits.flatMap(({ op, path }) => (op === 'forget' && !oldNoteAt(path)?.pending && oldNoteAt(path)?.body) || []),
  );
  const tellsOfForgotten = (page: string, line: string): boolean =>
    summariesLinkedIn(line, page).length > 0 && repeatsForgotten(line);

  const dropOutdated = ({ path, handWritten }: Page, text: string): string =>
    text.replace(/^(.+)(?:\r?\n){0,2}/gm, (whole, line: string) => {
      const isOurs = isComposed(line) && (!handWritten || stillHolds(path, line, oldNoteAt));
      const isOutdated = isOurs && (!stillHolds(path, line, noteAt) || tellsOfForgotten(path, line));
      return isOutdated ? '' : whole;
    });

  const refresh = (page: Page, text: string): string =>
    dropOutdated(page, text).replace(/^- .*(\r?\n|$)/gm, (line, ending: string) => {
      const target = linksIn(line, page.path).at(-1)?.targets[0];
      if (!target?.includes('/notes/')) return line;
      // On a page that a person has edited, only a line that dreamd wrote is touched.
      const old = oldNoteAt(target);
      if (page.handWritten && (!old || line.trimEnd() !== pageLine(page.path, old))) return line;
      const note = noteAt(target);
      return note ? pageLine(page.path, note) + ending : '';
    });

  const bodies = new Map<Page, string>();
  for (const page of pages.values()) {
    if (!changedNotes && !byPath.has(page.path)) continue;
    if (page.handWritten) {
      const content = byPath.get(page.path)?.after ?? catalog.content(page.path) ?? '';
      if (refresh(page, content) !== content) set(page, refresh(page, content));
      continue;
    }
    const body = refresh(page, page.body).trim();
    const restsOnNote = linksIn(body, page.path).some((link) => link.targets[0]?.includes('/notes/'));
    if (restsOnNote || body.split('\n').some(isComposed)) bodies.set(page, body);
    else {
      set(page, null);
      pages.delete(page.path);
    }
  }
  for (const [page, body] of bodies) {
    const isDead = (line: string): boolean =>
      linksIn(line, page.path).some(({ targets: [to = ''] }) => to.includes('/wiki/') && !pages.has(to));
    const alive = body
      .split('\n')
      .filter((line) => !isDead(line))
      .join('\n')
      .replace(/\n+## See also\s*$/, '')
      .trim();
    if (alive !== page.body) set(page, renderPage(alive));
  }
  return [...byPath.values()].filter((edit) => edit.before !== edit.after);
}
