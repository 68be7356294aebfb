import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { Settings } from '../config/settings.js';
import { ModelFailure } from '../llm/failure.js';
import type { MemoryStore } from '../notes/store.js';
import { nextInBacklog, queueBacklog } from '../storage/jobs/backlog.js';
import {
  backOff,
  clearBackOffs,
  enqueueJob,
  hasJob,
  leaseJob,
  markUrgent,
  nextJob,
  releaseLeases,
  retryFailedJobs,
  waitingSessions,
} from '../storage/jobs.js';
import type { IncomingMessage } from '../storage/message.js';
import { markAsHistory } from '../storage/sessions/read-positions.js';
import { findSession, getSession, type Session } from '../storage/sessions.js';
import { DreamdError, type ErrorCode, explain } from '../util/errors.js';
import { type Clock, HOUR, MINUTE, yieldToEventLoop } from '../util/time.js';
import { asksExplicitly } from './extractors/rules/index.js';
import { learnFrom, type PipelineParts, takeRequests } from './pipeline.js';
import type { Receipt } from './receipt.js';

export interface SchedulerParts extends PipelineParts {
  settings: Settings;
  clock: Clock;
  log: Logger;
}

/** With a model, so that one slow call holds up no other session. Rules never wait, and gain nothing by it. */
const RUNS_AT_ONCE = 3;
/** The backlog stops at this share of the daily cap, and leaves the rest for today's sessions and the dream. */
const BACKLOG_SHARE = 0.75;
/** Causes that pass, or that a person settles. They use up none of a job's attempts. */
const PASSING = new Set<ErrorCode>(['conflict', 'memory_paused', 'unavailable', 'model_unavailable', 'storage_failed']);
const STORAGE_PAUSE_MS = 250;
const WASTED_CALL_MS = 15 * MINUTE;
const STOPPING = new DreamdError('unavailable', 'The daemon is stopping.', 'The work resumes at its next start.');
const ERASED = new DreamdError('conflict', 'The session is being erased.', 'There is nothing left to read.');

/** Runs extraction jobs, each when its gate opens. The queue itself is the `jobs` table. */
export class ExtractionScheduler {
  private readonly store: MemoryStore;
  /** By session. One session has one run at a time, and a slow model holds up no other. */
  private readonly turns = new Map<string, Promise<unknown>>();
  private readonly running = new Map<string, AbortController>();
  private timer: NodeJS.Timeout | undefined;
  /** The sessions whose runs the queue has started. */
  private readonly started = new Set<string>();
  private isStopped = false;
  /** On a full disk, not even the end of a lease can be stored. */
  private mayHoldLease = false;

  constructor(private readonly parts: SchedulerParts) {
    this.store = parts.store;
  }

  /** The name of the extractor that reads new sessions. */
  get engine(): string {
    return this.parts.extractor().name;
  }

  /** Whether the backlog has had its share of today's cap. */
  private get isBacklogPaused(): boolean {
    const { spend } = this.parts.model;
    return spend.today() >= spend.dailyTokens * BACKLOG_SHARE;
  }

  /** Why the backlog is not being read, or null if it is. */
  backlogObstacle(): string | null {
    if (!this.parts.model.isOn) return 'No model is set.';
    if (this.isBacklogPaused) return "Past sessions have had their share of today's model.dailyTokens.";
    const next = nextInBacklog(this.store.db);
    return next && next.dueAt > this.parts.clock() ? next.error : null;
  }

  start(): void {
    releaseLeases(this.store.db);
    const tryAgain = (): void => {
      retryFailedJobs(this.store.db);
      this.wakeIn(0);
    };
    this.parts.model.on('recovered', tryAgain).on('changed', () => {
      clearBackOffs(this.store.db);
      tryAgain();
    });
    this.wakeIn(0);
    if (this.parts.model.isOn) void this.extractFreely(() => true);
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    clearTimeout(this.timer);
    for (const controller of this.running.values()) controller.abort(STOPPING);
    await Promise.all(this.turns.values());
  }

  /** Call it in the transaction that stores the messages. */
  onStored(session: Session, added: IncomingMessage[], ended: boolean, isHistory = false): void {
    const { db } = this.store;
    const { clock, model } = this.parts;
    if (added.length > 0) enqueueJob(db, session, clock());
    if (added.length > 0 && isHistory) markAsHistory(db, session);
    if (!session.learn || !hasJob(db, session)) return;
    const asks = (model.isOn || !ended) && added.some(({ origin, text }) => origin === 'human' && asksExplicitly(text));
    if (ended || asks) markUrgent(db, session, clock());
    if (asks && model.isOn && !isHistory) setImmediate(() => this.takeRequests(session.id));
    this.wakeIn(0);
  }

  /** Has the model read the sessions that only rules have read. Returns how many there are. */
  readBacklog(): number {
    if (!this.parts.model.isOn)
      throw new DreamdError('invalid_request', 'This needs a model, and none is set.', 'Run "dreamd setup".');
    this.wakeIn(0);
    return queueBacklog(this.store.db, this.parts.clock());
  }

  /** Ends a session's run, and does `work` before the next one starts. */
  instead<Result>(id: string, work: () => Result): Promise<Result> {
    this.running.get(id)?.abort(ERASED);
    return this.inTurn(id, work);
  }

