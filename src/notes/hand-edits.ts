import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { plural } from '../text/strings.js';
import { groupBy, unique } from '../util/collections.js';
import { DreamdError, messageOf, systemCode } from '../util/errors.js';
import { NotUnicode, writeAtomically } from '../util/files.js';
import { LIMITS } from '../util/limits.js';
import type { Draft } from './draft.js';
import { BrokenFile } from './front-matter.js';
import { draftIndexEdits } from './index-edits.js';
import { indexPath, type Place, placeOf, scopeOf } from './layout.js';
import { parseNote } from './note-file.js';
import { parsePage } from './page.js';
import { changedFiles, listFiles, stateOf } from './scan.js';
import type { MemoryStore } from './store.js';

/** Editors save by removing a file and renaming another into its place. */
export const ABSENCE_MS = 1000;
const MAX_FILE_BYTES = 16 * LIMITS.noteBytes;
const MASS_DELETION = { always: 20, ifHalfOfFolder: 5 };

/** Brings what people do to the files under memory/ into the catalog and the journal. */
export class HandEdits {
  /** Files that are not served until a person mends them, and why. */
  readonly problems = new Map<string, string>();
  /** Known files that are not on disk. */
  private readonly absent = new Set<string>();
  private lastVanishedAt = 0;

  constructor(private readonly store: MemoryStore) {}

  /** Whether absent files are waiting to be forgotten, or to come back. */
  get isWaiting(): boolean {
    return this.absent.size > 0;
  }

  /** At start: nothing is being saved now, so an absent file is gone. */
  start(): void {
    const isNewFolder = this.store.catalog.files.size === 0;
    this.store.recover();
    this.store.indexes.resume();
    const paths = this.allPaths();
    this.checkFiles(paths);
    this.lastVanishedAt = Number.NEGATIVE_INFINITY;
    this.settleAbsences();
    this.checkIndexes(paths, isNewFolder);
  }

  checkAll(): void {
    this.check(this.allPaths());
  }

  /** As `checkAll`, but it lets requests through while it looks for what has changed. */
  async sweep(): Promise<void> {
    const { catalog, root } = this.store;
    const changed = await changedFiles(root, catalog);
    this.check(unique([...changed, ...this.absent, ...this.problems.keys(), ...catalog.scopes().map(indexPath)]));
  }

  check(paths: string[]): void {
    this.store.recover();
    this.checkFiles(paths);
    this.settleAbsences();
    this.checkIndexes(paths, false);
  }

  /** Ends a pause: writes the missing files again from their last known content, or forgets them. */
  confirm(action: 'restore' | 'forget'): number {
    this.checkAll();
    if (this.store.paused === null)
      throw new DreamdError('conflict', 'No deletion is waiting to be confirmed.', 'See GET /v1/status.');
    const paths = [...this.absent];
    if (action === 'forget') this.forgetAbsent();
    else for (const path of paths) writeAtomically(join(this.store.root, path), this.store.catalog.content(path) ?? '');
    this.checkAll();
    return paths.length;
  }

  private allPaths(): string[] {
    const { catalog, root } = this.store;
    return unique([
      ...listFiles(root),
      ...catalog.files.keys(),
      ...this.problems.keys(),
      ...catalog.scopes().map(indexPath),
    ]);
  }

  private checkFiles(paths: string[]): void {
    const { catalog, db } = this.store;
    const draft = this.store.draft();
    const claimed = new Set<string>();
    const touched: string[] = [];
    const stamps = new Map<string, string>();
    for (const path of paths) {
      const place = placeOf(path);
      if (!place || place.kind === 'index') continue;
      const known = catalog.files.get(path);
      const wasHidden = this.problems.delete(path) || this.absent.has(path);
      try {
        const state = stateOf(this.store.root, path);
        if (!state) {
          if (known && !this.absent.has(path)) this.lastVanishedAt = performance.now();
          if (known) this.absent.add(path);
          continue;
        }
        this.absent.delete(path);
        if (!state.isFile) throw new BrokenFile('is a link or a folder, not a file');
        if (state.size > MAX_FILE_BYTES && place.kind !== 'tombstone')
          throw new BrokenFile('is far over the limit of 64 KiB for a note');
        // Version 0.1.0 took in a file that is not UTF-8, with this character for the bytes that it could not read.
        const isSame = known?.stamp === state.stamp && !(known.note ?? known.page)?.body.includes('\uFFFD');
        if (isSame && !wasHidden) continue;
        const content = isSame ? known.content : this.store.readExactly(path);
        if (content === null) continue;
        if (content !== known?.content) this.draftFile(draft, path, place, content, claimed);
        else if (wasHidden) catalog.put(known);
        if (wasHidden) touched.push(path);
        if (known?.stamp !== state.stamp) stamps.set(path, state.stamp);
      } catch (error) {
        this.problems.set(path, `memory/${path} ${problemWith(error)}. It is left as it is, and not served.`);
        catalog.hide(path);
        touched.push(path);
      }
    }
    this.store.commit(draft.edits(), { cause: 'hand-edit' });
    for (const path of this.absent) if (!catalog.files.has(path)) this.absent.delete(path);
    this.store.rebuildIndexes(touched);
    if (stamps.size === 0) return;
    db.transaction(() => {
      for (const [path, stamp] of stamps) catalog.setStamp(path, stamp);
    });
  }

