import { compare, groupBy } from '../base/collections.js';
import { pagePath, type Scope, sameScope, scopeFolder } from '../memory/layout.js';
import { hasExpired, type Note, timesSaid } from '../memory/note.js';
import { pageLine, renderPage } from '../memory/page.js';
import type { Workspace } from './orient.js';
import { covers } from './records.js';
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

function writeScope({ draft, pages }: Workspace, scope: Scope, notes: Note[]): number {
  const existing = pages.filter((page) => sameScope(page, scope));
  const topics = [...sortIntoTopics(notes)].filter(([, members]) => members.length >= MIN_NOTES_PER_PAGE);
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
  for (const page of existing) if (page.handWritten) wanted.delete(page.path);
  const changed = [...wanted].filter(([path, content]) => draft.content(path) !== content);
  for (const [path, content] of changed) draft.write(path, content, path);
  return changed.length;
}

/** Writes a page for each topic that has notes, and leaves alone any page that a person has edited. Returns how many changed. */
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
  let changed = 0;
  for (const [folder, scope] of scopes) {
    await work.pace();
    changed += writeScope(work, scope, byScope.get(folder) ?? []);
  }
  return changed;
}
