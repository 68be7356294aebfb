import type { Draft } from '../notes/draft.js';
import { tombstonePathsFor, wordingsOf } from '../notes/forgotten.js';
import { BrokenFile } from '../notes/front-matter.js';
import { placeOf } from '../notes/layout.js';
import { isProtected, type Note } from '../notes/note.js';
import { latest } from '../util/time.js';
import { checkContent } from './manifest.js';
import { type MergeResult, mergeConcurrent, type Sides, tombstoneTimes } from './merge.js';
import { noteFileOf } from './merge-note.js';
import { isObstructed, obstructionWarning } from './obstructions.js';
import { skippedWarning } from './remote-files.js';
import type { SyncRun } from './sync-run.js';
import { childOf, descendsFrom, isGeneratedId, type Replica, sameVersion, withoutLocalKeys } from './versions.js';

const KIND_ORDER = ['note', 'tombstone', 'page'];

/** Pages come last, since they are checked against the notes. Within a kind deletions come first, since one may free an id. */
function applyOrderOf(key: string, theirs: Replica | undefined): number {
  const isDeletion = theirs?.path === null;
  return 2 * KIND_ORDER.indexOf(placeOf(key)?.kind ?? 'note') + (isDeletion ? 0 : 1);
}

const isStrictlyAhead = (a: Replica, b: Replica): boolean => descendsFrom(a, b) && !descendsFrom(b, a);

/** Applies the personal branch's changes to memory/, as changesets. */
export class PersonalPull {
  /** The keys of notes that one side learned from words which the other side has forgotten. They are deleted on both. */
  private readonly forgottenOnOtherSide = new Set<string>();
  private readonly appliedKeys = new Set<string>();
  /** The ids that this sync has given to notes with hand-made file names. */
  private readonly claimedIds = new Set<string>();
  /** The ids of the notes that it has deleted because they were merged or moved, each with its former path. */
  private readonly freedIds = new Map<string, string>();

  constructor(
    private readonly run: SyncRun,
    private readonly sides: Sides,
  ) {}

  async pull(): Promise<void> {
    const { local, remote } = this.sides;
    const due: { key: string; order: number }[] = [];
    for (const key of new Set([...remote.keys(), ...local.keys()])) {
      await this.run.yieldIfDue();
      const ours = local.get(key);
      const theirs = remote.get(key);
      if (sameVersion(ours, theirs)) continue;
      if (theirs && !this.validate(key, theirs)) continue;
      if (this.isForgottenOnOtherSide(key, ours, theirs)) this.forgottenOnOtherSide.add(key);
      else if (!theirs || (ours && isStrictlyAhead(ours, theirs))) continue;
      due.push({ key, order: applyOrderOf(key, theirs) });
    }
    await this.run.commitInBatches(
      due.sort((a, b) => a.order - b.order),
      ({ key }, draft) => this.apply(draft, key),
      () => local.save(),
    );
  }

  /** Returns false for a broken file on the remote, which gets a warning and is treated as missing from then on. */
  private validate(key: string, { path, content }: Replica): boolean {
    const place = placeOf(path ?? '');
    try {
      if (place && path && content !== null) checkContent(path, place, content, this.sides.store.draft().now);
      return true;
    } catch (error) {
      if (!(error instanceof BrokenFile)) throw error;
      this.run.warn(skippedWarning(path ?? key, error.message));
      this.sides.remote.delete(key);
      return false;
    }
  }

  private isForgottenOnOtherSide(key: string, ours: Replica | undefined, theirs: Replica | undefined): boolean {
    const { local, store } = this.sides;
    if (ours && theirs) return false;
    const note =
      theirs?.path && theirs.content?.includes('\nlearned: true')
        ? noteFileOf(key, theirs.path, theirs.content, store.draft().now).note
        : local.fileOf(key)?.note;
    if (!note?.learned || isProtected(note)) return false;
    const times = tombstoneTimes(this.sides, note);
    const forgottenHere = times.local >= note.saidAt;
    const forgottenOnRemote = times.remote >= note.saidAt;
    return ours ? forgottenOnRemote && !forgottenHere : forgottenHere && !forgottenOnRemote;
  }

