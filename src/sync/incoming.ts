import type { Draft } from '../notes/draft.js';
import { tombstonesFor, wordingsOf } from '../notes/forgotten.js';
import { BrokenFile } from '../notes/front-matter.js';
import { placeOf } from '../notes/layout.js';
import { isProtected, type Note } from '../notes/note.js';
import { latest } from '../util/time.js';
import { isObstructed, obstructed, skipped } from './checks.js';
import type { Round } from './exchange.js';
import { checkContent } from './ledger.js';
import { noteFileOf } from './merge-note.js';
import { buriedUntil, type Resolution, resolve, type Sides } from './resolve.js';
import { type Copy, covers, isGeneratedId, portable, sameVersion, successor } from './versions.js';

const ORDER = ['note', 'tombstone', 'page'];

/** Brings the personal branch's news into memory/, as changesets. */
export class Incoming {
  /** Learned on one side, from words that the other side had forgotten by then. */
  private readonly outlived = new Set<string>();
  private readonly done = new Set<string>();
  /** The ids that this sync has given to notes which are named by hand, and those that it has freed, with their paths. */
  private readonly claimed = new Set<string>();
  private readonly freed = new Map<string, string>();

  constructor(
    private readonly round: Round,
    private readonly sides: Sides,
  ) {}

  async run(): Promise<void> {
    const { local, remote } = this.sides;
    const due: { key: string; rank: number }[] = [];
    for (const key of new Set([...remote.keys(), ...local.keys()])) {
      await this.round.pace();
      const [ours, theirs] = [local.get(key), remote.get(key)];
      if (sameVersion(ours, theirs) || (theirs && !this.isSound(key, theirs))) continue;
      if (this.isOutlived(key, ours, theirs)) this.outlived.add(key);
      else if (!theirs || (ours && covers(ours, theirs) && !covers(theirs, ours))) continue;
      // Pages are checked against the notes, and a removal may free an id.
      due.push({ key, rank: 2 * ORDER.indexOf(placeOf(key)?.kind ?? 'note') + Number(theirs?.path !== null) });
    }
    await this.round.apply(
      due.sort((a, b) => a.rank - b.rank),
      ({ key }, draft) => this.take(draft, key),
      () => local.save(),
    );
  }

  private isSound(key: string, { path, content }: Copy): boolean {
    const place = placeOf(path ?? '');
    try {
      if (place && path && content !== null) checkContent(path, place, content, this.sides.store.draft().now);
      return true;
    } catch (error) {
      if (!(error instanceof BrokenFile)) throw error;
      this.round.warn(skipped(path ?? key, error.message));
      this.sides.remote.delete(key);
      return false;
    }
  }

  private isOutlived(key: string, ours: Copy | undefined, theirs: Copy | undefined): boolean {
    const { local, store } = this.sides;
    if (ours && theirs) return false;
    const note =
      theirs?.path && theirs.content?.includes('\nlearned: true')
        ? noteFileOf(key, theirs.path, theirs.content, store.draft().now).note
        : local.fileOf(key)?.note;
    if (!note?.learned || isProtected(note)) return false;
    const { here, there } = buriedUntil(this.sides, note);
    const [own, other] = ours ? [here, there] : [there, here];
    return other >= note.saidAt && own < note.saidAt;
  }

  private resolutionOf(draft: Draft, key: string, ours: Copy | undefined): Resolution | undefined {
    const theirs = this.sides.remote.get(key);
    const lone = this.outlived.has(key) && (ours ?? theirs);
    if (lone) return { copy: { ...successor([lone], null, null), content: null } };
    if (!theirs || sameVersion(ours, theirs)) return undefined;
    if (!ours || covers(theirs, ours)) return { copy: theirs };
    return covers(ours, theirs) ? undefined : resolve(this.sides, draft, key, ours, theirs);
  }

  private take(draft: Draft, key: string, unit = key): void {
    if (this.done.has(key)) return;
    this.done.add(key);
    const { local, store } = this.sides;
    const ours = local.get(key);
    const { copy, setAside } = this.resolutionOf(draft, key, ours) ?? {};
    if (!copy) return;
    const from = ours?.path ?? null;
    const changes = from !== copy.path || portable(ours?.content ?? '') !== portable(copy.content ?? '');
    const isTaken = (path: string): boolean => path === copy.path && path !== from && draft.content(path) !== null;
    const blocked = [...(changes ? [from, copy.path] : []), setAside?.path].find(
      (path) => path && (isObstructed(store, path) || isTaken(path)),
    );
    if (blocked) {
      this.round.warn(obstructed(store, blocked));
      return;
    }
    if (changes) this.write(draft, key, from, copy, unit);
    if (setAside && draft.content(setAside.path) === null)
      draft.write(setAside.path, setAside.content, setAside.path, { memory: setAside.memory });
    local.set(key, copy);
  }

  private write(draft: Draft, key: string, from: string | null, copy: Copy, unit: string): void {
    const note = this.sides.local.fileOf(key)?.note;
    const place = placeOf(copy.path ?? key);
    if (note && copy.path === null) this.remove(draft, note, copy, unit);
    else if (place?.kind !== 'note' || copy.path === null) draft.write(key, copy.content, unit);
    else {
      const memory = note?.id ?? (isGeneratedId(key) ? key : this.idFor(copy.path, place.name));
      const freed = this.freed.get(memory);
      const old = from ?? (freed && this.sides.store.catalog.files.has(freed) ? freed : null);
      const isMove = old !== null && old !== copy.path;
      if (isMove) draft.write(old, null, unit, { memory, op: 'move' });
      draft.write(copy.path, copy.content, unit, { memory, ...(isMove && { op: 'move' }) });
    }
  }

  private remove(draft: Draft, note: Note, { absorbed }: Copy, unit: string): void {
    const { here, there } = buriedUntil(this.sides, note);
    const details = absorbed ? {} : { op: 'forget' as const, retiredUntil: latest([note.saidAt, here, there]) };
    draft.write(note.path, null, unit, { memory: note.id, ...details });
    if (absorbed) this.freed.set(note.id, note.path);
    // In the note's unit, so that undoing this one fact lifts them too.
    for (const path of tombstonesFor(note, wordingsOf(note))) this.take(draft, path, unit);
  }

  private idFor(path: string, name: string): string {
    const { catalog } = this.sides.store;
    const isInUse = (id: string): boolean => catalog.pathOf(id) !== undefined && !this.freed.has(id);
    const id = catalog.idFor(
      path,
      name,
      (wanted) => isGeneratedId(wanted) || isInUse(wanted) || this.claimed.has(wanted),
    );
    this.claimed.add(id);
    return id;
  }
}
