import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { newNote } from '../../src/notes/note.js';
import { MemoryStore } from '../../src/notes/store.js';
import { parseQuery } from '../../src/search/query.js';
import { Indexer } from '../../src/search/vector/indexer.js';
import { fuseMemory } from '../../src/search/vector/memory-fusion.js';
import { openDatabase } from '../../src/storage/database.js';
import { tempFolder } from '../support/daemon.js';

const scope = { project: 'shop', subagent: null };
const [NEAR, FAR] = [Float32Array.of(1, 0), Float32Array.of(0, 1)];

test('a search by meaning sees vectors that came after the last one, and those of a new model', async () => {
  const folder = tempFolder();
  const db = openDatabase(join(folder, 'dreamd.db'));
  onTestFinished(() => db.close());
  const store = new MemoryStore(db, join(folder, 'memory'), Date.now);
  const draft = store.draft();
  const { id } = draft.put(newNote(scope, 'My car stalled.', draft.now));
  store.commit(draft.edits(), { cause: 'api' });

  const request = { q: 'vehicle', scope, in: 'memories', limit: 10, now: 0 };
  const found = () => fuseMemory(store, request, parseQuery(request.q), NEAR).map((hit) => hit.id);
  function useModel(name, vector) {
    const indexer = new Indexer(store, name, async (texts) => texts.map(() => vector));
    indexer.switchToModel(name);
    return indexer;
  }

  const first = useModel('first', NEAR);
  expect(found()).toEqual([]);
  await first.step();
  expect(found()).toEqual([id]);
  await useModel('second', FAR).step();
  expect(found()).toEqual([]);
});
