import type { Draft } from '../notes/draft.js';
import { placeOf } from '../notes/layout.js';
import type { MemoryStore } from '../notes/store.js';
import type { Projects } from '../projects/projects.js';
import { getChange } from '../storage/journal/changes.js';
import { editsOf, type JournalEdit } from '../storage/journal/edits.js';
import { isObstructed, obstructed } from '../sync/checks.js';
import { markForReindex, moveFile, moveRows, moveSummaries, reindexIfDue, sessionsIn } from '../sync/project-move.js';
import { listTeams } from '../sync/team-state.js';
import { groupBy, unique } from '../util/collections.js';
import { conflict } from '../util/errors.js';
import {
  addMerge,
  type Merge,
  markFinished,
  markUndone,
  moveRowsBack,
  retiredIn,
  unfinishedMerges,
} from './project-merges.js';

// A merge moves all that a project has into another, and leaves its id as a second name. A rename is a merge into a
// project that did not exist. One transaction moves the files and the rows, and `finishMerges` does the rest, also
// after a crash.

export interface MergeParts {
  store: MemoryStore;
  projects: Projects;
}

export interface Merged {
  change: string | null;
  memories: number;
  sessions: number;
}

function follow({ store, projects }: MergeParts, { source, target, isUndone, moved }: Merge): void {
  const [from, to] = [projects.get(source), projects.get(target)];
  if (isUndone) {
    const cameWithIt = (folder: string): boolean =>
      from.folders.includes(folder) && !moved.target.folders.includes(folder);
    const remote = to.remote === moved.source.remote ? moved.target.remote : to.remote;
    projects.save({ ...to, remote, folders: to.folders.filter((folder) => !cameWithIt(folder)) });
    projects.save({ ...from, movedTo: undefined, standsAlone: true });
    moveSummaries(store, moved.sessions, target, source);
  } else {
    projects.save({ ...to, remote: to.remote ?? from.remote, folders: unique([...to.folders, ...from.folders]) });
    projects.save({ ...from, movedTo: target });
    moveSummaries(store, moved.sessions, source, target);
  }
}

/** The names hold at once. The promise is for the search index. */
export function finishMerges(parts: MergeParts): Promise<void> {
  const { db } = parts.store;
  for (const merge of unfinishedMerges(db)) {
    follow(parts, merge);
    markFinished(db, merge);
  }
  return reindexIfDue(db);
}

const countNotes = (draft: Draft): number => unique(draft.edits().flatMap(({ memory }) => memory ?? [])).length;

/** A file that cannot be moved would be left in a project that nobody reads. */
function assertAllMoved(store: MemoryStore, draft: Draft, paths: string[]): void {
  const left = paths.find((path) => draft.content(path) !== null);
  if (left === undefined) return;
  const cause = isObstructed(store, left) ? obstructed(store, left) : `Something is in the way of memory/${left}.`;
  throw conflict(`Nothing was moved. ${cause}`, 'Mend that, then try again.');
}

export async function mergeProjects(parts: MergeParts, source: string, target: string): Promise<Merged> {
  const { store, projects } = parts;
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
    retired: retiredIn(db, source),
    hadTeam: teams[0]?.project === source,
  };
  const change = store.commit(draft.edits(), {
    cause: 'api',
    alongside: (made) => {
      addMerge(db, draft.now, made?.id ?? null, moved);
      moveRows(db, source, target);
    },
  });
  await finishMerges(parts);
  return { change: change?.id ?? null, memories: countNotes(draft), sessions: sessions.length };
}

/** `steps` removed one file from the source, and may have written its counterpart in the target. */
function moveBack(store: MemoryStore, draft: Draft, { source, target }: Merge, steps: JournalEdit[]): void {
  const { catalog } = store;
  const [removal, written] = [
    steps.find(({ project }) => project === source),
    steps.find(({ project }) => project === target),
  ];
  if (removal?.memory) {
    // With its later edits. One that was forgotten, or moved elsewhere, stays so.
    const file = catalog.files.get(catalog.pathOf(removal.memory) ?? '');
    if (file?.note?.project === target) moveFile(store, draft, file, source);
    return;
  }
  const file = written && catalog.files.get(written.path);
  if (file?.page) moveFile(store, draft, file, source);
  if (file?.page || !removal?.before || (written && !file)) return;
  draft.write(removal.path, removal.before, removal.unit);
  if (written && !written.purged && file?.content === written.after)
    draft.write(written.path, written.before, written.unit);
}

/** What arrived or was learned since the merge stays in the target. */
export async function undoMerge(parts: MergeParts, merge: Merge): Promise<Merged> {
  const { store, projects } = parts;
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
      markUndone(db, merge, made?.id ?? null);
      markForReindex(db);
    },
  });
  await finishMerges(parts);
  return { change: change?.id ?? null, memories: countNotes(draft), sessions: merge.moved.sessions.length };
}
