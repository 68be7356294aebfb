import type { Logger } from 'pino';
import type { TranscriptWatcher } from '../../agents/transcript-watcher.js';
import type { UsageCounter } from '../../context/usage.js';
import type { Database } from '../../storage/database.js';
import { saveServed } from '../../storage/served.js';
import { explain } from '../../util/errors.js';
import type { Clock } from '../../util/time.js';
import type { ReadEffects } from '../protocol.js';

interface Dependencies {
  db: Database;
  usage: UsageCounter;
  transcriptWatcher: Pick<TranscriptWatcher, 'sync'>;
  clock: Clock;
  log: Logger;
}

/** Returns whether the served records were stored. */
export function recordReads({ db, usage, transcriptWatcher, clock, log }: Dependencies, effects: ReadEffects): boolean {
  for (const project of effects.reads) usage.countRead(project);
  usage.countRecalls(effects.recalls);
  if (effects.hasSessionStarted) transcriptWatcher.sync();
  try {
    if (effects.served.size > 0) saveServed(db, effects.served, clock());
    return true;
  } catch (error) {
    // The status already warns of a full disk.
    if (explain(error).code !== 'storage_failed') log.error({ err: error }, 'cannot record what a session was given');
    return false;
  }
}
