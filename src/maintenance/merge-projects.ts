import type { Draft } from '../notes/draft.js';
import { placeOf } from '../notes/layout.js';
import type { MemoryStore } from '../notes/store.js';
import type { Projects } from '../projects/projects.js';
import { getChange } from '../storage/journal/changes.js';
import { editsOf, type JournalEdit } from '../storage/journal/edits.js';
import { markMergeFinished, markMergeUndone } from '../storage/project-merges.js';
import { retiredIdsIn } from '../storage/retired.js';
import { sessionsIn } from '../storage/sessions/of-project.js';
import { listTeams } from '../storage/sync-teams.js';
import { isObstructed, obstructionWarning } from '../sync/obstructions.js';
import { markForReindex, moveFile, moveRows, moveSummaries, reindexIfDue } from '../sync/project-move.js';
import { groupBy, unique } from '../util/collections.js';
import { conflict } from '../util/errors.js';
import { addMerge, type Merge, moveRowsBack, unfinishedMerges } from './project-merges.js';

// A merge moves all that a project has into another, and leaves its id as a second name. A rename is a merge into a
// project that did not exist. One transaction moves the files and the rows, and `finishMerges` does the rest, also
// after a crash.

export interface MergeDependencies {
  store: MemoryStore;
  projects: Pick<Projects, 'get' | 'save'>;
}

export interface Merged {
  change: string | null;
  memories: number;
  sessions: number;
}

/** Updates what is outside the transaction: the two project.json files and the summaries. */
function updateProjectFiles({ store, projects }: MergeDependencies, { source, target, isUndone, moved }: Merge): void {
  const from = projects.get(source);
  const to = projects.get(target);
  if (isUndone) {
    const cameWithSource = (folder: string): boolean =>
      from.folders.includes(folder) && !moved.target.folders.includes(folder);
    const remote = to.remote === moved.source.remote ? moved.target.remote : to.remote;
    projects.save({ ...to, remote, folders: to.folders.filter((folder) => !cameWithSource(folder)) });
    projects.save({ ...from, movedTo: undefined, standsAlone: true });
    moveSummaries(store, moved.sessions, target, source);
  } else {
    projects.save({ ...to, remote: to.remote ?? from.remote, folders: unique([...to.folders, ...from.folders]) });
    projects.save({ ...from, movedTo: target });
    moveSummaries(store, moved.sessions, source, target);
  }
}

/** Project names resolve to the right project as soon as this returns. The promise waits for the search index. */
export function finishMerges(dependencies: MergeDependencies): Promise<void> {
  const { db } = dependencies.store;
  for (const merge of unfinishedMerges(db)) {
    updateProjectFiles(dependencies, merge);
    markMergeFinished(db, merge.pk);
  }
  return reindexIfDue(db);
}

const countNotes = (draft: Draft): number => unique(draft.edits().flatMap(({ memory }) => memory ?? [])).length;

/** A file that cannot be moved would be left in a project that nobody reads. */
function assertAllMoved(store: MemoryStore, draft: Draft, paths: string[]): void {
  const left = paths.find((path) => draft.content(path) !== null);
  if (left === undefined) return;
  const cause = isObstructed(store, left)
    ? obstructionWarning(store, left)
    : `Something is in the way of memory/${left}.`;
  throw conflict(`Nothing was moved. ${cause}`, 'Mend that, then try again.');
}

export async function mergeProjects(dependencies: MergeDependencies, source: string, target: string): Promise<Merged> {
  const { store, projects } = dependencies;
  const { db, catalog } = store;
  if (source === target) throw conflict(`That is one project already: ${target}.`, '"dreamd projects" lists them.');
  const teams = listTeams(db).filter(({ project }) => project === source || project === target);
  if (teams.length > 1)
    throw conflict('Each of the two syncs with a team of its own.', 'Remove the team remote of one of them first.');
  store.assertWritable();

  const draft = store.draft();
  const files = [...catalog.files.values()].filter(({ path }) => placeOf(path)?.project === source);
  for (const file of files) moveFile(store, draft, file, target);
  assertAllMoved(
    store,
    draft,
    files.map(({ path }) => path),
  );
  const sessions = sessionsIn(db, source);
  const moved = {
    source: projects.get(source),
    target: projects.get(target),
    sessions,
    retired: retiredIdsIn(db, source),
    hadTeam: teams[0]?.project === source,
  };
  const change = store.commit(draft.edits(), {
    cause: 'api',
    alongside: (made) => {
      addMerge(db, draft.now, made?.id ?? null, moved);
      moveRows(db, source, target);
    },
  });
  await finishMerges(dependencies);
  return { change: change?.id ?? null, memories: countNotes(draft), sessions: sessions.length };
}

/** Undoes the move of one file. `steps` removed it from the source, and may have written its counterpart in the target. */
function moveBack(store: MemoryStore, draft: Draft, { source, target }: Merge, steps: JournalEdit[]): void {
  const { catalog } = store;
  const removal = steps.find(({ project }) => project === source);
  const written = steps.find(({ project }) => project === target);

  // A note goes back with its later edits. One that was forgotten since, or moved elsewhere, stays so.
  if (removal?.memory) {
    const file = catalog.files.get(catalog.pathOf(removal.memory) ?? '');
    if (file?.note?.project === target) moveFile(store, draft, file, source);
    return;
  }
  const counterpart = written && catalog.files.get(written.path);
  if (counterpart?.page) {
    moveFile(store, draft, counterpart, source);
    return;
  }
  // Any other file is written again from the journal, unless its counterpart has been removed since.
  if (!removal?.before || (written && !counterpart)) return;
  draft.write(removal.path, removal.before, removal.unit);
  if (written && !written.purged && counterpart?.content === written.after)
    draft.write(written.path, written.before, written.unit);
}

/** What arrived or was learned since the merge stays in the target. */
export async function undoMerge(dependencies: MergeDependencies, merge: Merge): Promise<Merged> {
  const { store, projects } = dependencies;
  const { db } = store;
  const { movedTo } = projects.get(merge.target);
  if (movedTo) throw conflict(`${merge.target} has since become part of ${movedTo}.`, 'Undo that first.');
  store.assertWritable();

  const draft = store.draft();
  const edits = merge.change ? editsOf(db, getChange(db, merge.change)) : [];
  for (const steps of groupBy(edits, ({ unit }) => unit).values()) moveBack(store, draft, merge, steps);
  const change = store.commit(draft.edits(), {
    cause: 'revert',
    ...(merge.change && { source: merge.change }),
    alongside: (made) => {
      moveRowsBack(db, merge);
      markMergeUndone(db, merge.pk, made?.id ?? null);
      markForReindex(db);
    },
  });
  await finishMerges(dependencies);
  return { change: change?.id ?? null, memories: countNotes(draft), sessions: merge.moved.sessions.length };
}
