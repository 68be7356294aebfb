import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { Usage } from '../context/usage.js';
import { finishErasures } from '../erasure/erase.js';
import { upgradeIndex } from '../search/lexical/rebuild.js';
import { erasureWarnings } from '../storage/unfinished-erasures.js';
import { DreamdError, explain } from '../util/errors.js';
import { DAY, HOUR, MINUTE } from '../util/time.js';
import { ClockWatch, describeJump } from './clock-watch.js';
import { storageWarnings } from './faults.js';
import { type Expired, expire, type RetentionParts } from './retention.js';
import { Scrub } from './scrub.js';

export interface MaintenanceParts extends RetentionParts {
  usage: Usage;
  log: Logger;
}

/** How long an erasure waits for a backup, or another reader of the database, to finish. */
const READER_WAIT = { tries: 50, ms: 100 };
const SCRUBBING = 'Scrubbing erased text';
const NOT_SCRUBBED = 'Erased text is no longer served, but may still be in the files of the database.';

/** The chores of a daemon that runs for months. */
export class Maintenance {
  private timer: NodeJS.Timeout | undefined;
  private readonly stopping = new AbortController();
  private readonly clockWatch: ClockWatch;
  private readonly scrub: Scrub;
  private readonly failures = new Map<string, string>();
  private expiring: Promise<unknown> = Promise.resolve();
  private upgrading: Promise<void> | undefined;
  private expiredAt = Number.NEGATIVE_INFINITY;

  constructor(private readonly parts: MaintenanceParts) {
    const { db, home, clock, log } = parts;
    this.scrub = new Scrub(db, home);
    this.clockWatch = new ClockWatch(db, clock, (by) =>
      log.warn({ seconds: Math.round(by / 1000) }, 'the clock jumped'),
    );
  }

  start(): void {
    this.clockWatch.check();
    try {
      finishErasures(this.parts.store);
    } catch (error) {
      // The status warns of it.
      this.parts.log.error({ err: error }, 'cannot finish an erasure');
    }
    this.chore(SCRUBBING, () => this.scrub.run());
    this.upgrading = this.chore('Upgrading the search index', () => upgradeIndex(this.parts.db, this.stopping.signal));
    this.timer = setTimeout(() => this.round(), 0);
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    clearTimeout(this.timer);
    await Promise.all([this.expiring, this.upgrading]);
  }

  warnings(): string[] {
    const jump = this.clockWatch.check();
    const held =
      this.lifetimes().length > 0 ? ' Retention waits until dreamd has run for a day, or for "dreamd expire".' : '';
    return [
      ...storageWarnings(this.parts),
      ...(jump && (held || !jump.isGap || jump.by < 0)
        ? [`${describeJump(jump)} If that is wrong, set it right.${held}`]
        : []),
      ...erasureWarnings(this.parts.db),
      ...(this.scrub.isOwed ? [`${NOT_SCRUBBED} dreamd tries again each minute.`] : []),
      ...this.failures.values(),
    ];
  }

  /** Call it after an erasure, so that no copy of the erased text stays in the home. */
  async erased(): Promise<void> {
    try {
      for (let tries = 1; !this.scrub.run(); tries++) {
        if (tries === READER_WAIT.tries || this.stopping.signal.aborted)
          throw new DreamdError('unavailable', 'Another program is reading it.', '');
        await sleep(READER_WAIT.ms);
      }
    } catch (error) {
      const { code, message } = explain(error);
      throw new DreamdError(
        code,
        `${NOT_SCRUBBED} ${message}`,
        'dreamd tries again each minute. Its status warns until then.',
      );
    }
  }

  /** Applies retention now. A person who asks for it vouches for the clock. */
  expire(): Promise<Expired> {
    const result = this.expiring.then(() => expire(this.parts, this.stopping.signal));
    this.expiring = result.catch(() => undefined);
    return result;
  }

  private lifetimes(): number[] {
    const { settings } = this.parts;
    return [settings['retention.transcripts'], settings['retention.toolResults']].filter((ms) => ms !== null);
  }

  private round(): void {
    const { usage, db, log } = this.parts;
    this.timer = setTimeout(() => this.round(), Math.max(1000, Math.min(MINUTE, ...this.lifetimes())));
    const jump = this.clockWatch.check();
    this.chore('Counting reads', () => usage.flush());
    this.chore('Following the clock', () => {
      this.clockWatch.save();
      this.unstickJobs();
    });
    this.chore(SCRUBBING, () => this.scrub.run());
    this.chore('Shrinking the write-ahead log', () => db.shrinkLog());
    const lifetimes = this.lifetimes();
    if (jump || lifetimes.length === 0 || performance.now() - this.expiredAt < Math.min(HOUR, ...lifetimes)) return;
    this.expiredAt = performance.now();
    this.chore('Retention', async () => {
      const expired = await this.expire();
      if (expired.messages + expired.toolResults > 0) log.info(expired, 'retention removed old text');
    });
  }

  /** A job that was queued before the clock went back would wait until it has caught up. */
  private unstickJobs(): void {
    this.parts.db.run(
      `UPDATE jobs SET unreadSince = min(unreadSince, :now), lastMessageAt = :now, urgentAt = min(urgentAt, :now), notBefore = 0
       WHERE lastMessageAt > :now OR notBefore > :now + ${DAY}`,
      { now: this.parts.clock() },
    );
  }

  /** A chore that fails holds up no other, and is tried again in its next round. */
  private async chore(name: string, work: () => unknown): Promise<void> {
    try {
      await work();
      this.failures.delete(name);
    } catch (error) {
      if (!this.failures.has(name)) this.parts.log.error({ err: error, chore: name }, 'upkeep failed');
      this.failures.set(name, `${name} failed: ${explain(error).message}`);
    }
  }
}
