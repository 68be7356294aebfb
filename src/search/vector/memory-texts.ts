import type { Note } from '../../notes/note.js';
import type { Page } from '../../notes/page.js';
import type { MemoryReader } from '../../notes/reader.js';
import { summaryVersions } from '../../notes/summary-file.js';
import { taskRecords, withoutReferences } from '../../notes/task-records.js';
import { deleteMemoryVectors, digestsWithVectors } from '../../storage/memory-vectors.js';
import { memoize } from '../../util/collections.js';
import { digest } from '../../util/ids.js';
import { isNote } from '../lexical/memory-search.js';

// Which texts of notes, pages and task records have vectors.

export const textOf = (item: Note | Page): string => (isNote(item) ? item.body : withoutReferences(item.body));

export const digestOf = memoize((item: Note | Page): string => digest(textOf(item)));

const cacheOf = memoize((_: MemoryReader) => ({ version: -1, items: new Map<string, Note | Page>() }));

/** By digest. It is the same map until one of them changes. */
export function memoryTexts(store: MemoryReader): Map<string, Note | Page> {
  const cache = cacheOf(store);
  const version = store.catalog.version + summaryVersions(store).total;
  if (cache.version === version) return cache.items;
  const items = [...store.catalog.notes(), ...store.catalog.pages(), ...taskRecords(store)];
  cache.items = new Map(items.filter((item) => textOf(item).trim()).map((item) => [digestOf(item), item]));
  cache.version = version;
  return cache.items;
}

/** Deletes the vectors of texts that are gone. It needs no model, so erasure and retention call it with embeddings off too. */
export function pruneMemoryVectors(store: MemoryReader): void {
  const stale = digestsWithVectors(store.db).filter((stored) => !memoryTexts(store).has(stored));
  if (stale.length > 0) deleteMemoryVectors(store.db, stale);
}
