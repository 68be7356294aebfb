import { randomBytes } from 'node:crypto';
import { DreamdError } from '../util/errors.js';
import { digest } from '../util/ids.js';
import { type Clock, DAY, MINUTE } from '../util/time.js';

const LINK_LIFETIME = 5 * MINUTE;
const KEY_LIFETIME = 7 * DAY;
const MAX_SECRETS = 100;

/** Random secrets that expire. They are looked up by hash, so the time that takes says nothing about them. */
class Secrets {
  private readonly expiries = new Map<string, number>();

  constructor(
    private readonly clock: Clock,
    private readonly lifetime: number,
  ) {}

  issue(): { secret: string; expiresAt: number } {
    const [oldest = ''] = this.expiries.keys();
    if (this.expiries.size >= MAX_SECRETS) this.expiries.delete(oldest);
    const [secret, expiresAt] = [randomBytes(32).toString('base64url'), this.clock() + this.lifetime];
    this.expiries.set(digest(secret), expiresAt);
    return { secret, expiresAt };
  }

  holds(secret: string): boolean {
    return (this.expiries.get(digest(secret)) ?? 0) > this.clock();
  }

  revoke(secret: string): void {
    this.expiries.delete(digest(secret));
  }
}

/**
 * A link's code is traded once for a key, which the page keeps in its origin's storage. A cookie would also go to
 * every other port of the host. Keys end with the process, so one is worth nothing to a program that takes the port next.
 */
export class SignIns {
  readonly codes: Secrets;
  readonly keys: Secrets;

  constructor(clock: Clock) {
    this.codes = new Secrets(clock, LINK_LIFETIME);
    this.keys = new Secrets(clock, KEY_LIFETIME);
  }

  trade(code: string): string {
    if (!this.codes.holds(code)) throw signedOut('This link was already used, or has expired.');
    this.codes.revoke(code);
    return this.keys.issue().secret;
  }

  check(key: string): void {
    if (!this.keys.holds(key)) throw signedOut('This browser is not signed in.');
  }
}

const signedOut = (message: string): DreamdError =>
  new DreamdError('unauthorized', message, 'Run "dreamd ui" for a new link.');
