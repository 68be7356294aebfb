import { EventEmitter, once } from 'node:events';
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
import { covers, type Dream, type DreamRequest, dreamsWithStatus, getDream, proposalOf, saveDream } from './records.js';
import { type DreamParts, runDream } from './run.js';
import { keysOf } from './steps.js';

export interface DreamerParts extends DreamParts {
  extractor: ExtractionScheduler;
  handEdits: HandEdits;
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

/** Runs dreams one at a time, under the lock. The queue is the pending rows of the `dreams` table. */
export class Dreamer {
  private running: { id: string; controller: AbortController } | undefined;
  private turn: Promise<unknown> = Promise.resolve();
  private turnsWaiting = 0;
  private isStopped = false;
  private readonly ended = new EventEmitter().setMaxListeners(0);

  constructor(private readonly parts: DreamerParts) {}

  get isRunning(): boolean {
    return this.running !== undefined;
  }

  get isBusy(): boolean {
    return this.turnsWaiting > 0;
  }

  start(): void {
    const { db } = this.parts.store;
    for (const dream of dreamsWithStatus(db, 'running')) this.end(dream, INTERRUPTED);
    for (const { id } of dreamsWithStatus(db, 'pending')) this.queue(id);
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    this.running?.controller.abort(INTERRUPTED);
    await this.turn;
  }

  /** Queues a dream. Throws `dream_locked` if another process holds the lock. */
  async request(request: DreamRequest): Promise<Dream> {
    const { store, settings, clock, model } = this.parts;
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
    this.queue(dream.id);
    return dream;
  }

  /** The dream once it is over, or as it stands when the daemon stops. */
  async finished(id: string): Promise<Dream> {
    const { status } = getDream(this.parts.store.db, id);
    if ((status === 'pending' || status === 'running') && !this.isStopped) await once(this.ended, id);
    return getDream(this.parts.store.db, id);
  }

  async cancel(id: string): Promise<Dream> {
    const dream = getDream(this.parts.store.db, id);
    if (this.running?.id === id) this.running.controller.abort(CANCELED);
    else if (dream.status === 'pending') this.end(dream, CANCELED);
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
    const { store } = this.parts;
    this.proposed(id);
    return this.withLock((lock) => {
      const edits = proposalOf(store.db, id);
      return applyDream(store, this.proposed(id), edits, lock, () => deleteDiscardedSteps(store.db, keysOf(edits)));
    });
  }

  discard(id: string): Dream {
    const dream: Dream = { ...this.proposed(id), outcome: 'discarded' };
    const { db } = this.parts.store;
    db.transaction(() => {
      addDiscardedSteps(db, keysOf(proposalOf(db, id)), iso(this.parts.clock()));
      saveDream(db, dream);
    });
    return dream;
  }

  private proposed(id: string): Dream {
    const dream = getDream(this.parts.store.db, id);
    if (dream.outcome === 'proposed') return dream;
    throw new DreamdError(
      'conflict',
      `Dream ${id} is ${dream.outcome ?? dream.status}, not waiting for review.`,
      'Start another dream with review.',
    );
  }

  /** Takes this process's turn, then the lock. */
  private withLock<Result>(work: (lock: HeldLock) => Result | Promise<Result>): Promise<Result> {
    const { store, lockPath, settings } = this.parts;
    this.turnsWaiting++;
    const result = this.turn
      .then(async () => {
        const lock = await takeLock(store.db, lockPath, settings['dream.lockReclaim']);
        try {
          return await work(lock);
        } finally {
          lock.release();
        }
      })
      .finally(() => this.turnsWaiting--);
    this.turn = result.catch(() => undefined);
    return result;
  }

  private queue(id: string): void {
    this.withLock((lock) => this.run(id, lock))
      .catch((error: unknown) => {
        const dream = getDream(this.parts.store.db, id);
        if (dream.status === 'pending' || dream.status === 'running') this.end(dream, error);
      })
      .catch((error: unknown) => this.parts.log.error({ err: error }, 'cannot record the end of a dream'))
      .finally(() => this.ended.emit(id));
  }

  private async run(id: string, lock: HeldLock): Promise<void> {
    const { store, extractor, handEdits } = this.parts;
    await yieldToEventLoop();
    const dream = getDream(store.db, id);
    if (dream.status !== 'pending' || this.isStopped) return;
    const controller = new AbortController();
    this.running = { id, controller };
    try {
      dream.status = 'running';
      saveDream(store.db, dream);
      await handEdits.sweep();
      if (dream.trigger === 'manual') {
        const { changes, failed } = await extractor.extractWaiting(
          (session) => covers(dream, session) && (dream.sessions?.includes(session.id) ?? true),
          controller.signal,
        );
        dream.extractions = changes;
        if (failed > 0)
          dream.warnings.push(`${plural(failed, 'waiting session')} could not be read: see "dreamd status".`);
      }
      await runDream(this.parts, dream, lock, controller.signal);
    } finally {
      this.running = undefined;
    }
  }

  private end(dream: Dream, cause: unknown): void {
    const { code, message, hint } = explain(cause);
    const isCanceled = cause === CANCELED;
    if (!isCanceled) this.parts.log.warn({ dream: dream.id, err: cause }, 'a dream failed');
    const error = isCanceled ? null : { code, message, hint };
    saveDream(this.parts.store.db, {
      ...dream,
      status: isCanceled ? 'canceled' : 'failed',
      error,
      finishedAt: iso(this.parts.clock()),
    });
    if (dream.status === 'pending') this.ended.emit(dream.id);
  }
}
