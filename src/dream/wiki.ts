import { isComposed, summariesLinkedIn } from '../notes/composed-line.js';
import { placeOf } from '../notes/layout.js';
import { linksIn, type Page, parsePage, relativeLink, renderPage } from '../notes/page.js';
import { byteLength } from '../text/strings.js';
import { countShared, termsOf } from '../text/words.js';
import { unique } from '../util/collections.js';
import { type Counts, covers } from './records.js';
import type { Workspace } from './workspace.js';

/** The pages as the dream has left them so far. */
export function pagesOf({ draft, pages, dream }: Workspace): Page[] {
  return unique([...pages, ...draft.edits()].map(({ path }) => path)).flatMap((path) => {
    const place = placeOf(path);
    const content = draft.content(path);
    return place?.kind === 'page' && content !== null && covers(dream, place) ? parsePage(content, path, place) : [];
  });
}

/** How large the pages that dreamd wrote are, beside the notes and summaries that they rest on. */
export function wikiSize(work: Workspace): Counts {
  const { draft, store } = work;
  const pages = pagesOf(work).filter((page) => !page.handWritten);
  const notes = pages.flatMap(({ path, body }) => linksIn(body, path).flatMap(({ targets }) => targets));
  const summaries = pages.flatMap(({ path, body }) => summariesLinkedIn(body, path));
  const sizeOf = (texts: (string | null)[]): number => texts.reduce((sum, text) => sum + byteLength(text ?? ''), 0);
  const wikiBytes = sizeOf(pages.map(({ path }) => draft.content(path)));
  const sourceBytes = sizeOf([
    ...unique(notes).map((path) => (placeOf(path)?.kind === 'note' ? draft.content(path) : null)),
    ...unique(summaries).map((path) => store.read(path)),
  ]);
  return { wikiBytes, sourceBytes, wikiPercent: sourceBytes && Math.round((100 * wikiBytes) / sourceBytes) };
}

/** Removes the generated pages that only list notes, since MEMORY.md does that. Returns how many there were. */
export function removeListPages(work: Workspace): number {
  const lists = pagesOf(work).filter(({ handWritten, body }) => !handWritten && !body.split('\n').some(isComposed));
  for (const { path } of lists) work.draft.write(path, null, path);
  return lists.length;
}

const SEE_ALSO = /\n+## See also\n+((?:- .*\n?)*)$/;

const withoutSeeAlso = ({ body }: Page): string => body.replace(SEE_ALSO, '');

/** Two pages are related if they cite the same note, or if one mentions the other's title. */
function areRelated(a: Page, b: Page): boolean {
  const notesUnder = (page: Page): Set<string> =>
    new Set(linksIn(withoutSeeAlso(page), page.path).flatMap(({ targets }) => targets));
  const mentions = (page: Page, { title }: Page): boolean => {
    const subject = termsOf(title);
    const prose = withoutSeeAlso(page).replace(/\]\([^)]*\)|^_From notes.*/gm, '');
    return subject.size > 0 && countShared(subject, termsOf(prose)) >= Math.min(2, Math.ceil(subject.size / 2));
  };
  return countShared(notesUnder(a), notesUnder(b)) > 0 || mentions(a, b) || mentions(b, a);
}

/** Leaves under "See also" only the pages that are related, each by its title. */
export function pruneSeeAlso(work: Workspace): void {
  const pages = new Map(pagesOf(work).map((page) => [page.path, page]));
  for (const page of pages.values()) {
    const listed = page.handWritten ? undefined : SEE_ALSO.exec(page.body)?.[1];
    if (listed === undefined) continue;
    const lines = linksIn(listed, page.path)
      .flatMap(({ targets: [path = ''] }) => pages.get(path) ?? [])
      .filter((other) => areRelated(page, other))
      .map(({ title, path }) => `- [${title.replace(/\\?[[\]]/g, '')}](${relativeLink(page.path, path)})`);
    const body = [withoutSeeAlso(page), ...(lines.length > 0 ? ['## See also', lines.join('\n')] : [])].join('\n\n');
    if (body !== page.body) work.draft.write(page.path, renderPage(body), page.path);
  }
}
