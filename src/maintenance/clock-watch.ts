import { uptime } from 'node:os';
import type { Database } from '../storage/database.js';
import { type Clock, DAY, HOUR, iso, MINUTE } from '../util/time.js';

const KEY = 'clock';
const BACK_MS = 10 * MINUTE;
const AHEAD_MS = DAY;
/** Between two runs nothing else keeps time, so only a long gap is in doubt. */
const GAP_MS = 7 * DAY;
/** A new time is believed once the daemon has run on it for this long. */
const PROBATION_MS = DAY;

export interface Jump {
  /** The time before it. */
  from: number;
  /** In milliseconds. Negative if the clock went back. */
  by: number;
  /** It was found at a start, so the daemon may simply have been off. */
  isGap: boolean;
  probationLeft: number;
}

interface Stored {
  seenAt: number;
  jump?: Jump | undefined;
}

const isJump = (by: number, isGap: boolean): boolean => by < -BACK_MS || by > (isGap ? GAP_MS : AHEAD_MS);

/** Adds a new jump to one that is still in doubt. Undefined if the new one sets the clock right again. */
function combine(earlier: Jump | undefined, next: Jump): Jump | undefined {
  if (!earlier) return next;
  const by = earlier.by + next.by;
  // A clock that is set right again is off by no more than the time that the daemon did not run.
  const isSetRight = earlier.by * next.by < 0 && !isJump(by, earlier.isGap || next.isGap);
  return isSetRight ? undefined : { ...next, from: earlier.from, by };
}

/** Notices a clock that jumps, by comparing it with the machine's uptime, which goes on through sleep. */
export class ClockWatch {
  jump: Jump | undefined;
  private seenAt: number | undefined;
  private upAt: number | undefined;
  private savedAt = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly db: Pick<Database, 'state' | 'setState'>,
    private readonly clock: Clock,
    private readonly onJump: (by: number) => void,
    private readonly upFor: () => number = () => uptime() * 1000,
  ) {
    const stored: Partial<Stored> = JSON.parse(db.state(KEY) ?? '{}');
    this.seenAt = stored.seenAt;
    this.jump = stored.jump;
  }

  /** Returns the jump that is still in doubt, if any. */
  check(): Jump | undefined {
    const now = this.clock();
    const up = this.upFor();
    const from = this.seenAt ?? now;
    const isGap = this.upAt === undefined;
    const passed = up - (this.upAt ?? up);
    this.seenAt = now;
    this.upAt = up;

    if (this.jump) this.jump.probationLeft -= passed;
    if (this.jump && this.jump.probationLeft <= 0) this.jump = undefined;
    const by = now - from - passed;
    if (isJump(by, isGap)) {
      this.jump = combine(this.jump, { from, by, isGap, probationLeft: PROBATION_MS });
      this.savedAt = Number.NEGATIVE_INFINITY;
      this.onJump(by);
    }
    return this.jump;
  }

  /** Hourly and after a jump, so that an idle daemon leaves the disk alone. */
  save(): void {
    if (this.seenAt === undefined || this.upFor() - this.savedAt < HOUR) return;
    this.db.setState(KEY, JSON.stringify({ seenAt: this.seenAt, jump: this.jump } satisfies Stored));
    this.savedAt = this.upFor();
  }
}

export const describeJump = ({ from, by }: Jump): string =>
  `The clock jumped ${by < 0 ? 'back' : 'ahead'} from ${iso(from)} to ${iso(from + by)}.`;
