import cron, { type ScheduledTask } from 'node-cron';
import { DreamdError } from '../base/errors.js';
import { MINUTE } from '../base/time.js';
import type { Dreamer, DreamerParts } from './dreamer.js';
import { dueScopes } from './gates.js';

const DUE_KEY = 'dream due';

/**
 * Starts dreams when the schedule has come. node-cron skips a run that falls in sleep or downtime, so the next due
 * time is stored, and compared with the clock at start, on waking and every minute.
 */
export class Schedule {
  private task: ScheduledTask | undefined;
  private timer: NodeJS.Timeout | undefined;
  private check: Promise<void> | undefined;

  constructor(
    private readonly dreamer: Dreamer,
    private readonly parts: Pick<DreamerParts, 'store' | 'settings' | 'clock' | 'usage' | 'log'>,
  ) {}

  get next(): string | null {
    return this.task?.getNextRun()?.toISOString() ?? null;
  }

  start(): void {
    const expression = this.parts.settings['dream.schedule'];
    if (expression === 'off') return;
    this.task = cron.schedule(expression, () => this.tick(true), { suppressMissedWarning: true });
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
    this.check ??= this.dreamIfDue(hasCome)
      .catch((error: unknown) => {
        // The due time has not moved, so the next tick tries again.
        this.parts.log[error instanceof DreamdError ? 'info' : 'error'](
          { err: error },
          'a scheduled dream has to wait',
        );
      })
      .finally(() => {
        this.check = undefined;
      });
  }

  private async dreamIfDue(hasCome: boolean): Promise<void> {
    const { store, settings, clock, usage } = this.parts;
    const due = store.db.state(DUE_KEY);
    if (hasCome || (due && Date.parse(due) <= clock())) {
      if (this.dreamer.isBusy) return;
      usage.flush();
      for (const scope of dueScopes(store.db, settings['dream.minSessions'], clock())) {
        await this.dreamer.request({ trigger: 'schedule', scope, sessions: null, instructions: null, review: false });
      }
    }
    const next = this.next;
    if (next && next !== due) store.db.setState(DUE_KEY, next);
  }
}
