import type { Database } from '../storage/database.js';
import { forgetRequests } from '../storage/forget-requests.js';
import { forgottenBodies } from '../storage/journal/forgotten-notes.js';
import { countSessionsIn, projectsWithTasks, sessionsWithTasks } from '../storage/sessions/context.js';
import { repeatsAny } from '../text/words.js';
import { memoize } from '../util/collections.js';
import { digest } from '../util/ids.js';
import { summaryPath } from './layout.js';
import type { Page } from './page.js';
import type { MemoryReader } from './reader.js';
import { readSummary, summaryVersions, TASK_LABEL } from './summary-file.js';

/** A few lines on one piece of work, from its session's summary. Search and the API treat it as a page. */
export interface TaskRecord extends Page {
  session: string;
  /** When its session ended. */
  at: string;
}

/** The lines that are there to find a record by and to check it, and that a reader does not need. */
const FOR_REFERENCE = /\n(?:Cues|Source): .*/g;

export const withoutReferences = (text: string): string => text.replace(FOR_REFERENCE, '');

export const isTaskRecordId = (id: string): boolean => id.startsWith('task-');

export const taskRecordId = (session: string, body: string): string => `task-${digest(`${session}\n${body}`, 12)}`;

const cacheOf = memoize((_: MemoryReader) => new Map<string | null, { key: string; records: TaskRecord[] }>());

function storedRecords(store: MemoryReader, project: string | null): TaskRecord[] {
  // The count changes when sync joins two projects, which moves their summaries without writing one.
  const count = countSessionsIn(store.db, project);
  const key = `${summaryVersions(store).of(project)} ${count}`;
  const cached = cacheOf(store).get(project);
  if (cached?.key === key) return cached.records;
  const known = new Map(cached?.records.map((record) => [record.id, record]));
  const records = sessionsWithTasks(store.db, project).flatMap(({ id: session, subagent, lastSaidAt }) =>
    readSummary(store, { id: session, project })
      .filter(({ label }) => label === TASK_LABEL)
      .map(({ text: body }): TaskRecord => {
        const id = taskRecordId(session, body);
        const [title = ''] = body.split('\n');
        const path = summaryPath(project, session);
        const at = lastSaidAt ?? '';
        // The same object keeps what search has worked out about it.
        const old = known.get(id);
        return old?.at === at ? old : { id, project, subagent, path, title, body, handWritten: false, session, at };
      }),
  );
  cacheOf(store).set(project, { key, records });
  return records;
}

/** What the person had forgotten. A note that was only replaced, or a suggestion that was refused, is still history. */
const forgottenTexts = (db: Database, project: string | null): string[] => [
  ...forgottenBodies(db, project),
  ...forgetRequests(db, project).map(({ about }) => about),
];

/** A test for whether a record may be shown. It comes back if the forgetting is undone. */
export function showableIn(db: Database, project: string | null): (record: string) => boolean {
  const repeatsForgotten = repeatsAny(forgottenTexts(db, project));
  return (record) => !repeatsForgotten(record);
}

/** Returns a test for whether a task record may be shown. It reads what was forgotten once for each project. */
export function showableTest({ db }: MemoryReader): (record: TaskRecord) => boolean {
  const tests = new Map<string | null, (body: string) => boolean>();
  return ({ project, body }) => {
    const isShowable = tests.get(project) ?? showableIn(db, project);
    tests.set(project, isShowable);
    return isShowable(body);
  };
}

/** Oldest first. Without `project`, those of every project. Check each with `showableIn` before it is shown. */
export function taskRecords(store: MemoryReader, project?: string | null): TaskRecord[] {
  if (project !== undefined) return storedRecords(store, project);
  return projectsWithTasks(store.db).flatMap((each) => storedRecords(store, each));
}

export const findTaskRecord = (store: MemoryReader, id: string, project?: string | null): TaskRecord | undefined =>
  (isTaskRecordId(id) ? taskRecords(store, project) : []).find(
    (record) => record.id === id && showableIn(store.db, record.project)(record.body),
  );
