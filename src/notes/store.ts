import { accessSync, constants, existsSync, renameSync, rmSync, statSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import type { Database } from '../storage/database.js';
import { type Cause, type Change, markWrittenUpTo, unwrittenChanges } from '../storage/journal/changes.js';
import { editsOf, revisionOf } from '../storage/journal/edits.js';
import { deleteRetired, saveRetired } from '../storage/retired.js';
import { unique } from '../util/collections.js';
import { DreamdError } from '../util/errors.js';
import { flushFolder, ifStorageAllows, readText, readTextExactly, stage, writeAtomically } from '../util/files.js';
import { type Clock, iso } from '../util/time.js';
import { Catalog, type KnownFile } from './catalog.js';
import { Draft, type Edit } from './draft.js';
import { IndexWriter } from './index-writer.js';
import { recordChange } from './journal.js';
import { placeOf, scopeFolder, scopeOf } from './layout.js';
import type { Note } from './note.js';
import { parseNote } from './note-file.js';
import { parsePage } from './page.js';
import { withPageUpdates } from './page-updates.js';

export interface CommitOptions {
  cause: Cause;
  source?: string;
  /** Runs in the changeset's transaction, also when there are no edits. If it throws, nothing is changed. */
  alongside?: (change: Change | null) => void;
}

const pausedBy = (cause: string): DreamdError =>
  new DreamdError(
    'memory_paused',
    cause,
    'Run "dreamd confirm restore" to get the files back, or "dreamd confirm forget" to let them go.',
  );

/**
 * The one way to write under memory/. A commit writes the new files beside their places, records the changeset in
 * SQLite, and then renames them into place. The SQLite commit decides: after a crash, `recover` finishes the rest.
 */
export class MemoryStore {
  readonly catalog: Catalog;
  readonly indexes: IndexWriter;
  /** Why writes are refused, after a mass deletion. */
  paused: string | null = null;

  constructor(
    readonly db: Database,
    readonly root: string,
    private readonly clock: Clock,
  ) {
    this.catalog = new Catalog(db);
    this.indexes = new IndexWriter(db, root, this.catalog);
  }

  draft(): Draft {
    return new Draft(this.catalog, iso(this.clock()));
  }

  read(path: string): string | null {
    return readText(join(this.root, path));
  }

  /** Throws `NotUnicode`. */
  readExactly(path: string): string | null {
    return readTextExactly(join(this.root, path));
  }

  /** Whether the file is still as it was when the edit was drafted. */
  isCurrent({ path, before }: Pick<Edit, 'path' | 'before'>): boolean {
    return this.catalog.content(path) === before && this.read(path) === before;
  }

  assertWritable(): void {
    if (this.paused !== null) throw pausedBy(this.paused);
  }

  commit(drafted: Edit[], { cause, source, alongside }: CommitOptions): Change | null {
    const withoutEdits = (): null => {
      if (alongside) this.db.transaction(() => alongside(null));
      return null;
    };
    if (drafted.length === 0) return withoutEdits();
    if (cause !== 'hand-edit') this.assertWritable();
    this.recover();
    if (cause !== 'hand-edit') this.assertFoldersRemain(drafted);
    const at = iso(this.clock());
    const notes = this.parseNotes(drafted, cause, at);
    const { edits, toWrite } = this.checkAgainstDisk(drafted, withPageUpdates(this.catalog, drafted, notes), cause);
    // The only edit may have been a new page, which is dropped if all its notes have changed.
    if (edits.length === 0) return withoutEdits();

    const staged = new Map<string, string>();
    try {
      for (const { path, after } of toWrite) {
        if (after !== null) staged.set(path, stage(join(this.root, path), after, true));
        // A removal that cannot be made must fail before SQLite has it.
        else accessSync(dirname(join(this.root, path)), constants.W_OK);
      }
      const { change, files } = this.db.transaction(() => {
        const change = recordChange(this.db, { at, cause, source: source ?? null }, edits);
        const files = this.saveFiles(edits, notes);
        alongside?.(change);
        return { change, files };
      });
      for (const { path, after } of edits) if (after === null) this.catalog.drop(path);
      for (const file of files) this.catalog.put(file);

      for (const [path, temp] of staged) renameSync(temp, join(this.root, path));
      staged.clear();
      for (const { path, after } of toWrite) if (after === null) rmSync(join(this.root, path), { force: true });
      this.finish(change, toWrite);
      this.rebuildIndexes(edits.map((edit) => edit.path));
      return change;
    } finally {
      for (const temp of staged.values()) rmSync(temp, { force: true });
    }
  }

  /** Finishes changesets whose files were not all in place. A file that was edited since is left as it is. */
  recover(): void {
    for (const change of unwrittenChanges(this.db)) {
      const missed = editsOf(this.db, change).filter(
        ({ path, before, after, purged }) =>
          !purged && this.catalog.content(path) === after && this.read(path) === before,
      );
      for (const { path, after } of missed) {
        if (after === null) rmSync(join(this.root, path), { force: true });
        else writeAtomically(join(this.root, path), after);
      }
      this.finish(change, missed);
    }
  }

  /** Returns why any of them could not be written. */
  rebuildIndexes(paths: string[]): string[] {
    if (this.paused !== null) return [];
    const places = paths.flatMap((path) => placeOf(path) ?? []).filter((place) => place.kind !== 'tombstone');
    const byFolder = new Map(places.map((place) => [scopeFolder(place), place]));
    for (const place of byFolder.values()) this.indexes.rebuild(scopeOf(place));
    return [...byFolder.keys()].flatMap((folder) => this.indexes.failures.get(folder) ?? []);
  }

  /** At a stop. It only saves the next start some work. */
  saveIndexChecksums(): void {
    if (this.paused === null) ifStorageAllows(() => this.indexes.saveChecksums());
  }

  /** Makes the renames durable, and records that the changeset's files are in place. */
  private finish(change: Change, written: Pick<Edit, 'path'>[]): void {
    for (const folder of unique(written.map(({ path }) => dirname(join(this.root, path))))) flushFolder(folder);
    // The change is whole, so a disk that has just filled up must not report it as failed. `recover` marks it later.
    ifStorageAllows(() => markWrittenUpTo(this.db, change.pk));
  }

  /**
   * Refuses to write into a folder that was deleted, even if the watcher has not paused writes yet. Making the folder
   * again would hide the mass deletion, and its notes would be forgotten without a question.
   */
  private assertFoldersRemain(edits: Edit[]): void {
    for (const folder of unique(edits.map(({ path }) => posix.dirname(path)))) {
      if (existsSync(join(this.root, folder))) continue;
      for (const { path, page } of this.catalog.files.values())
        if (!page && path.startsWith(`${folder}/`)) throw pausedBy(`Writes are paused: memory/${folder} is missing.`);
    }
  }

  private parseNotes(edits: Edit[], cause: Cause, now: string): Map<string, Note> {
    const notes = new Map<string, Note>();
    for (const { path, after, memory } of edits) {
      const place = placeOf(path);
      if (after === null || memory === null || !place) continue;
      const stats = cause === 'hand-edit' ? statSync(join(this.root, path), { throwIfNoEntry: false }) : undefined;
      const identity = { id: memory, path, ...scopeOf(place), revision: revisionOf(this.db, memory) + 1 };
      notes.set(path, parseNote(after, identity, stats ? iso(stats.mtimeMs) : now));
    }
    return notes;
  }

  /**
   * Compares each edit with the disk. A hand edit that the watcher has not seen yet fails the changeset, unless it is
   * on a page that would only have been updated to follow the notes: that update is left out.
   */
  private checkAgainstDisk(drafted: Edit[], withUpkeep: Edit[], cause: Cause): { edits: Edit[]; toWrite: Edit[] } {
    const draftedByPath = new Map(drafted.map((edit) => [edit.path, edit]));
    const edits: Edit[] = [];
    const toWrite: Edit[] = [];
    for (const edit of withUpkeep) {
      // A file that is not UTF-8 may read as its known text, if an earlier version accepted it.
      const onDisk = draftedByPath.has(edit.path) ? this.readExactly(edit.path) : this.read(edit.path);
      const recordsHandEdit = cause === 'hand-edit' && onDisk === draftedByPath.get(edit.path)?.after;
      if (this.catalog.content(edit.path) === edit.before && (onDisk === edit.before || recordsHandEdit)) {
        edits.push(edit);
        if (onDisk !== edit.after) toWrite.push(edit);
      } else if (draftedByPath.has(edit.path)) {
        throw new DreamdError(
          'conflict',
          `memory/${edit.path} was edited in the meantime.`,
          'Read it again, then retry.',
        );
      }
    }
    return { edits, toWrite };
  }

  private saveFiles(edits: Edit[], notes: Map<string, Note>): KnownFile[] {
    for (const { path, after, memory, retiredUntil } of edits) {
      if (after !== null) continue;
      const note = this.catalog.files.get(path)?.note;
      if (note && memory && retiredUntil)
        saveRetired(this.db, { memory, project: note.project, body: note.body, until: retiredUntil, session: null });
      this.catalog.unsave(path);
    }
    return edits.flatMap(({ path, after, memory }) => {
      const place = placeOf(path);
      if (after === null || !place) return [];
      if (memory !== null) deleteRetired(this.db, memory);
      const page = place.kind === 'page' ? parsePage(after, path, place) : undefined;
      return this.catalog.save({ path, content: after, stamp: null, note: notes.get(path), page });
    });
  }
}
