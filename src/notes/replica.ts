import { join } from 'node:path';
import type { Database } from '../storage/database.js';
import { filesChangedAfter } from '../storage/files.js';
import { lastChangePk } from '../storage/journal/changes.js';
import { readText } from '../util/files.js';
import { Catalog } from './catalog.js';
import type { MemoryReader, Snapshots } from './reader.js';

/** A catalog that follows the changesets which another connection commits. Use it only inside a read transaction. */
class FollowingCatalog extends Catalog {
  private changeset = lastChangePk(this.db) ?? 0;

  catchUp(): void {
    const latest = lastChangePk(this.db) ?? 0;
    if (latest === this.changeset) return;
    const rows = filesChangedAfter(this.db, this.changeset);
    // Removals go first, since a note that has moved keeps its id.
    for (const { path, exists } of rows) if (!exists) this.drop(path);
    for (const row of rows.filter(({ exists }) => exists)) {
      // The file may have been removed and made again, as a note with another id.
      const oldId = this.files.get(row.path)?.note?.id;
      if (oldId !== undefined && oldId !== JSON.parse(row.note ?? '{}').id) this.drop(row.path);
      this.putStored(row);
    }
    this.changeset = latest;
  }
}

/**
 * Memory as the serving thread sees it, through a connection that only reads. A changeset is one SQLite transaction, and
 * each snapshot first takes in those that were committed. So it sees every acknowledged write, and never half of one.
 */
export class MemoryReplica implements MemoryReader, Snapshots {
  readonly catalog: FollowingCatalog;

  constructor(
    readonly db: Database,
    private readonly root: string,
  ) {
    this.catalog = db.readTransaction(() => new FollowingCatalog(db));
  }

  read(path: string): string | null {
    return readText(join(this.root, path));
  }

  snapshot<Result>(work: (memory: MemoryReader) => Result): Result {
    return this.db.readTransaction(() => {
      this.catalog.catchUp();
      return work(this);
    });
  }

  /** The writer has found a file to be broken or missing, or whole again. */
  setHidden(path: string, isHidden: boolean): void {
    this.snapshot(() => {
      const file = this.catalog.files.get(path);
      if (isHidden) this.catalog.hide(path);
      else if (file) this.catalog.put(file);
    });
  }
}
