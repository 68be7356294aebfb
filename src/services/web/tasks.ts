import type { MemoryStore } from '../../notes/store.js';
import { showableIn, type TaskRecord, taskRecords } from '../../notes/task-records.js';
import type { ProjectFilter } from '../../storage/sessions/listing.js';
import { findSession } from '../../storage/sessions/sessions.js';
import { compare, groupBy } from '../../util/collections.js';
import { findScope, type ProjectFinder, projectShown, type ScopeInput } from '../scopes.js';

export interface TaskDependencies {
  store: MemoryStore;
  projects: ProjectFinder;
}

export interface TaskFilter extends ScopeInput {
  session?: string | undefined;
  id?: string | undefined;
}

/** The task records, without those that repeat something forgotten. */
export function showableTasks(store: MemoryStore, project: ProjectFilter): TaskRecord[] {
  return [...groupBy(taskRecords(store, project), (record) => record.project)].flatMap(([owner, records]) => {
    const mayShow = showableIn(store.db, owner);
    return records.filter(({ body }) => mayShow(body));
  });
}

/** The task records that the web page lists. */
export class TaskService {
  constructor(private readonly deps: TaskDependencies) {}

  /** Newest first, or one session's in their order. */
  list({ session, id, ...input }: TaskFilter): TaskRecord[] {
    const { store, projects } = this.deps;
    const scope = findScope(projects, input);
    const project = session ? (findSession(store.db, session)?.project ?? null) : projectShown(scope, input.only);
    const records = showableTasks(store, project).filter(
      (record) => (session === undefined || record.session === session) && (id === undefined || record.id === id),
    );
    return session ? records : records.reverse().sort((a, b) => compare(b.at, a.at));
  }
}