  /** `canceled` ends the run, and leaves the job waiting. */
  extract(id: string, canceled?: AbortSignal): Promise<Receipt> {
    return this.inTurn(id, async () => {
      if (this.isStopped) throw STOPPING;
      canceled?.throwIfAborted();
      const session = getSession(this.store.db, id);
      const controller = new AbortController();
      const cancel = (): void => controller.abort(canceled?.reason);
      leaseJob(this.store.db, session);
      this.running.set(id, controller);
      canceled?.addEventListener('abort', cancel);
      try {
        return await learnFrom(this.parts, id, controller.signal);
      } catch (error) {
        this.putBack(session, error, controller.signal.aborted);
        throw error;
      } finally {
        this.running.delete(id);
        canceled?.removeEventListener('abort', cancel);
        if (this.parts.model.isOn) this.wakeIn(0);
      }
    });
  }

  /** For a manual dream. A session that fails keeps its job and its error, and does not hold up the others. */
  async extractWaiting(
    isWanted: (session: Session) => boolean,
    signal?: AbortSignal,
  ): Promise<{ changes: string[]; failed: number }> {
    const result = { changes: [] as string[], failed: 0 };
    for (const { id } of waitingSessions(this.store.db).filter(isWanted)) {
      signal?.throwIfAborted();
      if (this.isStopped || !findSession(this.store.db, id)) continue;
      await this.extract(id, signal).then(
        ({ changes }) => result.changes.push(...changes),
        () => result.failed++,
      );
    }
    return result;
  }

  /** For a new session: as much as can be had with no wait and no cost. */
  async extractFreely(isWanted: (session: Session) => boolean): Promise<void> {
    if (!this.parts.model.isOn) return void (await this.extractWaiting(isWanted));
    for (const { id } of waitingSessions(this.store.db).filter(isWanted)) {
      this.takeRequests(id);
      await yieldToEventLoop();
    }
  }

  private takeRequests(id: string): void {
    try {
      if (!this.isStopped && findSession(this.store.db, id)) takeRequests(this.parts, id);
    } catch (error) {
      // The session's job takes them again, and then holds the error.
      this.parts.log.warn({ err: error }, 'cannot take a request to remember or forget yet');
    }
  }

  private putBack(session: Session, error: unknown, wasAborted: boolean): void {
    const { model, log, clock } = this.parts;
    const { code, message } = explain(error);
    const isWaiting = wasAborted || PASSING.has(code);
    if (!isWaiting) log.error({ err: error }, 'extraction failed');
    // An answer that could not be kept was paid for all the same, so the next is not asked for soon.
    const wasWasted = model.isOn && !wasAborted && (code === 'conflict' || code === 'storage_failed');
    const asked = error instanceof ModelFailure ? Math.min(HOUR, error.details.waitMs ?? 0) : 0;
    this.wakeIn(0);
    this.mayHoldLease = true;
    backOff(this.store.db, session, message, isWaiting, clock() + (wasWasted ? WASTED_CALL_MS : asked));
    this.mayHoldLease = false;
  }

  private inTurn<Result>(id: string, work: () => Result | Promise<Result>): Promise<Result> {
    const result = (this.turns.get(id) ?? Promise.resolve()).then(work);
    const turn = result
      .catch(() => undefined)
      .then(() => {
        if (this.turns.get(id) === turn) this.turns.delete(id);
      });
    this.turns.set(id, turn);
    return result;
  }

  private wakeIn(delay: number): void {
    clearTimeout(this.timer);
    // Timers stand still while the machine sleeps, so a long wait is taken in steps.
    if (!this.isStopped) this.timer = setTimeout(() => this.drain(), Math.min(delay, MINUTE));
  }

  /** A live session if one is due, else the backlog's next, else the live one to wait for. */
  private nextDue(): { id: string; dueAt: number } | undefined {
    const { store, settings, model, clock } = this.parts;
    const [live, past] = [nextJob(store.db, settings), model.isOn ? nextInBacklog(store.db) : undefined];
    const pastDue = past && { ...past, dueAt: this.isBacklogPaused ? clock() + MINUTE : past.dueAt };
    return live && (!pastDue || live.dueAt <= Math.max(clock(), pastDue.dueAt)) ? live : pastDue;
  }

  /** Starts the job that is due, if there is room. Each run that ends looks for the next. */
  private drain(): void {
    if (this.started.size >= (this.parts.model.isOn ? RUNS_AT_ONCE : 1)) return;
    try {
      if (this.mayHoldLease && this.running.size === 0) {
        releaseLeases(this.store.db);
        this.mayHoldLease = false;
      }
      const job = this.nextDue();
      if (!job || this.started.has(job.id)) return;
      const wait = job.dueAt - this.parts.clock();
      if (wait <= 0) void this.runQueued(job.id);
      this.wakeIn(Math.max(0, wait));
    } catch {
      this.wakeIn(STORAGE_PAUSE_MS);
    }
  }

  private async runQueued(id: string): Promise<void> {
    this.started.add(id);
    // The job holds its error and its back-off. The pause is for when even that could not be stored.
    await this.extract(id).catch(() => sleep(STORAGE_PAUSE_MS));
    this.started.delete(id);
    this.wakeIn(0);
  }
}
