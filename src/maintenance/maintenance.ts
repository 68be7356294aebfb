import { setTimeout as sleep } from 'node:timers/promises';
import PQueue from 'p-queue';
import type { Logger } from 'pino';
import type { Usage } from '../context/usage.js';
import { finishErasures } from '../erasure/erase.js';
import { Scrub } from '../erasure/scrub.js';
import { upgradeIndex } from '../search/lexical/rebuild.js';
import { resetFutureJobs } from '../storage/jobs/clock.js';
import { unfinishedErasures } from '../storage/unfinished-erasures.js';
import type { BulkWork } from '../util/bulk-work.js';
import { DreamdError, explain } from '../util/errors.js';
import { HOUR, MINUTE } from '../util/time.js';
import { ClockWatch, describeJump } from './clock-watch.js';
import { type Expired, expire, type RetentionDependencies } from './retention.js';
import { storageWarnings } from './storage-warnings.js';

export interface MaintenanceDependencies extends RetentionDependencies {
  usage: Pick<Usage, 'flush'>;
  log: Logger;
  bulkWork: Pick<BulkWork, 'run'>;
}

/** How long an erasure waits for a backup, or another reader of the database, to finish. Most reads take milliseconds. */
const READER_WAIT = { totalMs: 5000, retryMs: 20 };
const SCRUBBING = 'Scrubbing erased text';
const NOT_SCRUBBED = 'Erased text is no longer served, but may still be in the files of the database.';

/** The chores of a daemon that runs for months. */
export class Maintenance {
  private timer: NodeJS.Timeout | undefined;
  private readonly stopping = new AbortController();
  private readonly clockWatch: ClockWatch;
  private readonly scrub: Scrub;
  /** By chore: why its last run failed. */
  private readonly failures = new Map<string, string>();
  private readonly retentionRuns = new PQueue({ concurrency: 1 });
  private upgrading: Promise<void> | undefined;
  private expiredAt = Number.NEGATIVE_INFINITY;

  constructor(private readonly dependencies: MaintenanceDependencies) {
    const { db, home, clock, log } = dependencies;
    this.scrub = new Scrub({ db, home });
    this.clockWatch = new ClockWatch(db, clock, (by) =>
      log.warn({ seconds: Math.round(by / 1000) }, 'the clock jumped'),
    );
  }

  start(): void {
    const { db, store, log, bulkWork } = this.dependencies;
    this.clockWatch.check();
    try {
      finishErasures(store);
    } catch (error) {
      // The status warns of it.
      log.error({ err: error }, 'cannot finish an erasure');
    }
    this.chore(SCRUBBING, () => {
      this.scrub.start();
      return this.scrubIfOwed();
    });
    this.upgrading = this.chore('Upgrading the search index', () =>
      bulkWork.run(() => upgradeIndex(db, this.stopping.signal)),
    );
    this.timer = setTimeout(() => this.round(), 0);
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    clearTimeout(this.timer);
    await Promise.all([this.retentionRuns.onIdle(), this.upgrading]);
  }

  warnings(): string[] {
    return [
      ...storageWarnings(this.dependencies),
      ...this.clockWarnings(),
      ...unfinishedErasures(this.dependencies.db).map(
        ({ kind, id }) =>
          `The erasure of ${kind} "${id}" was cut off, so its text is still in the home. Ask for it again, or restart dreamd.`,
      ),
      ...(this.scrub.isOwed ? [`${NOT_SCRUBBED} dreamd tries again each minute.`] : []),
      ...this.failures.values(),
    ];
  }

  /** Call it after an erasure, so that no copy of the erased text stays in the home. */
  async scrubAfterErasure(): Promise<void> {
    try {
      for (let waited = 0; !(await this.scrubIfOwed()); waited += READER_WAIT.retryMs) {
        if (waited < READER_WAIT.totalMs) await sleep(READER_WAIT.retryMs);
        if (waited >= READER_WAIT.totalMs || this.stopping.signal.aborted)
          throw new DreamdError('unavailable', 'Another program is reading it.', '');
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

  /** Applies retention now, even after a jump of the clock: a person who asks for it takes the time to be right. */
  expire(): Promise<Expired> {
    const { dependencies, stopping } = this;
    return this.retentionRuns.add(() => dependencies.bulkWork.run(() => expire(dependencies, stopping.signal)));
  }

  /** Resolves to false while a reader of the database holds the scrub up. */
  private async scrubIfOwed(): Promise<boolean> {
    return !this.scrub.isOwed || this.dependencies.bulkWork.run(() => this.scrub.run());
  }

  private clockWarnings(): string[] {
    const jump = this.clockWatch.check();
    if (!jump) return [];
    const warning = `${describeJump(jump)} If that is wrong, set it right.`;
    if (this.lifetimes().length > 0)
      return [`${warning} Retention waits until dreamd has run for a day, or for "dreamd expire".`];
    const mayHaveBeenOff = jump.isGap && jump.by >= 0;
    return mayHaveBeenOff ? [] : [warning];
  }

  /** The retention settings that are on, in milliseconds. */
  private lifetimes(): number[] {
    const { settings } = this.dependencies;
    return [settings['retention.transcripts'], settings['retention.toolResults']].filter((ms) => ms !== null);
  }

  private round(): void {
    const { usage, db, clock, log } = this.dependencies;
    const lifetimes = this.lifetimes();
    this.timer = setTimeout(() => this.round(), Math.max(1000, Math.min(MINUTE, ...lifetimes)));
    const jump = this.clockWatch.check();
    this.chore('Counting reads', () => usage.flush());
    this.chore('Following the clock', () => {
      this.clockWatch.save();
      resetFutureJobs(db, clock());
    });
    this.chore(SCRUBBING, () => this.scrubIfOwed());
    this.chore('Shrinking the write-ahead log', () => db.shrinkLog());

    const isRetentionDue = lifetimes.length > 0 && performance.now() - this.expiredAt >= Math.min(HOUR, ...lifetimes);
    if (jump || !isRetentionDue) return;
    this.expiredAt = performance.now();
    this.chore('Retention', async () => {
      const expired = await this.expire();
      if (expired.messages + expired.toolResults > 0) log.info(expired, 'retention removed old text');
    });
  }

  /** A chore that fails holds up no other, and is tried again in its next round. */
  private async chore(name: string, work: () => unknown): Promise<void> {
    try {
      await work();
      this.failures.delete(name);
    } catch (error) {
      if (!this.failures.has(name)) this.dependencies.log.error({ err: error, chore: name }, 'maintenance failed');
      this.failures.set(name, `${name} failed: ${explain(error).message}`);
    }
  }
}
