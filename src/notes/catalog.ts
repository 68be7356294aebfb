import type { Database } from '../storage/database.js';
import { digest } from '../util/ids.js';
import { placeOf, type Scope, scopeFolder } from './layout.js';
import type { Note } from './note.js';
import { parseNote } from './note-file.js';
import { type Page, parsePage } from './page.js';

export interface KnownFile {
  path: string;
  content: string;
  stamp: string | null;
  note?: Note | undefined;
  page?: Page | undefined;
}

interface Shelf {
  scope: Scope;
  notes: Map<string, Note>;
  pending: Map<string, Note>;
  pages: Map<string, Page>;
}

const rackOf = (shelf: Shelf, { note }: KnownFile): Map<string, Note | Page> =>
  !note ? shelf.pages : note.pending ? shelf.pending : shelf.notes;

type Row = Pick<KnownFile, 'path' | 'stamp'> & { pk: number; note: string | null };

/** A migration sets `outdated` where this version would read more from the file than the last one did. */
type StoredNote = Note & { outdated?: true };

const parsedAgain = (content: string, { id, path, project, subagent, revision, updatedAt }: Note): Note =>
  parseNote(content, { id, path, project, subagent, revision }, updatedAt);

const LOADING_ROWS = 500;
const LOADING_CACHE_PAGES = 50;

/** A file as the last run knew it. A note is served without its file's text, so that stays in SQLite until it is needed. */
class StoredFile implements KnownFile {
  readonly path: string;
  stamp: string | null;
  readonly note: Note | undefined;
  readonly page: Page | undefined;
  private text: string | undefined;

  constructor(
    private readonly db: Database,
    { path, stamp, note }: Row,
  ) {
    const stored: StoredNote | undefined = note ? JSON.parse(note) : undefined;
    this.path = stored?.path === path ? stored.path : path;
    this.note = stored && sharingValues(stored.outdated ? parsedAgain(this.content, stored) : stored);
    this.stamp = stamp;
    const place = note ? undefined : placeOf(path);
    this.page = place?.kind === 'page' ? parsePage(this.content, path, place) : undefined;
  }

  get content(): string {
    this.text ??= this.db.value<string>('SELECT content FROM files WHERE path = ?', this.path) ?? '';
    return this.text;
  }
}

const NONE: never[] = [];

/** Most notes have one date three times, and empty lists. Each is then held once. */
function sharingValues(note: Note): Note {
  if (note.updatedAt === note.createdAt) note.updatedAt = note.createdAt;
  if (note.saidAt === note.createdAt) note.saidAt = note.createdAt;
  if (note.cues.length === 0) note.cues = NONE;
  if (note.evidence.length === 0) note.evidence = NONE;
  return note;
}

/** What dreamd knows of the files under memory/: in SQLite for the next start, and in memory for reads. */
export class Catalog {
  /** Rises with every change, for caches. */
  version = 0;
  readonly files = new Map<string, KnownFile>();
  private readonly pathsById = new Map<string, string>();
  /** Only what is served. A known file that is broken or missing is not. */
  private readonly shelves = new Map<string, Shelf>();

  constructor(private readonly db: Database) {
    // These pages are read once. In SQLite's cache they would stay in memory beside what is made of them.
    const cacheSize = db.value<number>('PRAGMA cache_size');
    db.run(`PRAGMA cache_size = ${LOADING_CACHE_PAGES}`);
    for (let rows = this.rowsAfter(0); rows.length > 0; rows = this.rowsAfter(rows.at(-1)?.pk ?? 0))
      for (const row of rows) this.put(new StoredFile(db, row));
    db.run(`PRAGMA cache_size = ${cacheSize}`);
  }

  private rowsAfter(pk: number): Row[] {
    return this.db.all(`SELECT pk, path, stamp, note FROM files WHERE pk > ? ORDER BY pk LIMIT ${LOADING_ROWS}`, pk);
  }

  content(path: string): string | null {
    return this.files.get(path)?.content ?? null;
  }

  /** Where the note with this id lives, whether or not it is being served. */
  pathOf(id: string): string | undefined {
    return this.pathsById.get(id);
  }

