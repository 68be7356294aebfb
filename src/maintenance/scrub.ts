import { rmSync } from 'node:fs';
import type { Home } from '../config/home.js';
import type { Database } from '../storage/database.js';
import { erasureCount } from '../storage/erasures.js';
import { eraseDeleted } from '../storage/search-index/write.js';
import { DreamdError } from '../util/errors.js';
import { sizeOf } from '../util/files.js';
import { freeBytes, megabytes } from './faults.js';

const SCRUBBED_KEY = 'erasures scrubbed';

/** Removes the copies of erased text that no query can see. What is owed is in SQLite, so it outlives a crash. */
export class Scrub {
  private rewrittenAt = 0;

  constructor(
    private readonly db: Database,
    private readonly home: Home,
  ) {}

  get isOwed(): boolean {
    return erasureCount(this.db) > Number(this.db.state(SCRUBBED_KEY) ?? 0);
  }

  /** Returns false while another program reads the database, which keeps its old pages alive. */
  run(): boolean {
    const { db, home } = this;
    if (!this.isOwed) return true;
    const count = erasureCount(db);
    rmSync(home.backups, { recursive: true, force: true });
    if (this.rewrittenAt < count) {
      if (!db.shrinkLog()) return false;
      this.assertRoom();
      eraseDeleted(db);
      // secure_delete zeroes a row where it lies, but not where it lay before SQLite moved it within a page.
      db.run('VACUUM');
      this.rewrittenAt = count;
    }
    if (!db.shrinkLog()) return false;
    db.setState(SCRUBBED_KEY, String(count));
    return true;
  }

  /** A rewrite passes through a scratch file and the log. One that cannot succeed must not fill the disk each minute. */
  private assertRoom(): void {
    const needed = 2 * sizeOf(this.home.database);
    if (freeBytes(this.home) < needed)
      throw new DreamdError('storage_failed', `Rewriting the database needs ${megabytes(needed)} of free space.`, '');
  }
}