  /** What the file should become. Undefined if our version stays. */
  private decide(draft: Draft, key: string, ours: Replica | undefined): MergeResult | undefined {
    const theirs = this.sides.remote.get(key);
    const forgotten = this.forgottenOnOtherSide.has(key) && (ours ?? theirs);
    if (forgotten) return { merged: childOf([forgotten], null, null) };
    if (!theirs || sameVersion(ours, theirs)) return undefined;
    const canFastForward = !ours || descendsFrom(theirs, ours);
    if (canFastForward) return { merged: theirs };
    return descendsFrom(ours, theirs) ? undefined : mergeConcurrent(this.sides, draft, key, ours, theirs);
  }

  /** Edits with the same `unit` are undone together. */
  private apply(draft: Draft, key: string, unit = key): void {
    if (this.appliedKeys.has(key)) return;
    this.appliedKeys.add(key);
    const { local, store } = this.sides;
    const ours = local.get(key);
    const result = this.decide(draft, key, ours);
    if (!result) return;

    const { merged, conflictCopy } = result;
    const oldPath = ours?.path ?? null;
    const changesFile =
      oldPath !== merged.path || withoutLocalKeys(ours?.content ?? '') !== withoutLocalKeys(merged.content ?? '');
    const holdsOtherFile = (path: string): boolean =>
      path === merged.path && path !== oldPath && draft.content(path) !== null;
    const touchedPaths = changesFile ? [oldPath, merged.path, conflictCopy?.path] : [conflictCopy?.path];
    const blocked = touchedPaths.find((path) => path && (isObstructed(store, path) || holdsOtherFile(path)));
    if (blocked) {
      this.run.warn(obstructionWarning(store, blocked));
      return;
    }

    if (changesFile) this.write(draft, key, oldPath, merged, unit);
    if (conflictCopy && draft.content(conflictCopy.path) === null)
      draft.write(conflictCopy.path, conflictCopy.content, conflictCopy.path, { memory: conflictCopy.memory });
    local.set(key, merged);
  }

  private write(draft: Draft, key: string, oldPath: string | null, replica: Replica, unit: string): void {
    const { path, content } = replica;
    const note = this.sides.local.fileOf(key)?.note;
    const place = placeOf(path ?? key);
    if (note && path === null) this.deleteNote(draft, note, replica, unit);
    else if (place?.kind !== 'note' || path === null) draft.write(key, content, unit);
    else {
      const memory = note?.id ?? (isGeneratedId(key) ? key : this.claimId(path, place.name));
      const movedFrom = oldPath ?? this.formerPathOf(memory);
      const isMove = movedFrom !== null && movedFrom !== path;
      if (isMove) draft.write(movedFrom, null, unit, { memory, op: 'move' });
      draft.write(path, content, unit, { memory, ...(isMove && { op: 'move' }) });
    }
  }

  /** A note that is tracked by its path moves as a deletion and a creation. In one changeset they are recorded as a move. */
  private formerPathOf(id: string): string | null {
    const path = this.freedIds.get(id);
    return path && this.sides.store.catalog.files.has(path) ? path : null;
  }

  private deleteNote(draft: Draft, note: Note, { absorbed }: Replica, unit: string): void {
    const { local, remote } = tombstoneTimes(this.sides, note);
    const details = absorbed ? {} : { op: 'forget' as const, retiredUntil: latest([note.saidAt, local, remote]) };
    draft.write(note.path, null, unit, { memory: note.id, ...details });
    if (absorbed) this.freedIds.set(note.id, note.path);
    // Its tombstones go in the same unit, so that undoing the deletion removes them too.
    for (const path of tombstonePathsFor(note, wordingsOf(note))) this.apply(draft, path, unit);
  }

  private claimId(path: string, name: string): string {
    const { catalog } = this.sides.store;
    const isInUse = (id: string): boolean => catalog.pathOf(id) !== undefined && !this.freedIds.has(id);
    const isTaken = (id: string): boolean => isGeneratedId(id) || isInUse(id) || this.claimedIds.has(id);
    const id = catalog.idFor(path, name, isTaken);
    this.claimedIds.add(id);
    return id;
  }
}
