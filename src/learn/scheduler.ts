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
} from '../storage/jobs/jobs.js';
import type { IncomingMessage } from '../storage/messages/types.js';
import { markAsHistory, readPositionsOf } from '../storage/sessions/read-positions.js';
import { findSession, getSession, type Session } from '../storage/sessions/sessions.js';
import { DreamdError, type ErrorCode, explain } from '../util/errors.js';
import { KeyedQueue } from '../util/keyed-queue.js';
import { type Clock, HOUR, MINUTE, yieldToEventLoop } from '../util/time.js';
import { asksExplicitly } from './extractors/rules/index.js';
import { learnFrom, type PipelineDependencies } from './pipeline.js';
import type { Receipt } from './receipt.js';
import { applyRequests } from './requests.js';
import { ExtractionRun } from './run.js';
import { hasMuchUnread } from './unread-size.js';

export interface SchedulerDependencies extends PipelineDependencies {
  settings: Settings;
  clock: Clock;
  log: Pick<Logger, 'warn' | 'error'>;
}

/** With a model, so that one slow call holds up no other session. Rules never wait, and gain nothing by it. */
const RUNS_AT_ONCE = 3;
/** The backlog stops at this share of the daily cap, and leaves the rest for today's sessions and the dream. */
const BACKLOG_SHARE = 0.75;
/** Causes that pass, or that a person settles. They use up none of a job's attempts. */
const TRANSIENT = new Set<ErrorCode>([
  'conflict',
  'memory_paused',
  'unavailable',
  'model_unavailable',
  'storage_failed',
]);
const STORAGE_PAUSE_MS = 250;
const WASTED_CALL_MS = 15 * MINUTE;
const STOPPING = new DreamdError('unavailable', 'The daemon is stopping.', 'The work resumes at its next start.');
const ERASED = new DreamdError('conflict', 'The session is being erased.', 'There is nothing left to read.');

/** Runs each extraction job when it is due. The queue itself is the `jobs` table. */
export class ExtractionScheduler {
  private readonly store: MemoryStore;
  /** One session has one run at a time, and a slow model holds up no other session. */
  private readonly bySession = new KeyedQueue();
  private readonly running = new Map<string, AbortController>();
  private timer: NodeJS.Timeout | undefined;
  /** The sessions whose runs were started because their jobs were due, and not on request. */
  private readonly startedWhenDue = new Set<string>();
  private isStopped = false;
  /** On a full disk, not even the end of a lease can be stored. */
  private mayHoldLease = false;

  constructor(private readonly dependencies: SchedulerDependencies) {
    this.store = dependencies.store;
  }

  /** The name of the extractor that reads new sessions. */
  get engine(): string {
    return this.dependencies.extractor().name;
  }

  private get hasModel(): boolean {
    return this.dependencies.model.isOn;
  }

  /** Whether the backlog has had its share of today's cap. */
  private get isBacklogPaused(): boolean {
    const { spend } = this.dependencies.model;
    return spend.today() >= spend.dailyTokens * BACKLOG_SHARE;
  }

  /** Why the backlog is not being read, or null if it is. */
  backlogObstacle(): string | null {
    if (!this.hasModel) return 'No model is set.';
    if (this.isBacklogPaused) return "Past sessions have had their share of today's model.dailyTokens.";
    const next = nextInBacklog(this.store.db);
    return next && next.dueAt > this.dependencies.clock() ? next.error : null;
  }

  start(): void {
    releaseLeases(this.store.db);
    const tryAgain = (): void => {
      retryFailedJobs(this.store.db);
      this.wakeIn(0);
    };
    this.dependencies.model.on('recovered', tryAgain).on('changed', () => {
      clearBackOffs(this.store.db);
      tryAgain();
    });
    this.wakeIn(0);
    if (this.hasModel) void this.applyRequestsInEach(waitingSessions(this.store.db));
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    clearTimeout(this.timer);
    for (const controller of this.running.values()) controller.abort(STOPPING);
    await this.bySession.onIdle();
  }

  /** Call it in the transaction that stores the messages. */
  onStored(session: Session, added: IncomingMessage[], ended: boolean, isHistory = false): void {
    const { db } = this.store;
    const { clock } = this.dependencies;
    if (added.length > 0) enqueueJob(db, session, clock());
    if (added.length > 0 && isHistory) markAsHistory(db, session);
    if (!session.learn || !hasJob(db, session)) return;
    // Rules read an ended session at once in any case, so it need not be searched for a "remember" or "forget".
    const hasRequest =
      (this.hasModel || !ended) && added.some(({ origin, text }) => origin === 'human' && asksExplicitly(text));
    if (ended || hasRequest) markUrgent(db, session, clock());
    if (hasRequest && this.hasModel && !isHistory) setImmediate(() => this.applyRequestsIn(session.id));
    this.wakeIn(0);
  }

  /** Has the model read the sessions that only rules have read. Returns how many there are. */
  readBacklog(): number {
    if (!this.hasModel)
      throw new DreamdError('invalid_request', 'This needs a model, and none is set.', 'Run "dreamd setup".');
    this.wakeIn(0);
    return queueBacklog(this.store.db, this.dependencies.clock());
  }

  /** Aborts a session's run, and does `work` before the next one starts. */
  abortThenRun<Result>(id: string, work: () => Result): Promise<Result> {
    this.running.get(id)?.abort(ERASED);
    return this.bySession.run(id, work);
  }

