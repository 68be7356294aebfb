import type { Logger } from 'pino';
import { DreamdError, explain } from '../base/errors.js';
import type { Settings } from '../base/settings.js';
import { type Clock, MINUTE } from '../base/time.js';
import type { Engine } from '../engines/engine.js';
import { asksExplicitly } from '../engines/rules/index.js';
import type { MemoryStore } from '../memory/store.js';
import type { IncomingMessage } from '../transcripts/message.js';
import { findSession, getSession, type Session } from '../transcripts/store.js';
import { backOff, enqueue, hasJob, lease, markUrgent, nextJob, releaseLeases, waitingSessions } from './jobs.js';
import { extractSession, type Receipt } from './run.js';

/** Runs extraction jobs one at a time, each when its gate opens. The queue itself is the `jobs` table. */
export class Extractor {
  private turn: Promise<unknown> = Promise.resolve();
  private timer: NodeJS.Timeout | undefined;
  private isDraining = false;
  private readonly stopping = new AbortController();

  constructor(
    private readonly store: MemoryStore,
    readonly engine: Engine,
    private readonly settings: Settings,
    private readonly clock: Clock,
    private readonly log: Logger,
  ) {}

  start(): void {
    releaseLeases(this.store.db);
    this.wakeIn(0);
  }

  async stop(): Promise<void> {
    this.stopping.abort(
      new DreamdError('unavailable', 'The daemon is stopping.', 'The work resumes at its next start.'),
    );
    clearTimeout(this.timer);
    await this.turn;
  }

  /** Call it in the transaction that stores the messages. */
  noteStored(session: Session, added: IncomingMessage[], ended: boolean): void {
    const { db } = this.store;
    if (added.length > 0) enqueue(db, session, this.clock());
    if (!session.learn || !hasJob(db, session)) return;
    if (ended || added.some(({ origin, text }) => origin === 'human' && asksExplicitly(text)))
      markUrgent(db, session, this.clock());
    this.wakeIn(0);
  }

  /** Runs `work` when no extraction is under way, and keeps the next one waiting. */
  exclusively<Result>(work: () => Result | Promise<Result>): Promise<Result> {
    const result = this.turn.then(work);
    this.turn = result.catch(() => undefined);
    return result;
  }

  extract(id: string): Promise<Receipt> {
    return this.exclusively(async () => {
      const session = getSession(this.store.db, id);
      lease(this.store.db, session);
      try {
        return await extractSession(this.store, this.engine, id, this.stopping.signal);
      } catch (error) {
        const { code, message } = explain(error);
        const isWaiting = code === 'conflict' || code === 'memory_paused' || code === 'unavailable';
        if (!isWaiting) this.log.error({ err: error }, 'extraction failed');
        backOff(this.store.db, session, message, isWaiting, this.clock());
        this.wakeIn(0);
        throw error;
      }
    });
  }

  /** For a manual dream or a new session. A session that fails keeps its job and its error, and does not hold up the others. */
  async extractWaiting(
    isWanted: (session: Session) => boolean,
    signal: AbortSignal = this.stopping.signal,
  ): Promise<void> {
    for (const { id } of waitingSessions(this.store.db).filter(isWanted)) {
      signal.throwIfAborted();
      if (findSession(this.store.db, id)) await this.extract(id).catch(() => undefined);
    }
  }

  private wakeIn(delay: number): void {
    clearTimeout(this.timer);
    // Timers stand still while the machine sleeps, so a long wait is taken in steps.
    if (!this.stopping.signal.aborted) this.timer = setTimeout(() => void this.drain(), Math.min(delay, MINUTE));
  }

  private async drain(): Promise<void> {
    if (this.isDraining) return;
    this.isDraining = true;
    try {
      const job = nextJob(this.store.db, this.settings);
      if (!job) return;
      if (job.dueAt <= this.clock()) await this.extract(job.id);
      this.wakeIn(Math.max(0, job.dueAt - this.clock()));
    } catch {
      // The job holds the error and its back-off. The pause is for when even that could not be stored.
      this.wakeIn(250);
    } finally {
      this.isDraining = false;
    }
  }
}
