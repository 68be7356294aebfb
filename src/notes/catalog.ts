import type { Database } from '../storage/database.js';
import { deleteFile, type FileRow, fileContent, forEachFile, saveFile, saveFileStamp } from '../storage/files.js';
import { digest } from '../util/ids.js';
import { sum } from '../util/numbers.js';
import { placeOf, type Scope, scopeFolder, scopeOf } from './layout.js';
import type { Note } from './note.js';
import { parseNote } from './note-file.js';
import { type Page, parsePage } from './page.js';
import type { CatalogView } from './reader.js';
import { ScopeContents } from './scope-contents.js';

export interface KnownFile {
  path: string;
  content: string;
  stamp: string | null;
  note?: Note | undefined;
  page?: Page | undefined;
}

/** A migration sets `outdated` where this version would read more from the file than the last one did. */
type StoredNote = Note & { outdated?: true };

const parsedAgain = (content: string, { id, path, project, subagent, revision, updatedAt }: Note): Note =>
  parseNote(content, { id, path, project, subagent, revision }, updatedAt);

/** A file as the last run knew it. A note is served without its file's text, so that stays in SQLite until it is needed. */
class StoredFile implements KnownFile {
  readonly path: string;
  stamp: string | null;
  readonly note: Note | undefined;
  readonly page: Page | undefined;
  private text: string | undefined;

  constructor(
    private readonly db: Database,
    { path, stamp, note }: FileRow,
  ) {
    const stored: StoredNote | undefined = note ? JSON.parse(note) : undefined;
    this.path = stored?.path === path ? stored.path : path;
    this.note = stored && sharingValues(stored.outdated ? parsedAgain(this.content, stored) : stored);
    this.stamp = stamp;
    const place = note ? undefined : placeOf(path);
    this.page = place?.kind === 'page' ? parsePage(this.content, path, place) : undefined;
  }

  get content(): string {
    this.text ??= fileContent(this.db, this.path) ?? '';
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
export class Catalog implements CatalogView {
  version = 0;
  readonly files = new Map<string, KnownFile>();
  /** The known files that are not served, since they are broken or missing. */
  private readonly hiddenPaths = new Set<string>();
  /** Called when a file that stays known stops being served, or is served again. SQLite has no record of that. */
  onHiddenChange: (path: string, isHidden: boolean) => void = () => undefined;
  private readonly pathsById = new Map<string, string>();
  /** By the scope's folder. */
  private readonly served = new Map<string, ScopeContents>();

  constructor(protected readonly db: Database) {
    forEachFile(db, (row) => this.putStored(row));
  }

  content(path: string): string | null {
    return this.files.get(path)?.content ?? null;
  }

  /** Where the note with this id lives, whether or not it is being served. */
  pathOf(id: string): string | undefined {
    return this.pathsById.get(id);
  }

  note(id: string): Note | undefined {
    const note = this.files.get(this.pathsById.get(id) ?? '')?.note;
    return note && this.served.get(scopeFolder(note))?.[note.pending ? 'pending' : 'notes'].get(id);
  }

  scopes(): Scope[] {
    return this.scopeContents().map(({ scope }) => scope);
  }

  scopeContents(scopes?: Scope[]): ScopeContents[] {
    return scopes ? scopes.flatMap((scope) => this.served.get(scopeFolder(scope)) ?? []) : [...this.served.values()];
  }

  isEmpty(project: string): boolean {
    for (const contents of this.served.values())
      if (contents.scope.project === project && !contents.isEmpty) return false;
    return true;
  }

  /** How many notes are served. */
  get noteCount(): number {
    return sum(this.served.values(), ({ notes }) => notes.size);
  }

  notes(scopes?: Scope[]): Note[] {
    return valuesOf(this.scopeContents(scopes).map(({ notes }) => notes));
  }

  pendingNotes(scopes?: Scope[]): Note[] {
    return valuesOf(this.scopeContents(scopes).map(({ pending }) => pending));
  }

  pages(scopes?: Scope[]): Page[] {
    return valuesOf(this.scopeContents(scopes).map(({ pages }) => pages));
  }

  /** A note's id is its file's name, unless a note in another folder already has that name. */
  idFor(path: string, name: string, isTaken: (id: string) => boolean): string {
    return this.files.get(path)?.note?.id ?? (isTaken(name) ? `${name}~${digest(path, 6)}` : name);
  }

  /** The SQLite half of a change, to run in its transaction. Pass the result to `put` once that has committed. */
  save(file: KnownFile): KnownFile {
    const { path, content, stamp, note } = file;
    this.loadContent(path);
    saveFile(this.db, { path, content, stamp, note: note ? JSON.stringify(note) : null });
    return file;
  }

  /** Records that the file was found to hold the known content while it had this stamp. */
  setStamp(path: string, stamp: string): void {
    const file = this.files.get(path);
    if (file) file.stamp = stamp;
    saveFileStamp(this.db, path, stamp);
  }

  /** The SQLite half of a removal. Call `drop` once it has committed. */
  unsave(path: string): void {
    this.loadContent(path);
    deleteFile(this.db, path);
  }

  put(file: KnownFile): void {
    const { path, note, page } = file;
    this.files.set(path, file);
    if (note) {
      this.contentsOf(note).putNote(note);
      this.pathsById.set(note.id, path);
    } else if (page) this.contentsOf(page).putPage(page);
    if (note || page) this.version++;
    if (this.hiddenPaths.delete(path)) this.onHiddenChange(path, false);
  }

  /** Stops serving a file, but keeps its last good content. `put` serves it again. */
  hide(path: string): void {
    if (!this.stopServing(path)) return;
    this.hiddenPaths.add(path);
    this.onHiddenChange(path, true);
  }

  drop(path: string): void {
    const file = this.files.get(path);
    if (!file) return;
    this.stopServing(path);
    this.files.delete(path);
    if (file.note && this.pathsById.get(file.note.id) === path) this.pathsById.delete(file.note.id);
    if (this.hiddenPaths.delete(path)) this.onHiddenChange(path, false);
  }

  protected putStored(row: FileRow): void {
    this.put(new StoredFile(this.db, row));
  }

  /** Returns whether it was being served. */
  private stopServing(path: string): boolean {
    const { note, page } = this.files.get(path) ?? {};
    const item = note ?? page;
    if (!item) return false;
    const wasServed = this.contentsOf(item).remove(item.id, page ? 'pages' : note?.pending ? 'pending' : 'notes');
    if (wasServed) this.version++;
    return wasServed;
  }

  private contentsOf(scope: Scope): ScopeContents {
    const folder = scopeFolder(scope);
    const contents = this.served.get(folder) ?? new ScopeContents(scopeOf(scope));
    this.served.set(folder, contents);
    return contents;
  }

  /** Reads a file's text before its row changes, since a dream's snapshot may still hold that file. */
  private loadContent(path: string): void {
    this.content(path);
  }
}

/** `concat` is several times quicker than `flatMap` over thousands of items. */
const valuesOf = <Item>(maps: Map<string, Item>[]): Item[] =>
  ([] as Item[]).concat(...maps.map((map) => [...map.values()]));
