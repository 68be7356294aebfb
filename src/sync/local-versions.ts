import type { KnownFile } from '../notes/catalog.js';
import { placeOf } from '../notes/layout.js';
import type { MemoryStore } from '../notes/store.js';
import { revisionOf } from '../storage/journal/edits.js';
import { type FileEdit, fileEditsAtPath, fileEditsOfNote } from '../storage/journal/for-sync.js';
import { listSyncItems, saveSyncItem } from '../storage/sync-items.js';
import { unique } from '../util/collections.js';
import { childOf, fingerprintIn, fingerprintOf, isGeneratedId, type Replica, type Version } from './versions.js';

const keyOf = ({ path, note }: KnownFile): string =>
  note && isGeneratedId(note.id) && placeOf(path)?.name === note.id ? note.id : path;

/** The versions of this machine's files, by key. A file that has changed since its record gets a child version when it is read. */
export class LocalVersions {
  private readonly records: Map<string, Version>;
  private readonly unsaved = new Set<string>();

  constructor(private readonly store: MemoryStore) {
    this.records = new Map(listSyncItems(store.db).map(({ key, item }) => [key, JSON.parse(item)]));
  }

  keys(): string[] {
    return unique([...this.records.keys(), ...[...this.store.catalog.files.values()].map(keyOf)]);
  }

  fileOf(key: string): KnownFile | undefined {
    const { catalog } = this.store;
    const file = catalog.files.get(isGeneratedId(key) ? (catalog.pathOf(key) ?? '') : key);
    return file && keyOf(file) === key ? file : undefined;
  }

  get(key: string): Replica | undefined {
    const record = this.records.get(key);
    const { path = null, content = null } = this.fileOf(key) ?? {};
    if (!record && path === null && !this.onceExisted(key)) return undefined;
    if (record && fingerprintIn(record.history[0]) === fingerprintOf(path, content)) return { ...record, content };
    const changed = childOf(record ? [record] : [], path, content);
    if (path === null && this.wasAbsorbed(key)) changed.absorbed = true;
    this.set(key, changed);
    return changed;
  }

  set(key: string, { path, history, absorbed }: Version): void {
    this.records.set(key, { path, history, absorbed });
    this.unsaved.add(key);
  }

  /** Run it in a transaction. */
  save(): void {
    for (const key of this.unsaved) saveSyncItem(this.store.db, { key, item: JSON.stringify(this.records.get(key)) });
    this.unsaved.clear();
  }

  /** The newest common ancestor, if the journal still has its text. */
  mergeBaseOf(key: string, ours: Version, theirs: Version): { path: string; content: string } | undefined {
    const wanted = fingerprintIn(ours.history.find((version) => theirs.history.includes(version)));
    for (const { path, after } of this.journalOf(key))
      if (after !== null && fingerprintOf(path, after) === wanted) return { path, content: after };
    return undefined;
  }

  /** A note may have been forgotten here before its first sync, while a copy lived on elsewhere. */
  private onceExisted(key: string): boolean {
    return isGeneratedId(key) && revisionOf(this.store.db, key) > 0;
  }

  private wasAbsorbed(key: string): boolean {
    const [lastEdit] = this.journalOf(key);
    return lastEdit?.op === 'merge' || lastEdit?.op === 'move';
  }

  /** Newest first. */
  private journalOf(key: string): FileEdit[] {
    const { db } = this.store;
    return isGeneratedId(key) ? fileEditsOfNote(db, key) : fileEditsAtPath(db, key);
  }
}
