import {
  areMessagesClean,
  erasureCount,
  hasNoPast,
  isScrubOwed,
  markMessagesClean,
  markScrubbed,
  trackMessageChanges,
} from '../storage/erasures.js';
import { ifStorageAllows } from '../util/files.js';
import { DERIVED_STORES } from './derived-stores.js';
import type { ScrubTarget } from './leftovers.js';

/** The last stage of erasure. What it owes is recorded in SQLite, so that outlives a crash. */
export class Scrub {
  /** The count of erasures at the last rewrite, so that waiting for a reader does not repeat it. */
  private rewrittenAt = 0;

  /** Make it before anything can change a message. */
  constructor(private readonly target: ScrubTarget) {
    trackMessageChanges(target.db);
  }

  /** Records that a new database has nothing to scrub. Without that, its first purge would rewrite all of it. */
  start(): void {
    const { db } = this.target;
    if (!areMessagesClean(db) && hasNoPast(db)) ifStorageAllows(() => markMessagesClean(db));
  }

  get isOwed(): boolean {
    return isScrubOwed(this.target.db);
  }

  /** Returns false while another connection reads the database, which keeps old pages alive in the write-ahead log. */
  run(): boolean {
    const { db } = this.target;
    if (!this.isOwed) return true;
    const count = erasureCount(db);
    if (this.rewrittenAt < count) {
      if (!db.shrinkLog()) return false;
      // Remains of messages may hold a note's words, so a purge then needs the same scrub as a session.
      const kind = areMessagesClean(db) ? 'note' : 'session';
      for (const derived of DERIVED_STORES) if (derived.stage === 'scrub') derived[kind](this.target);
      this.rewrittenAt = count;
    }
    if (!db.shrinkLog()) return false;
    markScrubbed(db);
    return true;
  }
}