  /** Unlike `notes`, it also finds one that waits for review. */
  note(id: string): Note | undefined {
    const note = this.files.get(this.pathsById.get(id) ?? '')?.note;
    return note && this.shelves.get(scopeFolder(note))?.[note.pending ? 'pending' : 'notes'].get(id);
  }

  scopes(): Scope[] {
    return [...this.shelves.values()].map((shelf) => shelf.scope);
  }

  /** Whether a project has no note and no page. */
  isEmpty(project: string): boolean {
    for (const { scope, notes, pending, pages } of this.shelves.values())
      if (scope.project === project && notes.size + pending.size + pages.size > 0) return false;
    return true;
  }

  notes(scopes?: Scope[]): Note[] {
    return this.gather(scopes, (shelf) => shelf.notes);
  }

  pendingNotes(scopes?: Scope[]): Note[] {
    return this.gather(scopes, (shelf) => shelf.pending);
  }

  pages(scopes?: Scope[]): Page[] {
    return this.gather(scopes, (shelf) => shelf.pages);
  }

  private gather<Item>(scopes = this.scopes(), rack: (shelf: Shelf) => Map<string, Item>): Item[] {
    const shelves = scopes.flatMap((scope) => this.shelves.get(scopeFolder(scope)) ?? []);
    // `flatMap` is slow over this many.
    return ([] as Item[]).concat(...shelves.map((shelf) => [...rack(shelf).values()]));
  }

  /** A note's id is its file's name, unless a note in another folder already has that name. */
  idFor(path: string, name: string, isTaken: (id: string) => boolean): string {
    return this.files.get(path)?.note?.id ?? (isTaken(name) ? `${name}~${digest(path, 6)}` : name);
  }

  /** The SQLite half of a change, to run in its transaction. Pass the result to `put` once that has committed. */
  save(file: KnownFile): KnownFile {
    this.keepText(file.path);
    this.db.run(
      `INSERT INTO files (path, content, stamp, note) VALUES (:path, :content, :stamp, :note)
       ON CONFLICT (path) DO UPDATE SET content = :content, stamp = :stamp, note = :note`,
      { path: file.path, content: file.content, stamp: file.stamp, note: file.note ? JSON.stringify(file.note) : null },
    );
    return file;
  }

  /** Records that the file was found to hold the known content while it had this stamp. */
  setStamp(path: string, stamp: string): void {
    const file = this.files.get(path);
    if (file) file.stamp = stamp;
    this.db.run('UPDATE files SET stamp = ? WHERE path = ?', stamp, path);
  }

  /** The SQLite half of a removal. Call `drop` once it has committed. */
  unsave(path: string): void {
    this.keepText(path);
    this.db.run('DELETE FROM files WHERE path = ?', path);
  }

  /** Reads a file's text before its row changes, since a dream's snapshot may still hold that file. */
  private keepText(path: string): void {
    this.content(path);
  }

  put(file: KnownFile): void {
    this.files.set(file.path, file);
    const item = file.note ?? file.page;
    if (!item) return;
    const folder = scopeFolder(item);
    const shelf = this.shelves.get(folder) ?? {
      scope: { project: item.project, subagent: item.subagent },
      notes: new Map(),
      pending: new Map(),
      pages: new Map(),
    };
    this.shelves.set(folder, shelf);
    if (file.note) shelf[file.note.pending ? 'notes' : 'pending'].delete(item.id);
    rackOf(shelf, file).set(item.id, item);
    if (file.note) this.pathsById.set(item.id, file.path);
    this.version++;
  }

  /** Stops serving a file, but keeps its last good content. `put` serves it again. */
  hide(path: string): void {
    const file = this.files.get(path);
    const item = file?.note ?? file?.page;
    const shelf = item && this.shelves.get(scopeFolder(item));
    if (file && item && shelf && rackOf(shelf, file).delete(item.id)) this.version++;
  }

  drop(path: string): void {
    const file = this.files.get(path);
    if (!file) return;
    this.hide(path);
    this.files.delete(path);
    if (file.note) this.pathsById.delete(file.note.id);
  }
}
