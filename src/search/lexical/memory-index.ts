import type { Note } from '../../notes/note.js';
import type { Page } from '../../notes/page.js';
import type { MemoryReader } from '../../notes/reader.js';
import type { ScopeContents } from '../../notes/scope-contents.js';
import { type TaskRecord, taskRecords } from '../../notes/task-records.js';
import { projectsWithTasks } from '../../storage/sessions/context.js';
import { memoize } from '../../util/collections.js';
import { yieldToEventLoop } from '../../util/time.js';
import { indexedTextOf } from './memory-search.js';
import { TermIndex } from './term-index.js';

// The indexes of notes, pages and task records. They exist only in memory, so no word of an erased note stays on disk.
// Each is built when it is first used, and is checked against its source at every use.

const SLICE_MS = 4;

class ScopeIndex {
  readonly notes = new TermIndex<Note>(indexedTextOf);
  readonly pages = new TermIndex<Page>(indexedTextOf);
  private version: number | undefined;

  constructor(private readonly contents: ScopeContents) {}

  catchUp(): this {
    const { contents } = this;
    if (this.version === contents.version) return this;
    const changed = this.version === undefined ? undefined : contents.changedSince(this.version);
    if (changed) {
      for (const id of changed) {
        this.notes.set(id, contents.notes.get(id));
        this.pages.set(id, contents.pages.get(id));
      }
    } else {
      this.notes.setAll(contents.notes);
      this.pages.setAll(contents.pages);
    }
    this.version = contents.version;
    return this;
  }
}

const scopeIndexOf = memoize((contents: ScopeContents) => new ScopeIndex(contents));

export const noteIndexes = (scopes: ScopeContents[]): TermIndex<Note>[] =>
  scopes.map((contents) => scopeIndexOf(contents).catchUp().notes);

export const pageIndexes = (scopes: ScopeContents[]): TermIndex<Page>[] =>
  scopes.map((contents) => scopeIndexOf(contents).catchUp().pages);

const taskIndexesOf = memoize(
  (_: MemoryReader) => new Map<string | null, { records: TaskRecord[]; index: TermIndex<TaskRecord> }>(),
);

function taskIndexFor(store: MemoryReader, project: string | null): TermIndex<TaskRecord> {
  const records = taskRecords(store, project);
  const known = taskIndexesOf(store).get(project);
  // `taskRecords` returns the same array for a project until its records change.
  if (known?.records === records) return known.index;
  const index = known?.index ?? new TermIndex<TaskRecord>(indexedTextOf);
  index.setAll(new Map(records.map((record) => [record.id, record])));
  taskIndexesOf(store).set(project, { records, index });
  return index;
}

/** Without `project`, those of every project. Check each record with `showableIn` before it is shown. */
export function taskRecordIndexes(store: MemoryReader, project?: string | null): TermIndex<TaskRecord>[] {
  const projects = project === undefined ? projectsWithTasks(store.db) : [project];
  return projects.map((each) => taskIndexFor(store, each));
}

async function applyInSlices(indexes: () => Pick<TermIndex<unknown>, 'applyQueued'>[]): Promise<void> {
  for (;;) {
    const current = indexes();
    const deadline = performance.now() + SLICE_MS;
    if (current.every((index) => index.applyQueued(deadline))) return;
    await yieldToEventLoop();
  }
}

/** Brings the indexes of these scopes up to date in short slices. A search would do it in one go, and block its thread. */
export const warmNoteIndex = (scopes: ScopeContents[]): Promise<void> =>
  applyInSlices(() => [...noteIndexes(scopes), ...pageIndexes(scopes)]);

/** The same for the result of `taskRecordIndexes`, which has read the records but not yet indexed them. */
export const warmTaskRecordIndexes = (indexes: TermIndex<TaskRecord>[]): Promise<void> => applyInSlices(() => indexes);
