import type { Scope } from '../memory/layout.js';
import type { Note } from '../memory/note.js';
import type { MemoryStore } from '../memory/store.js';
import { search } from './search.js';

export function goalMatches(store: MemoryStore, { goal, scope }: { goal: string; scope: Scope }): Note[] {
  return search(store, { q: goal, scope, in: 'memories', limit: 50 }).flatMap(
    (hit) => store.catalog.note(hit.id) ?? [],
  );
}
