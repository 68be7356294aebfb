import { type Clock, HOUR, iso } from '../util/time.js';
import { ModelFailure } from './failure.js';

const FAILURES_TO_OPEN = 3;
const FIRST_PAUSE_MS = 30_000;
const LONGEST_PAUSE_MS = HOUR;

/** A circuit breaker. It pauses model calls after three failures in a row, or for as long as the server asks. */
export class Breaker {
  private failures = 0;
  private lastFailure: ModelFailure | undefined;
  private failedAt = 0;
  private pauseMs = 0;
  private callsAdmitted = 0;
  private admittedAtFailure = 0;

  constructor(private readonly clock: Clock) {}

  get isOpen(): boolean {
    return this.failures >= FAILURES_TO_OPEN;
  }

  /** A clock that is set back cannot stretch the pause. */
  waitMs(): number {
    this.failedAt = Math.min(this.failedAt, this.clock());
    return Math.max(0, this.failedAt + this.pauseMs - this.clock());
  }

  /**
   * Throws during a pause. After it, one trial call goes through, and the next pause starts at once.
   * Returns the number with which the call reports its outcome.
   */
  admit(): number {
    if (this.waitMs() > 0)
      throw new ModelFailure('breaker', this.warning() ?? '', { waitMs: Math.min(this.waitMs(), FIRST_PAUSE_MS) });
    if (this.isOpen) this.failedAt = this.clock();
    return ++this.callsAdmitted;
  }

  succeeded(callNumber: number): void {
    // A call that was already under way says nothing about a wait that the server has asked for since.
    if (callNumber <= this.admittedAtFailure && this.lastFailure?.details.waitMs && this.waitMs() > 0) return;
    this.failures = 0;
    this.pauseMs = 0;
    this.lastFailure = undefined;
  }

  failed(callNumber: number, failure: ModelFailure): void {
    const wasUnderWay = callNumber <= this.admittedAtFailure;
    // Calls that were under way when the breaker opened met the same outage, and must not each double the pause.
    if (!(wasUnderWay && this.isOpen)) this.failures++;
    const pause = this.isOpen ? FIRST_PAUSE_MS * 2 ** (this.failures - FAILURES_TO_OPEN) : 0;
    const asked = Math.max(failure.details.waitMs ?? 0, wasUnderWay ? this.waitMs() : 0);
    this.pauseMs = Math.min(LONGEST_PAUSE_MS, Math.max(pause, asked));
    this.failedAt = this.clock();
    this.admittedAtFailure = this.callsAdmitted;
    this.lastFailure = failure;
  }

  warning(): string | undefined {
    if (!this.lastFailure) return undefined;
    const until = this.waitMs() > 0 ? ` Model calls are paused until ${iso(this.clock() + this.waitMs())}.` : '';
    const opening = this.isOpen
      ? `The breaker is open after ${this.failures} model failures in a row.`
      : 'The last model call failed.';
    return `${opening} ${this.lastFailure.message}${until}`;
  }
}
