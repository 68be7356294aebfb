import { posix } from 'node:path';
import { escapeTags } from '../../learn/digest.js';
import { isComposed, type SummaryLink, sourcesOfLine } from '../../notes/composed-line.js';
import { sameScope } from '../../notes/layout.js';
import type { Note } from '../../notes/note.js';
import { noteLine } from '../../notes/note-prompt.js';
import { showableIn, taskRecords } from '../../notes/task-records.js';
import { dayAt } from '../../text/dates.js';
import { byteLength, oneLine } from '../../text/strings.js';
import { pagesOf } from '../wiki.js';
import type { ScopeContext } from './scope-context.js';

/** What a paragraph may rest on: a note, a task record, or a paragraph that is there already. */
export interface PageSource {
  text: string;
  notes: Note[];
  summaries: SummaryLink[];
  isExistingParagraph?: boolean;
}

export interface PageInput {
  /** By the id under which the model sees each. */
  sources: Map<string, PageSource>;
  notes: string;
  tasks: string;
  pages: string;
  /** The names of the pages that were shown whole, which are the ones that may be written again. */
  shownPages: Set<string>;
}

/** The first items whose lines fit. */
function firstThatFit<Item>(items: Item[], maxBytes: number, lineOf: (item: Item) => string): Item[] {
  let room = maxBytes;
  const fitting: Item[] = [];
  for (const item of items) {
    room -= byteLength(lineOf(item));
    if (room < 0) break;
    fitting.push(item);
  }
  return fitting;
}

const nameOfPage = (path: string): string => posix.basename(path, '.md');

/** The scope's notes and lessons, its newest task records, and its pages, each within a share of `maxBytes`. */
export function pageInputFor({ work, scope }: ScopeContext, maxBytes: number): PageInput {
  const sources = new Map<string, PageSource>();
  const own = work.allNotes().filter((note) => sameScope(note, scope));
  const notes = firstThatFit(own.toReversed(), maxBytes / 4, noteLine).reverse();
  for (const note of notes)
    sources.set(note.id, {
      text: [note.body, ...note.evidence.map(({ quote }) => quote)].join('\n'),
      notes: [note],
      summaries: [],
    });

  const mayShow = showableIn(work.store.db, scope.project);
  const newest = taskRecords(work.store, scope.project)
    .filter((task) => sameScope(task, scope) && (work.dream.sessions?.includes(task.session) ?? true))
    .map((task) => ({
      ...task,
      line: oneLine(task.body.replace(/\n(?:Next|Cues|Source): .*/g, '').replaceAll('\n', ' | ')),
    }))
    .reverse();
  const tasks = firstThatFit(newest, maxBytes / 2, ({ line }) => line)
    .filter(({ body }) => mayShow(body))
    .reverse()
    .map(({ line, path, at }, index) => {
      sources.set(`t${index + 1}`, { text: line, notes: [], summaries: [{ path, day: dayAt(at) }] });
      return `- t${index + 1} (${dayAt(at)}) ${escapeTags(line)}`;
    });

  const existing = pagesOf(work).filter(
    (page) => sameScope(page, scope) && (page.handWritten || page.body.split('\n').some(isComposed)),
  );
  const shown = firstThatFit(
    existing.filter((page) => !page.handWritten),
    maxBytes / 2,
    ({ body }) => body.replace(/\]\([^)]*\)/g, ''),
  );
  const byPath = new Map(own.map((note) => [note.path, note]));
  let paragraphs = 0;
  const pages = existing.map((page) => {
    const heading = `Page ${nameOfPage(page.path)}: ${page.title}`;
    if (!shown.includes(page)) return `${heading} (not to be written again)`;
    const lines = page.body
      .split('\n')
      .flatMap((line) => sourcesOfLine(page.path, line, (path) => byPath.get(path)) ?? []);
    const entries = lines.map((source) => {
      sources.set(`p${++paragraphs}`, { ...source, isExistingParagraph: true });
      return `- p${paragraphs} ${escapeTags(source.text)}`;
    });
    return [heading, ...entries].join('\n');
  });
  return {
    sources,
    notes: notes.map((note) => noteLine(note)).join('\n'),
    tasks: tasks.join('\n'),
    pages: pages.join('\n\n'),
    shownPages: new Set(shown.map(({ path }) => nameOfPage(path))),
  };
}
