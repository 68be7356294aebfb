import cron, { type ScheduledTask } from 'node-cron';
import { type Clock, MINUTE } from './time.js';

export interface Job {
  /** A cron line, or "off". */
  expression: string;
  /** Where the next due time is stored. */
  key: string;
  /** If it returns false or throws, the due time does not move, and the next tick tries again. */
  run(): Promise<boolean>;
  onError(error: unknown): void;
}

/** Where due times are kept between runs of the daemon. */
export interface StateStore {
  state(key: string): string | undefined;
  setState(key: string, value: string): void;
}

/**
 * Runs a job when its schedule has come. node-cron skips a run that falls in sleep or downtime, so the next due time
 * is stored, and compared with the clock at start, on waking and every minute.
 */
export class Recurring {
  private task: ScheduledTask | undefined;
  private timer: NodeJS.Timeout | undefined;
  private check: Promise<void> | undefined;

  constructor(
    private readonly db: StateStore,
    private readonly clock: Clock,
    private readonly job: Job,
  ) {}

  get next(): string | null {
    return this.task?.getNextRun()?.toISOString() ?? null;
  }

  start(): void {
    if (this.job.expression === 'off') return;
    this.task = cron.schedule(this.job.expression, () => this.tick(true), { suppressMissedWarning: true });
    this.task.on('execution:missed', () => this.tick(false));
    this.timer = setInterval(() => this.tick(false), MINUTE);
    this.tick(false);
  }

  async stop(): Promise<void> {
    clearInterval(this.timer);
    await this.task?.destroy();
    this.task = undefined;
  }

  private tick(hasCome: boolean): void {
    this.check ??= this.runIfDue(hasCome)
      .catch(this.job.onError)
      .finally(() => {
        this.check = undefined;
      });
  }

  private async runIfDue(hasCome: boolean): Promise<void> {
    const due = this.db.state(this.job.key);
    const isDue = hasCome || (due && Date.parse(due) <= this.clock());
    if (isDue && !(await this.job.run())) return;
    const next = this.next;
    if (next && next !== due) this.db.setState(this.job.key, next);
  }
}
