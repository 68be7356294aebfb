import type { Note } from '../../notes/note.js';
import type { Page } from '../../notes/page.js';
import type { Database } from '../../storage/database.js';
import { vectorsOfDigests } from '../../storage/memory-vectors.js';
import type { PassageVector } from '../../storage/passage-vector.js';
import { groupBy } from '../../util/collections.js';
import { digestOf } from './memory-texts.js';
import { STORED_MODEL } from './stored-model.js';

// Every search compares the query with every note in its scopes. Reading the vectors takes longer than
// comparing them, so they are kept for as long as their note lives. A text's vectors change only with the model.

type VectorsByItem = WeakMap<Note | Page, PassageVector[]>;

const caches = new WeakMap<Database, { fingerprint: string | undefined; vectors: VectorsByItem }>();

function cacheFor(db: Database): VectorsByItem {
  const fingerprint = db.state(STORED_MODEL.fingerprint);
  const cache = caches.get(db);
  if (cache && cache.fingerprint === fingerprint) return cache.vectors;
  const vectors: VectorsByItem = new WeakMap();
  caches.set(db, { fingerprint, vectors });
  return vectors;
}

/** The result has at least these items, except those that still wait for their vectors. */
export function vectorsOfItems(db: Database, items: (Note | Page)[]): Pick<VectorsByItem, 'get'> {
  const cache = cacheFor(db);
  const missing = items.filter((item) => !cache.has(item));
  const stored = groupBy(vectorsOfDigests(db, missing.map(digestOf)), ({ digest }) => digest);
  for (const item of missing) {
    const passages = stored.get(digestOf(item));
    if (passages) cache.set(item, passages);
  }
  return cache;
}
