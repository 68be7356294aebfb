import type { Dreamer } from '../dream/dreamer.js';
import { proposedDreams, proposedEdits } from '../dream/records.js';
import type { ExtractionScheduler } from '../learn/scheduler.js';
import { type Merged, mergeProjects, undoMerge } from '../maintenance/merge-projects.js';
import type { Merge } from '../maintenance/project-merges.js';
import type { HandEdits } from '../notes/hand-edits.js';
import { placeOf } from '../notes/layout.js';
import type { MemoryStore } from '../notes/store.js';
import type { Projects } from '../projects/projects.js';
import { sessionsBeingRead } from '../storage/jobs/jobs.js';
import type { Sync } from '../sync/sync.js';
import { conflict } from '../util/errors.js';

export interface MergerDependencies {
  store: MemoryStore;
  projects: Projects;
  handEdits: Pick<HandEdits, 'checkAll'>;
  extraction: Pick<ExtractionScheduler, 'abortThenRun'>;
  dreamer: Pick<Dreamer, 'isBusy'>;
  sync: Pick<Sync, 'channels' | 'lastReport'>;
}

/**
 * Merges projects and undoes merges in a running daemon. It first stops the work that began under the old id, which
 * would write its notes where nobody reads them any more.
 */
export class ProjectMerger {
  constructor(private readonly deps: MergerDependencies) {}

  async merge(from: string, to: string): Promise<Merged> {
    await this.stopWorkOn(from);
    return mergeProjects(this.deps, from, to);
  }

  /** Refused once the merge has been synced: sync tells every other machine of it, and cannot take that back. */
  async undo(merge: Merge): Promise<Merged> {
    const { sync } = this.deps;
    const personal = sync.channels().find(({ project }) => project === null);
    const lastSync = personal && sync.lastReport(personal);
    if (lastSync && lastSync.at >= merge.at)
      throw conflict(
        `The merge of ${merge.source} has been synced, and your other machines would make it again.`,
        'Move its notes to another project instead.',
      );
    await this.stopWorkOn(merge.target);
    return undoMerge(this.deps, merge);
  }

  /** Makes a merge again that was undone. */
  redo({ source, target }: Merge): Promise<Merged> {
    const { projects } = this.deps;
    return this.merge(projects.rootOf(source), projects.rootOf(target));
  }

  private async stopWorkOn(project: string): Promise<void> {
    const { store, extraction, dreamer, handEdits } = this.deps;
    const { db } = store;
    // Each interrupted job stays queued, and runs again under the new id.
    let running = sessionsBeingRead(db, project);
    while (running.length > 0) {
      const interrupted = running;
      await Promise.all(interrupted.map((id) => extraction.abortThenRun(id, () => undefined)));
      running = sessionsBeingRead(db, project);
      if (running.some((id) => interrupted.includes(id))) break;
    }
    if (dreamer.isBusy) throw conflict('A dream is running.', 'Try again when it is over.');
    const waiting = proposedDreams(db).find(({ id }) =>
      proposedEdits(db, id).some(({ path }) => placeOf(path)?.project === project),
    );
    if (waiting) throw conflict(`Dream ${waiting.id} has a proposal for ${project}.`, 'Apply or discard it first.');
    handEdits.checkAll();
  }
}