  private draftFile(draft: Draft, path: string, place: Place, content: string, claimed: Set<string>): void {
    const { catalog, root } = this.store;
    if (place.kind === 'page') parsePage(content, path, place);
    if (place.kind !== 'note') {
      draft.write(path, content, path);
      return;
    }

    parseNote(content, { id: place.name, path, ...scopeOf(place), revision: 0 }, draft.now);
    const oldPath = catalog.files.has(path) || claimed.has(place.name) ? undefined : catalog.pathOf(place.name);
    const isMove = oldPath !== undefined && !stateOf(root, oldPath);
    const id = catalog.idFor(path, place.name, (name) => claimed.has(name) || (oldPath !== undefined && !isMove));
    claimed.add(id);
    if (isMove) draft.write(oldPath, null, id, { memory: id, op: 'move' });
    draft.write(path, content, id, { memory: id, ...(isMove && { op: 'move' }) });
  }

  private settleAbsences(): void {
    const { catalog } = this.store;
    if (this.absent.size === 0) {
      if (this.store.paused === null) return;
      this.store.paused = null;
      this.store.rebuildIndexes(catalog.scopes().map(indexPath));
    } else if (performance.now() - this.lastVanishedAt >= ABSENCE_MS) {
      const lost = [...this.absent].filter((path) => placeOf(path)?.kind !== 'page');
      if (this.store.paused === null && !this.isMassDeletion(lost)) {
        this.forgetAbsent();
        return;
      }
      for (const path of this.absent) catalog.hide(path);
      this.store.paused = `Writes are paused: ${plural(lost.length, 'file')} went missing from memory/${commonFolder(lost)}.`;
    }
  }

  private isMassDeletion(lost: string[]): boolean {
    if (lost.length >= MASS_DELETION.always) return true;
    return [...groupBy(lost, dirname)].some(([folder, paths]) => {
      if (!existsSync(join(this.store.root, folder))) return true;
      return paths.length >= MASS_DELETION.ifHalfOfFolder && paths.length >= listFiles(this.store.root, folder).length;
    });
  }

  private forgetAbsent(): void {
    const draft = this.store.draft();
    const files = [...this.absent].flatMap((path) => this.store.catalog.files.get(path) ?? []);
    // Tombstones and pages go first, since forgetting a note may write them anew.
    for (const { path, note } of files) if (!note) draft.write(path, null, path);
    this.store.commit(draft.edits(), { cause: 'hand-edit' });
    const forgetting = this.store.draft();
    for (const { note } of files) if (note) forgetting.forget(note);
    this.store.commit(forgetting.edits(), { cause: 'hand-edit' });
    this.absent.clear();
  }

  private checkIndexes(paths: string[], isNewFolder: boolean): void {
    const { indexes } = this.store;
    for (const path of paths) {
      const place = path.endsWith('/MEMORY.md') ? placeOf(path) : undefined;
      if (place?.kind !== 'index' || this.store.paused !== null) continue;
      if (!indexes.isReadable(scopeOf(place))) continue;
      const content = this.store.read(path);
      if (
        content === null
          ? this.isWaiting || this.store.catalog.notes([place]).length === 0
          : indexes.isKnown(path, content)
      )
        continue;
      if (content !== null) {
        this.store.commit(draftIndexEdits(this.store, scopeOf(place), content, isNewFolder).edits(), {
          cause: 'hand-edit',
        });
        indexes.accept(path, content);
      }
      indexes.rebuild(scopeOf(place));
    }
  }
}

/** Completes "<path> ...". An error that is no fault of the file is thrown on. */
function problemWith(error: unknown): string {
  if (error instanceof BrokenFile) return messageOf(error);
  if (error instanceof NotUnicode) return 'is not UTF-8 text';
  if (!systemCode(error)) throw error;
  return `cannot be read (${systemCode(error)})`;
}

function commonFolder(paths: string[]): string {
  let folder = dirname(paths[0] ?? '');
  while (folder !== '.' && !paths.every((path) => path.startsWith(`${folder}/`))) folder = dirname(folder);
  return folder === '.' ? '' : folder;
}
