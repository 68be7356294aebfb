import { type Merge, mergeOfChange } from '../maintenance/project-merges.js';
import { revert } from '../notes/revert.js';
import type { MemoryStore } from '../notes/store.js';
import { type Change, getChange } from '../storage/journal/changes.js';
import {
  changesBefore,
  countNotesInChange,
  type Excerpt,
  editsInExcerpt,
  noteContentAsOf,
} from '../storage/journal/listing.js';
import { conflict } from '../util/errors.js';
import { type Diff, diffOf } from './diff.js';
import { newestRows, type RowPage, type RowRange } from './paging.js';
import type { ProjectMerger } from './project-merger.js';

export interface ChangeDependencies {
  store: MemoryStore;
  merger: Pick<ProjectMerger, 'undo' | 'redo'>;
}

export interface ChangeDetails extends Change, Diff {
  /** How many notes it changed, however few of them the excerpt holds. */
  editCount: number;
}

/** The journal: what changed in memory, and how to undo it. */
export class ChangeService {
  constructor(private readonly deps: ChangeDependencies) {}

  /** Newest first. With `excerpt.memory`, only the changesets that touched that note. */
  list(excerpt: Excerpt, range: RowRange): RowPage<ChangeDetails> {
    return newestRows(
      range,
      (pk, limit) => changesBefore(this.deps.store.db, excerpt.memory, pk, limit),
      (change) => this.detailsOf(change, excerpt),
    );
  }

  get(id: string, excerpt: Excerpt): ChangeDetails {
    return this.detailsOf(getChange(this.deps.store.db, id), excerpt);
  }

  /** Undoes a changeset, or only what it did to one note. Returns the changeset that does so. */
  async revert(id: string, memory: string | undefined): Promise<ChangeDetails> {
    const { store } = this.deps;
    const merge = mergeOfChange(store.db, id);
    return this.detailsOf(merge ? await this.revertMerge(merge, id, memory) : revert(store, id, memory), {});
  }

  /** A project's notes move with its sessions and its name, so a merge is undone, or made again, only as a whole. */
  private async revertMerge(merge: Merge, id: string, memory: string | undefined): Promise<Change> {
    const { store, merger } = this.deps;
    if (memory !== undefined && countNotesInChange(store.db, getChange(store.db, id).pk) > 1)
      throw conflict(`That change moved all of project ${merge.source}.`, 'Undo all of it, or move this one memory.');
    if (merge.isUndone && id === merge.change)
      throw conflict('That was undone already.', 'To bring it back, undo the undo.');
    const { change } = await (merge.isUndone ? merger.redo(merge) : merger.undo(merge));
    return getChange(store.db, change ?? id);
  }

  private detailsOf(change: Change, excerpt: Excerpt): ChangeDetails {
    const { db } = this.deps.store;
    const diff = diffOf(
      editsInExcerpt(db, change.pk, excerpt),
      (memory) => noteContentAsOf(db, memory, change.pk) ?? null,
    );
    return { ...change, ...diff, editCount: countNotesInChange(db, change.pk) };
  }
}
