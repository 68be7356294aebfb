import { DAY } from '../../util/time.js';
import type { Database } from '../database.js';

/** Moves the times of jobs back to `now`. One that was queued before the clock went back would wait for it to catch up. */
export function resetFutureJobs(db: Database, now: number): void {
  db.run(
    `UPDATE jobs SET unreadSince = min(unreadSince, :now), lastMessageAt = :now, urgentAt = min(urgentAt, :now), notBefore = 0
     WHERE lastMessageAt > :now OR notBefore > :now + ${DAY}`,
    { now },
  );
}
