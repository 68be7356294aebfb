import type { Op } from '../storage/journal/edits.js';
import { latest } from '../util/time.js';
import type { Catalog } from './catalog.js';
import { tombstonePathsFor, wordingsOf } from './forgotten.js';
import { notePath, type Scope, scopeOf } from './layout.js';
import type { Note } from './note.js';
import { renderNote } from './note-file.js';

/** One file's change. `before` and `after` are its whole text, or null where there is no file. */
export interface Edit {
  path: string;
  before: string | null;
  after: string | null;
  op: Op;
  /** The note's id, or null for a page or a tombstone. */
  memory: string | null;
  /** Edits of one unit are applied and reverted together. */
  unit: string;
  /** On the removal of a note: it must not be learned again from anything said up to this time. */
  retiredUntil?: string;
  /** On the removal of a note: the note that takes its place. */
  successor?: string;
}

/** The plain op for a file that goes from `before` to `after`. */
export function opFor(before: string | null, after: string | null): Op {
  if (after === null) return 'delete';
  return before === null ? 'create' : 'update';
}

type Contents = Pick<Catalog, 'content'>;

/** Collects the edits of one changeset. Nothing happens until the store commits them. */
export class Draft {
  private readonly byPath = new Map<string, Edit>();
  /** The notes that this draft has changed, with null for those that it has removed. */
  private readonly changed = new Map<string, Note | null>();
  /** For a unit that was joined to another, that other unit. */
  private readonly joined = new Map<string, string>();

  constructor(
    private readonly base: Contents,
    readonly now: string,
  ) {}

  edits(): Edit[] {
    return [...this.byPath.values()]
      .filter((edit) => edit.before !== edit.after)
      .map((edit) => ({ ...edit, unit: this.rootOf(edit.unit) }));
  }

  /** These notes as the draft leaves them, with those that it has added. */
  applyTo(notes: Note[]): Note[] {
    return [
      ...notes.filter((note) => !this.changed.has(note.id)),
      ...[...this.changed.values()].filter((note) => note !== null),
    ];
  }

  content(path: string): string | null {
    const edit = this.byPath.get(path);
    return edit ? edit.after : this.base.content(path);
  }

  write(path: string, after: string | null, unit: string, details: Partial<Edit> = {}): void {
    const earlier = this.byPath.get(path);
    // Two units that touch one file cannot be undone separately, so they become one.
    if (earlier && this.rootOf(earlier.unit) !== this.rootOf(unit))
      this.joined.set(this.rootOf(unit), this.rootOf(earlier.unit));
    if (details.memory && after === null) this.changed.set(details.memory, null);
    const before = earlier ? earlier.before : this.base.content(path);
    const op = opFor(before, after);
    this.byPath.set(path, { path, before, after, op, memory: null, unit, ...details });
  }

  /** Creates or updates a note, and returns it as it will be. */
  put(note: Note, unit = note.id): Note {
    const previous = this.content(note.path) ?? undefined;
    const updated = { ...note, updatedAt: this.now };
    this.write(note.path, renderNote(updated, previous), unit, { memory: note.id });
    this.changed.set(note.id, updated);
    return updated;
  }

  move(note: Note, scope: Scope, unit = note.id): Note {
    const moved = { ...note, ...scopeOf(scope), path: notePath(scope, note.id), updatedAt: this.now };
    const content = renderNote(moved, this.content(note.path) ?? undefined);
    this.write(note.path, null, unit, { memory: note.id, op: 'move', successor: note.id });
    this.write(moved.path, content, unit, { memory: note.id, op: 'move' });
    this.changed.set(note.id, moved);
    return moved;
  }

  merge(note: Note, into: Note, unit: string): void {
    this.write(note.path, null, unit, { memory: note.id, op: 'merge', successor: into.id });
  }

  replace(note: Note, by: Note, unit: string): void {
    this.retire(note, latest([note.saidAt, by.saidAt]), unit, { op: 'replace', successor: by.id });
  }

  forget(note: Note, at = this.now, unit = note.id): void {
    this.retire(note, latest([note.saidAt, at]), unit, { op: 'forget' });
  }

  expire(note: Note, unit: string): void {
    this.retire(note, note.saidAt, unit, { op: 'expire' });
  }

  /** Keeps these wordings from being learned from anything said up to `until`. */
  addTombstones(scope: Scope, wordings: string[], until: string, unit: string): void {
    for (const path of tombstonePathsFor(scope, wordings)) {
      this.write(path, `${latest([until, this.content(path)?.trim() ?? ''])}\n`, unit);
    }
  }

  private retire(note: Note, until: string, unit: string, details: Partial<Edit>): void {
    this.write(note.path, null, unit, { memory: note.id, retiredUntil: until, ...details });
    this.addTombstones(note, wordingsOf(note), until, unit);
  }

  /** The unit that this one has become part of. */
  private rootOf(unit: string): string {
    let root = unit;
    for (let next = this.joined.get(root); next !== undefined; next = this.joined.get(root)) root = next;
    return root;
  }
}
