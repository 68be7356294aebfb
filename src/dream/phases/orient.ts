import type { Scope } from '../../notes/layout.js';
import { type Counts, covers } from '../records.js';
import type { Workspace } from '../workspace.js';

/** Phase 1. Counts what the dream's snapshot holds. */
export function orient({ snapshot, pages, scopes, dream }: Workspace): Counts {
  const count = (items: Scope[]): number => items.filter((item) => covers(dream, item)).length;
  return { scopes: scopes.length, notes: count(snapshot.filter((note) => !note.pending)), pages: count(pages) };
}
