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
import { indexPath, type Place, placeOf, type Scope, scopeOf } from './layout.js';
import { parseNote } from './note-file.js';
import { parsePage } from './page.js';
import { changedFiles, fileStateOf, listFiles } from './scan.js';
import type { MemoryStore } from './store.js';

/** How long a file may be absent before it counts as deleted. Editors save by removing it and renaming another. */
export const ABSENCE_MS = 1000;
const MAX_FILE_BYTES = 16 * LIMITS.noteBytes;
/** How many files must vanish at once to pause writes: anywhere, or when they are at least half of their folder. */
const MASS_DELETION = { always: 20, ifHalfOfFolder: 5 };

/** What one pass over some files has found. */
interface Findings {
  draft: Draft;
  /** The ids that notes have been given in this pass. */
  claimedIds: Set<string>;
  /** Files that began or ceased to be served without an edit, so that their index must be written again. */
  toggled: string[];
  /** By path: the new stamps. */
  stamps: Map<string, string>;
}

/** Brings what people do to the files under memory/ into the catalog and the journal. */
export class HandEdits {
  /** Files that are not served until a person fixes them, and why. */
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
    this.resolveAbsences();
    this.checkIndexes(paths, isNewFolder);
  }

  checkAll(): void {
    this.check(this.allPaths());
  }

  /** As `checkAll`, but it lets other writes run while it looks for what has changed. */
  async rescan(): Promise<void> {
    const { catalog, root } = this.store;
    const changed = await changedFiles(root, catalog);
    this.check(unique([...changed, ...this.absent, ...this.problems.keys(), ...catalog.scopes().map(indexPath)]));
  }

  check(paths: string[]): void {
    this.store.recover();
    this.checkFiles(paths);
    this.resolveAbsences();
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
    const findings: Findings = { draft: this.store.draft(), claimedIds: new Set(), toggled: [], stamps: new Map() };
    for (const path of paths) {
      const place = placeOf(path);
      if (!place || place.kind === 'index') continue;
      try {
        this.checkFile(path, place, findings);
      } catch (error) {
        this.problems.set(path, `memory/${path} ${problemWith(error)}. It is left as it is, and not served.`);
        catalog.hide(path);
        findings.toggled.push(path);
      }
    }
    this.store.commit(findings.draft.edits(), { cause: 'hand-edit' });
    for (const path of this.absent) if (!catalog.files.has(path)) this.absent.delete(path);
    this.store.rebuildIndexes(findings.toggled);
    if (findings.stamps.size === 0) return;
    db.transaction(() => {
      for (const [path, stamp] of findings.stamps) catalog.setStamp(path, stamp);
    });
  }

  /** Throws if the file is broken or cannot be read. */
  private checkFile(path: string, place: Place, findings: Findings): void {
    const { catalog, root } = this.store;
    const known = catalog.files.get(path);
    const hadProblem = this.problems.delete(path);
    const wasHidden = hadProblem || this.absent.has(path);
    const state = fileStateOf(root, path);
    if (!state) {
      if (known) this.markAbsent(path);
      return;
    }
    this.absent.delete(path);
    if (!state.isFile) throw new BrokenFile('is a link or a folder, not a file');
    if (state.size > MAX_FILE_BYTES && place.kind !== 'tombstone')
      throw new BrokenFile('is far over the limit of 64 KiB for a note');

    // Version 0.1.0 accepted a file that is not UTF-8, with this character for the bytes that it could not read.
    const isSame = known?.stamp === state.stamp && !(known.note ?? known.page)?.body.includes('\uFFFD');
    if (isSame && !wasHidden) return;
    const content = isSame ? known.content : this.store.readExactly(path);
    if (content === null) return;
    if (content !== known?.content) this.draftFile(path, place, content, findings);
    else if (wasHidden) catalog.put(known);
    if (wasHidden) findings.toggled.push(path);
    if (known?.stamp !== state.stamp) findings.stamps.set(path, state.stamp);
  }

  private markAbsent(path: string): void {
    if (!this.absent.has(path)) this.lastVanishedAt = performance.now();
    this.absent.add(path);
  }

  /** It parses the content first, only to throw if that is broken. */
  private draftFile(path: string, place: Place, content: string, { draft, claimedIds }: Findings): void {
    const { catalog, root } = this.store;
    if (place.kind === 'page') parsePage(content, path, place);
    if (place.kind !== 'note') {
      draft.write(path, content, path);
      return;
    }

    parseNote(content, { id: place.name, path, ...scopeOf(place), revision: 0 }, draft.now);
    // A new file with the name of a known note is that note moved, unless the old file is still there.
    const oldPath = catalog.files.has(path) || claimedIds.has(place.name) ? undefined : catalog.pathOf(place.name);
    const isMove = oldPath !== undefined && !fileStateOf(root, oldPath);
    const isCopy = oldPath !== undefined && !isMove;
    const id = catalog.idFor(path, place.name, (name) => isCopy || claimedIds.has(name));
    claimedIds.add(id);
    if (isMove) draft.write(oldPath, null, id, { memory: id, op: 'move' });
    draft.write(path, content, id, { memory: id, ...(isMove && { op: 'move' }) });
  }

  /** Forgets the files that have stayed absent, or pauses writes if there are many. It ends a pause once all are back. */
  private resolveAbsences(): void {
    const { catalog } = this.store;
    if (this.absent.size === 0) {
      this.endPause();
      return;
    }
    if (performance.now() - this.lastVanishedAt < ABSENCE_MS) return;
    const lost = [...this.absent].filter((path) => placeOf(path)?.kind !== 'page');
    if (this.store.paused === null && !this.isMassDeletion(lost)) {
      this.forgetAbsent();
      return;
    }
    for (const path of this.absent) catalog.hide(path);
    this.store.paused = `Writes are paused: ${plural(lost.length, 'file')} went missing from memory/${commonFolder(lost)}.`;
  }

  private endPause(): void {
    if (this.store.paused === null) return;
    this.store.paused = null;
    this.store.rebuildIndexes(this.store.catalog.scopes().map(indexPath));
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
    if (this.store.paused !== null) return;
    for (const path of paths) {
      const place = path.endsWith('/MEMORY.md') ? placeOf(path) : undefined;
      if (place?.kind === 'index') this.checkIndex(path, scopeOf(place), isNewFolder);
    }
  }

  /** Turns a person's edits of a MEMORY.md into notes and writes it again. One that was deleted is written again too. */
  private checkIndex(path: string, scope: Scope, isNewFolder: boolean): void {
    const { indexes, catalog } = this.store;
    if (!indexes.isReadable(scope)) return;
    const content = this.store.read(path);
    if (content === null) {
      // While notes are absent too, their whole folder may have been deleted, and must not be made again.
      if (!this.isWaiting && catalog.notes([scope]).length > 0) indexes.rebuild(scope);
    } else if (!indexes.isKnown(path, content)) {
      this.store.commit(draftIndexEdits(this.store, scope, content, isNewFolder).edits(), { cause: 'hand-edit' });
      indexes.accept(path, content);
      indexes.rebuild(scope);
    }
  }
}

/** Completes "<path> ...". Any error that is not about the file is thrown again. */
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
