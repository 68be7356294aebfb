import { repeatsAny } from '../text/words.js';
import type { Catalog } from './catalog.js';
import { isComposed, isUpToDate, summariesLinkedIn } from './composed-line.js';
import { type Edit, opFor } from './draft.js';
import { placeOf, scopeFolder } from './layout.js';
import type { Note } from './note.js';
import { linksIn, type Page, pageLine, parsePage, renderPage } from './page.js';

/** The unit of the page edits that follow from changes to notes. */
export const WIKI_UNIT = 'wiki';

type NoteAt = (path: string) => Note | undefined;

/** What a changeset does to notes. */
interface NoteChanges {
  /** The note at a path before the changeset. */
  before: NoteAt;
  /** The note at a path after it, unless that note waits for review. */
  after: NoteAt;
  repeatsForgotten: (text: string) => boolean;
}

function noteChangesOf(catalog: Catalog, edits: Edit[], written: Map<string, Note>): NoteChanges {
  const edited = new Set(edits.map(({ path }) => path));
  const before: NoteAt = (path) => catalog.files.get(path)?.note;
  const after: NoteAt = (path) => {
    const note = edited.has(path) ? written.get(path) : before(path);
    return note?.pending ? undefined : note;
  };
  const forgotten = edits.filter(({ op }) => op === 'forget').flatMap(({ path }) => before(path) ?? []);
  const repeatsForgotten = repeatsAny(forgotten.filter((note) => !note.pending).map((note) => note.body));
  return { before, after, repeatsForgotten };
}

/** By path: the pages of the scopes that the edits touch, as the edits leave them. */
function pagesAfter(catalog: Catalog, edits: Edit[]): Map<string, Page> {
  const scopes = new Map(edits.flatMap(({ path }) => placeOf(path) ?? []).map((place) => [scopeFolder(place), place]));
  const pages = new Map(catalog.pages([...scopes.values()]).map((page) => [page.path, page]));
  for (const { path, after } of edits) {
    const place = placeOf(path);
    if (place?.kind !== 'page') continue;
    if (after === null) pages.delete(path);
    else pages.set(path, parsePage(after, path, place));
  }
  return pages;
}

function isOutdatedParagraph({ path, handWritten }: Page, line: string, notes: NoteChanges): boolean {
  const isGenerated = isComposed(line) && (!handWritten || isUpToDate(path, line, notes.before));
  if (!isGenerated) return false;
  // A paragraph from task records has no link to a forgotten note, though it may say the same.
  const repeatsForgotten = summariesLinkedIn(line, path).length > 0 && notes.repeatsForgotten(line);
  return repeatsForgotten || !isUpToDate(path, line, notes.after);
}

/** Drops the paragraphs that are out of date, and rewrites or drops each list item that stands for a note. */
function updateLines(page: Page, text: string, notes: NoteChanges): string {
  const withoutOutdated = text.replace(/^(.+)(?:\r?\n){0,2}/gm, (whole, line: string) =>
    isOutdatedParagraph(page, line, notes) ? '' : whole,
  );
  return withoutOutdated.replace(/^- .*(\r?\n|$)/gm, (line, ending: string) => {
    const target = linksIn(line, page.path).at(-1)?.targets[0];
    if (!target?.includes('/notes/')) return line;
    // On a page that a person has edited, only a line that dreamd wrote is touched.
    const old = notes.before(target);
    if (page.handWritten && (!old || line.trimEnd() !== pageLine(page.path, old))) return line;
    const note = notes.after(target);
    return note ? pageLine(page.path, note) + ending : '';
  });
}

const hasSources = (path: string, body: string): boolean =>
  linksIn(body, path).some((link) => link.targets[0]?.includes('/notes/')) || body.split('\n').some(isComposed);

/** Drops the lines that link to a page that is gone, and a "See also" heading with nothing left under it. */
function withoutDeadLinks(path: string, body: string, pages: Map<string, Page>): string {
  const isDead = (line: string): boolean =>
    linksIn(line, path).some(({ targets: [to = ''] }) => to.includes('/wiki/') && !pages.has(to));
  return body
    .split('\n')
    .filter((line) => !isDead(line))
    .join('\n')
    .replace(/\n+## See also\s*$/, '')
    .trim();
}

/**
 * Adds the page edits that a changeset calls for, so that a forgotten or corrected note leaves the wiki in the same
 * changeset, and not at the next dream. `written` holds the notes as the edits leave them, by path.
 */
export function withPageUpdates(catalog: Catalog, edits: Edit[], written: Map<string, Note>): Edit[] {
  const byPath = new Map(edits.map((edit) => [edit.path, edit]));
  const write = (path: string, after: string | null): void => {
    const before = catalog.content(path);
    const unit = byPath.get(path)?.unit ?? WIKI_UNIT;
    byPath.set(path, { path, before, after, op: opFor(before, after), memory: null, unit });
  };
  const pages = pagesAfter(catalog, edits);
  const notes = noteChangesOf(catalog, edits, written);
  const changesOldNotes = edits.some((edit) => edit.memory !== null && edit.before !== null);
  const affected = [...pages.values()].filter(({ path }) => changesOldNotes || byPath.has(path));

  // First the lines of each page. A generated page that has no source left is removed.
  const bodies = new Map<Page, string>();
  for (const page of affected) {
    if (page.handWritten) {
      const content = byPath.get(page.path)?.after ?? catalog.content(page.path) ?? '';
      const updated = updateLines(page, content, notes);
      if (updated !== content) write(page.path, updated);
      continue;
    }
    const body = updateLines(page, page.body, notes).trim();
    if (hasSources(page.path, body)) bodies.set(page, body);
    else {
      write(page.path, null);
      pages.delete(page.path);
    }
  }
  // Then the links between pages, now that it is known which pages remain.
  for (const [page, body] of bodies) {
    const updated = withoutDeadLinks(page.path, body, pages);
    if (updated !== page.body) write(page.path, renderPage(updated));
  }
  return [...byPath.values()].filter((edit) => edit.before !== edit.after);
}
