import { EventEmitter, once } from 'node:events';
import PQueue from 'p-queue';
import type { Logger } from 'pino';
import type { Settings } from '../config/settings.js';
import type { ExtractionScheduler } from '../learn/scheduler.js';
import type { HandEdits } from '../notes/hand-edits.js';
import { addDiscardedSteps, deleteDiscardedSteps } from '../storage/discarded-steps.js';
import { plural } from '../text/strings.js';
import { DreamdError, explain } from '../util/errors.js';
import { newId } from '../util/ids.js';
import { iso, yieldToEventLoop } from '../util/time.js';
import { applyDream } from './apply.js';
import { type HeldLock, takeLock } from './lock.js';
import {
  covers,
  type Dream,
  type DreamRequest,
  dreamsWithStatus,
  getDream,
  proposedEdits,
  saveDream,
} from './records.js';
import { type DreamDependencies, runDream } from './run.js';
import { stepKeys } from './steps.js';

export interface DreamerDependencies extends DreamDependencies {
  extraction: Pick<ExtractionScheduler, 'extractWaiting'>;
  handEdits: Pick<HandEdits, 'rescan'>;
  settings: Settings;
  lockPath: string;
  log: Logger;
}

const CANCELED = new Error('canceled');
const INTERRUPTED = new DreamdError(
  'unavailable',
  'The daemon stopped during this dream, which changed nothing.',
  'Start another dream.',
);

/** Runs dreams one at a time, under the lock. Pending dreams are stored, and so outlast a restart. */
export class Dreamer {
  private running: { id: string; controller: AbortController } | undefined;
  private readonly queue = new PQueue({ concurrency: 1 });
  private isStopped = false;
  private readonly ended = new EventEmitter().setMaxListeners(0);

  constructor(private readonly dependencies: DreamerDependencies) {}

  get isRunning(): boolean {
    return this.running !== undefined;
  }

  /** Whether a dream, or the applying of one, is running or queued. */
  get isBusy(): boolean {
    return this.queue.size + this.queue.pending > 0;
  }

  start(): void {
    const { db } = this.dependencies.store;
    for (const dream of dreamsWithStatus(db, 'running')) this.recordFailure(dream, INTERRUPTED);
    for (const { id } of dreamsWithStatus(db, 'pending')) this.enqueue(id);
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    this.running?.controller.abort(INTERRUPTED);
    await this.queue.onIdle();
  }

  /** Queues a dream. Throws `dream_locked` if another process holds the lock. */
  async request(request: DreamRequest): Promise<Dream> {
    const { store, settings, clock, model } = this.dependencies;
    store.assertWritable();
    if (!this.isBusy) await this.withLock(() => undefined);
    const dream: Dream = {
      id: newId('d'),
      status: 'pending',
      outcome: null,
      ...request,
      review: request.review || settings['dream.review'],
      phases: [],
      extractions: [],
      change: null,
      guard: [],
      skipped: [],
      warnings: request.instructions && !model.isOn ? ['The rules engine does not read instructions.'] : [],
      conflicts: [],
      error: null,
      createdAt: iso(clock()),
      finishedAt: null,
    };
    saveDream(store.db, dream);
    this.enqueue(dream.id);
    return dream;
  }

  /** The dream once it is over, or as it stands when the daemon stops. */
  async finished(id: string): Promise<Dream> {
    const { status } = getDream(this.dependencies.store.db, id);
    if ((status === 'pending' || status === 'running') && !this.isStopped) await once(this.ended, id);
    return getDream(this.dependencies.store.db, id);
  }

  async cancel(id: string): Promise<Dream> {
    const dream = getDream(this.dependencies.store.db, id);
    if (this.running?.id === id) this.running.controller.abort(CANCELED);
    else if (dream.status === 'pending') this.recordFailure(dream, CANCELED);
    else if (dream.status !== 'canceled') {
      throw new DreamdError(
        'conflict',
        `Dream ${id} has already ${dream.status}.`,
        'Discard its proposal, or revert its change.',
      );
    }
    return this.finished(id);
  }

