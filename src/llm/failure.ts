import { DreamdError } from '../util/errors.js';
import { NO_USAGE, type TokenUsage } from './spend.js';

const RETRY_HINT = 'Nothing is lost: the work waits, and is tried again.';

/** `isOutage`: any request would have failed in the same way, so the failure does not count against this one. */
const KINDS = {
  setup: { isOutage: true, hint: 'Check the model settings in config.yaml, and the key or the sign-in.' },
  quota: { isOutage: true, hint: RETRY_HINT },
  busy: { isOutage: true, hint: RETRY_HINT },
  timeout: { isOutage: true, hint: `${RETRY_HINT} For a slow model, raise model.timeout.` },
  breaker: { isOutage: true, hint: `${RETRY_HINT} A change to the model settings, or a restart, tries at once.` },
  cap: { isOutage: true, hint: 'Wait for the next day in UTC, or raise model.dailyTokens.' },
  rejected: { isOutage: false, hint: 'Check that model.provider names the API that the server speaks.' },
  refusal: { isOutage: false, hint: 'The messages stay stored. Try another model, or rules.' },
  tooLong: { isOutage: false, hint: "Set model.window to the model's window, or use a model with a larger one." },
  maxTokens: { isOutage: false, hint: 'Use a model that answers more briefly.' },
  malformed: { isOutage: false, hint: 'Use a model that can answer in JSON.' },
} as const;

export interface FailureDetails {
  /** How long to leave the model alone. */
  waitMs?: number | undefined;
  /** What the failed call cost, if that is known. Otherwise it is counted at the most that it could have cost. */
  usage?: TokenUsage | undefined;
  /** The prompt seems to have been cut, but may also be of just that length. */
  mayBeTruncated?: boolean;
}

/** Its message gives the cause and the server's own error. It never quotes a request or an answer, which could not be erased. */
export class ModelFailure extends DreamdError {
  readonly isOutage: boolean;

  constructor(
    readonly kind: keyof typeof KINDS,
    message: string,
    readonly details: FailureDetails = {},
  ) {
    super(KINDS[kind].isOutage ? 'model_unavailable' : 'model_failed', message, KINDS[kind].hint);
    this.isOutage = KINDS[kind].isOutage;
  }
}

export const setupFailure = (message: string): ModelFailure => new ModelFailure('setup', message, { usage: NO_USAGE });

const QUOTA_NOTICE =
  /\b(?:(?:hit|reached|exceeded|exhausted) your\b.{0,30}\b(?:limit|quota|capacity)|(?:limit|quota) (?:has been |is )?(?:reached|exceeded|exhausted)|credit balance is too low|out of (?:extra )?(?:credits|usage))\b/i;
const SIGN_IN_NOTICE = /run \/login\b|^(?:not logged in|invalid api key|failed to authenticate)/i;
const LONGEST_NOTICE = 300;

/** A subscription that has run out, or has been signed out, says so in what looks like an ordinary answer. */
export function noticeIn(text: string): ModelFailure | undefined {
  if (text.length > LONGEST_NOTICE || /^\s*[{[`<]/.test(text)) return undefined;
  if (QUOTA_NOTICE.test(text))
    return new ModelFailure('quota', 'The model answered with a notice that its usage limit or quota is reached.', {
      usage: NO_USAGE,
    });
  if (SIGN_IN_NOTICE.test(text)) return setupFailure('The model answered with a notice that it is not signed in.');
  return undefined;
}

export const saysTooLong = (text: string): boolean =>
  /prompt is too long|context (?:length|window|size|limit)|too many tokens|maximum (?:context|prompt)|input token count/i.test(
    text,
  );
