import type { Note } from '../notes/note.js';
import type { TaskRecord } from '../notes/task-records.js';
import type { Database } from '../storage/database.js';
import { type Served, servedTo } from '../storage/served.js';
import { memoize, unique } from '../util/collections.js';
import { digest } from '../util/ids.js';

const MAX_UNSAVED = 10_000;

/** A note or a task record. */
export type ServedItem = Pick<Note | TaskRecord, 'id' | 'body'>;

const wordingOf = memoize((item: ServedItem | Note) =>
  digest('saidAt' in item ? `${item.body}\n${item.when ?? ''}` : item.body, 8),
);

/** Whether the session has this item in front of it, in its present wording. */
export const hasCurrentWording = ({ held }: Served, item: ServedItem): boolean => held?.[item.id] === wordingOf(item);

/**
 * What each live session has been given, which only keeps it from getting the same twice. Neither a busy writer nor a
 * full disk may cost a session its context, so a record is held in memory until it has been stored.
 */
export class ServedLog {
  private readonly unsaved = new Map<string, Served>();

  constructor(
    private readonly db: Database,
    private readonly save: (window: string, served: Served) => void,
  ) {}

  read(window: string): Served {
    return this.unsaved.get(window) ?? servedTo(this.db, window);
  }

  /** Changes the record of a context window, and adds `given` to what it holds. */
  record(window: string, change: Partial<Served>, given: ServedItem[] = []): void {
    const served = { ...this.read(window), ...change };
    served.memories = unique([...served.memories, ...given.map(({ id }) => id)]);
    if (given.length > 0) {
      served.held = { ...served.held };
      for (const item of given) served.held[item.id] = wordingOf(item);
    }
    if (this.unsaved.size >= MAX_UNSAVED) this.unsaved.clear();
    this.unsaved.set(window, served);
    this.save(window, served);
  }

  markStored(records: Map<string, Served>): void {
    for (const [window, served] of records) if (this.unsaved.get(window) === served) this.unsaved.delete(window);
  }
}