  apply(id: string): Promise<Dream> {
    const { store, bulkWork } = this.dependencies;
    this.getProposed(id);
    return this.withLock((lock) =>
      bulkWork.run(() => {
        // It may have been discarded or replaced while this call waited for the lock.
        const dream = this.getProposed(id);
        const edits = proposedEdits(store.db, id);
        // The person now approves these steps, even if they discarded them before.
        return applyDream(store, dream, edits, lock, () => deleteDiscardedSteps(store.db, stepKeys(edits)));
      }),
    );
  }

  discard(id: string): Dream {
    const dream: Dream = { ...this.getProposed(id), outcome: 'discarded' };
    const { db } = this.dependencies.store;
    db.transaction(() => {
      addDiscardedSteps(db, stepKeys(proposedEdits(db, id)), iso(this.dependencies.clock()));
      saveDream(db, dream);
    });
    return dream;
  }

  private getProposed(id: string): Dream {
    const dream = getDream(this.dependencies.store.db, id);
    if (dream.outcome === 'proposed') return dream;
    throw new DreamdError(
      'conflict',
      `Dream ${id} is ${dream.outcome ?? dream.status}, not waiting for review.`,
      'Start another dream with review.',
    );
  }

  /** Waits for this process's earlier work, and then runs `work` under the lock that other processes see. */
  private withLock<Result>(work: (lock: HeldLock) => Result | Promise<Result>): Promise<Result> {
    const { store, lockPath, settings } = this.dependencies;
    return this.queue.add(async () => {
      const lock = await takeLock(store.db, lockPath, settings['dream.lockReclaim']);
      try {
        return await work(lock);
      } finally {
        lock.release();
      }
    });
  }

  private enqueue(id: string): void {
    this.withLock((lock) => this.run(id, lock))
      .catch((error: unknown) => {
        const dream = getDream(this.dependencies.store.db, id);
        if (dream.status === 'pending' || dream.status === 'running') this.recordFailure(dream, error);
      })
      .catch((error: unknown) => this.dependencies.log.error({ err: error }, 'cannot record the end of a dream'))
      .finally(() => this.ended.emit(id));
  }

  private async run(id: string, lock: HeldLock): Promise<void> {
    const { store, extraction, handEdits } = this.dependencies;
    await yieldToEventLoop();
    const dream = getDream(store.db, id);
    if (dream.status !== 'pending' || this.isStopped) return;
    const controller = new AbortController();
    this.running = { id, controller };
    try {
      dream.status = 'running';
      saveDream(store.db, dream);
      await handEdits.rescan();
      if (dream.trigger === 'manual') {
        const { changes, failed } = await extraction.extractWaiting(
          (session) => covers(dream, session) && (dream.sessions?.includes(session.id) ?? true),
          controller.signal,
        );
        dream.extractions = changes;
        if (failed > 0)
          dream.warnings.push(`${plural(failed, 'waiting session')} could not be read: see "dreamd status".`);
      }
      await runDream(this.dependencies, dream, lock, controller.signal);
    } finally {
      this.running = undefined;
    }
  }

  /** Records that a dream was canceled or has failed. */
  private recordFailure(dream: Dream, cause: unknown): void {
    const { code, message, hint } = explain(cause);
    const isCanceled = cause === CANCELED;
    if (!isCanceled) this.dependencies.log.warn({ dream: dream.id, err: cause }, 'a dream failed');
    const error = isCanceled ? null : { code, message, hint };
    saveDream(this.dependencies.store.db, {
      ...dream,
      status: isCanceled ? 'canceled' : 'failed',
      error,
      finishedAt: iso(this.dependencies.clock()),
    });
    if (dream.status === 'pending') this.ended.emit(dream.id);
  }
}