  /** `canceled` ends the run, and leaves the job waiting. */
  extract(id: string, canceled?: AbortSignal): Promise<Receipt> {
    return this.bySession.run(id, () => {
      if (this.isStopped) throw STOPPING;
      canceled?.throwIfAborted();
      const session = getSession(this.store.db, id);
      const run = (): Promise<Receipt> => this.runLeased(session, canceled);
      return this.isBulkWork(session) ? this.dependencies.bulkWork.run(run) : run();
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

  /** For a session that is about to start: learns what can be learned quickly and with no model call. */
  async extractBeforeSessionStart(isWanted: (session: Session) => boolean): Promise<void> {
    const { db } = this.store;
    const waiting = waitingSessions(db).filter(isWanted);
    const large = new Set(waiting.filter((session) => hasMuchUnread(db, session)));
    const small = waiting.filter((session) => !large.has(session));
    if (this.hasModel) return this.applyRequestsInEach(small);
    const smallIds = new Set(small.map(({ id }) => id));
    await this.extractWaiting(({ id }) => smallIds.has(id));
    // The large ones become due, and are read after the session has started.
    if (large.size === 0 || this.isStopped) return;
    for (const session of large) markUrgent(db, session, this.dependencies.clock());
    this.wakeIn(0);
  }

  /** A model's run mostly waits for answers, so only one in which rules read much counts. */
  private isBulkWork(session: Session): boolean {
    const { db } = this.store;
    const rulesRead = !this.hasModel || readPositionsOf(db, session).historyUpTo > session.watermark;
    return rulesRead && hasMuchUnread(db, session);
  }

  private async runLeased(session: Session, canceled: AbortSignal | undefined): Promise<Receipt> {
    const controller = new AbortController();
    const signal = canceled ? AbortSignal.any([controller.signal, canceled]) : controller.signal;
    leaseJob(this.store.db, session);
    this.running.set(session.id, controller);
    try {
      return await learnFrom(this.dependencies, session.id, signal);
    } catch (error) {
      this.recordFailure(session, error, signal.aborted);
      throw error;
    } finally {
      this.running.delete(session.id);
      if (this.hasModel) this.wakeIn(0);
    }
  }

  private async applyRequestsInEach(sessions: Session[]): Promise<void> {
    for (const { id } of sessions) {
      this.applyRequestsIn(id);
      await yieldToEventLoop();
    }
  }

  private applyRequestsIn(id: string): void {
    const { store, bulkWork, log } = this.dependencies;
    try {
      const session = this.isStopped ? undefined : findSession(store.db, id);
      if (session) applyRequests(new ExtractionRun(store, this.engine), session, bulkWork);
    } catch (error) {
      // The session's job tries them again, and then holds the error.
      log.warn({ err: error }, 'cannot take a request to remember or forget yet');
    }
  }

  private recordFailure(session: Session, error: unknown, wasAborted: boolean): void {
    const { log, clock } = this.dependencies;
    const { code, message } = explain(error);
    const isTransient = wasAborted || TRANSIENT.has(code);
    if (!isTransient) log.error({ err: error }, 'extraction failed');
    // An answer that could not be kept was paid for all the same, so the next is not asked for soon.
    const wasWasted = this.hasModel && !wasAborted && (code === 'conflict' || code === 'storage_failed');
    const retryAfter = error instanceof ModelFailure ? Math.min(HOUR, error.details.waitMs ?? 0) : 0;
    this.wakeIn(0);
    this.mayHoldLease = true;
    backOff(this.store.db, session, message, isTransient, clock() + (wasWasted ? WASTED_CALL_MS : retryAfter));
    this.mayHoldLease = false;
  }

  private wakeIn(delay: number): void {
    clearTimeout(this.timer);
    // Timers stand still while the machine sleeps, so a long wait is taken in steps.
    if (!this.isStopped) this.timer = setTimeout(() => this.startDueJob(), Math.min(delay, MINUTE));
  }

  /** A live session if one is due, and otherwise whichever is due first of that and the backlog's next. */
  private nextDue(): { id: string; dueAt: number } | undefined {
    const { store, settings, clock } = this.dependencies;
    const live = nextJob(store.db, settings);
    const past = this.hasModel ? nextInBacklog(store.db) : undefined;
    if (!past) return live;
    const pastDueAt = this.isBacklogPaused ? clock() + MINUTE : past.dueAt;
    return live && live.dueAt <= Math.max(clock(), pastDueAt) ? live : { id: past.id, dueAt: pastDueAt };
  }

  /** Starts the job that is due, if there is room. Each run that ends looks for the next. */
  private startDueJob(): void {
    if (this.startedWhenDue.size >= (this.hasModel ? RUNS_AT_ONCE : 1)) return;
    try {
      if (this.mayHoldLease && this.running.size === 0) {
        releaseLeases(this.store.db);
        this.mayHoldLease = false;
      }
      const job = this.nextDue();
      if (!job || this.startedWhenDue.has(job.id)) return;
      const wait = job.dueAt - this.dependencies.clock();
      if (wait <= 0) void this.runDueJob(job.id);
      this.wakeIn(Math.max(0, wait));
    } catch {
      this.wakeIn(STORAGE_PAUSE_MS);
    }
  }

  private async runDueJob(id: string): Promise<void> {
    this.startedWhenDue.add(id);
    // The job holds its error and its back-off. The pause is for when even that could not be stored.
    await this.extract(id).catch(() => sleep(STORAGE_PAUSE_MS));
    this.startedWhenDue.delete(id);
    this.wakeIn(0);
  }
}
