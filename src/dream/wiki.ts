import { compare, groupBy, unique } from '../base/collections.js';
import { isComposed } from '../memory/composed-line.js';
import type { Draft } from '../memory/draft.js';
import { pagePath, placeOf, type Scope, scopeFolder } from '../memory/layout.js';
import { hasExpired, type Note, timesSaid } from '../memory/note.js';
import { linksIn, type Page, pageLine, parsePage, renderPage } from '../memory/page.js';
import { byteLength } from '../text/strings.js';
import type { Workspace } from './orient.js';
import { type Counts, covers } from './records.js';
import { MIN_NOTES_PER_PAGE, sortIntoTopics, subjectsOf, type Topic } from './topics.js';

const MAX_LINES = 40;
const MAX_RELATED = 4;

function bodyOf(path: string, topic: Topic, notes: Note[], others: Topic[]): string {
  const shown = notes
    .toSorted((a, b) => timesSaid(b) - timesSaid(a) || compare(b.saidAt, a.saidAt) || compare(a.id, b.id))
    .slice(0, MAX_LINES);
  const mentions = (other: Topic): number => shown.filter((note) => subjectsOf(note).includes(other)).length;
  const related = others.toSorted((a, b) => mentions(b) - mentions(a) || compare(a.name, b.name)).slice(0, MAX_RELATED);
  return [
    `# ${topic.title}`,
    shown.map((note) => pageLine(path, note)).join('\n'),
    ...(notes.length > shown.length
      ? [`${notes.length - shown.length} more notes on this are listed in MEMORY.md.`]
      : []),
    ...(related.length > 0
      ? ['## See also', related.map(({ name, title }) => `- [${title}](${name}.md)`).join('\n')]
      : []),
  ].join('\n\n');
}

/** The pages as the dream has left them so far. */
function pagesOf({ draft, pages, dream }: Workspace): Page[] {
  return unique([...pages, ...draft.edits()].map(({ path }) => path)).flatMap((path) => {
    const [place, content] = [placeOf(path), draft.content(path)];
    return place?.kind === 'page' && content !== null && covers(dream, place) ? parsePage(content, path, place) : [];
  });
}

const notesLinkedFrom = (pages: Pick<Page, 'path' | 'body'>[]): Set<string> =>
  new Set(
    pages
      .flatMap(({ path, body }) => linksIn(body, path).flatMap(({ targets }) => targets))
      .filter((path) => placeOf(path)?.kind === 'note'),
  );

/** The size of the files of the notes that these pages cover. */
export const sourceBytesOf = (draft: Draft, pages: Pick<Page, 'path' | 'body'>[]): number =>
  [...notesLinkedFrom(pages)].reduce((sum, path) => sum + byteLength(draft.content(path) ?? ''), 0);

/** How large the pages that dreamd wrote are, beside the notes that they cover. */
export function wikiSize(work: Workspace): Counts {
  const pages = pagesOf(work).filter((page) => !page.handWritten);
  const wikiBytes = pages.reduce((sum, { path }) => sum + byteLength(work.draft.content(path) ?? ''), 0);
  const sourceBytes = sourceBytesOf(work.draft, pages);
  return { wikiBytes, sourceBytes, wikiPercent: sourceBytes && Math.round((100 * wikiBytes) / sourceBytes) };
}

function writeScope(draft: Draft, scope: Scope, existing: Page[], notes: Note[]): number {
  const composed = existing.filter((page) => page.body.split('\n').some(isComposed));
  const covered = notesLinkedFrom(composed);
  const topics = [...sortIntoTopics(notes.filter((note) => !covered.has(note.path)))].filter(
    ([, members]) => members.length >= MIN_NOTES_PER_PAGE,
  );
  const wanted = new Map<string, string | null>(existing.map((page) => [page.path, null]));
  for (const [topic, members] of topics) {
    const path = pagePath(scope, topic.name);
    wanted.set(
      path,
      renderPage(
        bodyOf(
          path,
          topic,
          members,
          topics.map(([other]) => other).filter((other) => other !== topic),
        ),
      ),
    );
  }
  for (const page of existing) if (page.handWritten || composed.includes(page)) wanted.delete(page.path);
  const changed = [...wanted].filter(([path, content]) => draft.content(path) !== content);
  for (const [path, content] of changed) draft.write(path, content, path);
  return changed.length;
}

/** Writes a page for each topic that has notes, and leaves alone those of a person or a model. Returns how many changed. */
export async function writeWiki(work: Workspace): Promise<number> {
  const willExpire = (note: Note): boolean => hasExpired(note, work.draft.now) && !work.undone.has(note.id);
  // A page has no place for the label that an agent's observation must carry.
  const notes = work
    .allNotes()
    .filter((note) => covers(work.dream, note) && note.author !== 'agent' && !willExpire(note));
  for (const note of notes) {
    await work.pace();
    subjectsOf(note);
  }
  const byScope = groupBy(notes, scopeFolder);
  const scopes = new Map([...work.scopes, ...notes].map((scope) => [scopeFolder(scope), scope]));
  const pages = groupBy(pagesOf(work), scopeFolder);
  let changed = 0;
  for (const [folder, scope] of scopes) {
    await work.pace();
    changed += writeScope(work.draft, scope, pages.get(folder) ?? [], byScope.get(folder) ?? []);
  }
  return changed;
}
