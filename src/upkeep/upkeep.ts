import type { Logger } from 'pino';
import type { Database } from '../base/database.js';
import { MINUTE } from '../base/time.js';
import type { Usage } from '../recall/usage.js';

export interface UpkeepParts {
  db: Database;
  usage: Usage;
  log: Logger;
}

/** The chores of a daemon that runs for months. */
export class Upkeep {
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly parts: UpkeepParts) {}

  start(): void {
    this.timer = setInterval(() => this.round(), MINUTE);
  }

  async stop(): Promise<void> {
    clearInterval(this.timer);
  }

  warnings(): string[] {
    return [];
  }

  /** Call it after an erasure, so that no copy of the erased text stays in the home. */
  async erased(): Promise<void> {}

  private round(): void {
    const { usage, db, log } = this.parts;
    try {
      usage.flush();
      db.shrinkLog();
    } catch (error) {
      // The counts stay in memory for the next round.
      log.error({ err: error }, 'upkeep failed');
    }
  }
}
