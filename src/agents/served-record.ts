import type { Recalled } from '../context/close-matches.js';
import { isNote } from '../search/lexical/memory-search.js';
import type { Database } from '../storage/database.js';
import { type Served, saveServed, servedTo } from '../storage/served.js';
import { memoize, unique } from '../util/collections.js';
import { ifStorageAllows } from '../util/files.js';
import { digest } from '../util/ids.js';

// What a session was served only keeps it from getting the same twice. A full disk must not cost it its context, so
// what cannot be stored is held in memory.

const MAX_UNSAVED = 1000;
const unsavedOf = memoize((_: Database) => new Map<string, Served>());

const versionOf = memoize((item: Recalled) => digest(isNote(item) ? `${item.body}\n${item.when ?? ''}` : item.body, 8));

/** Whether the session has this item in front of it, in its present wording. */
export const holds = ({ held }: Served, item: Recalled): boolean => held?.[item.id] === versionOf(item);

export const readServed = (db: Database, session: string): Served =>
  unsavedOf(db).get(session) ?? servedTo(db, session);

/** Changes what is on record for a session, and adds `given` to what it holds. */
export function recordServed(
  db: Database,
  session: string,
  change: Partial<Served>,
  given: Recalled[],
  now: number,
): void {
  const known = { ...readServed(db, session), ...change };
  const served = {
    ...known,
    memories: unique([...known.memories, ...given.map(({ id }) => id)]),
    held:
      given.length > 0
        ? { ...known.held, ...Object.fromEntries(given.map((item) => [item.id, versionOf(item)])) }
        : known.held,
  };
  const unsaved = unsavedOf(db);
  if (unsaved.size >= MAX_UNSAVED) unsaved.clear();
  unsaved.set(session, served);
  ifStorageAllows(() => {
    saveServed(db, session, served, now);
    unsaved.delete(session);
  });
}
