import { EventEmitter, once } from 'node:events';
import { byteLength } from '../text/strings.js';
import { MINUTE } from '../util/time.js';
import { ModelFailure } from './failure.js';
import { plainPrompt } from './plain-prompt.js';
import type { Prompt } from './provider.js';
import type { Spend, TokenUsage } from './spend.js';

/** Near the cap an answer gets what is left, but a call with less room than this is not worth making. */
const MIN_ANSWER_TOKENS = 1024;
/** Under a small cap, a prompt still needs room for some messages after its instructions. */
const SMALL_PROMPT_BYTES = 16_000;

/** An upper bound: no token is shorter than a byte. A server that enforces a schema may add it to the prompt a second time. */
function maxPromptTokens({ anthropicPrefix, ...prompt }: Prompt): number {
  return byteLength(plainPrompt(prompt)) + byteLength(JSON.stringify([anthropicPrefix, prompt.schema]));
}

/** Holds calls to the daily cap. Each reserves the most that it could cost, so the cap holds however many run at once. */
export class Budget {
  private readonly events = new EventEmitter().setMaxListeners(0);
  /** The sum of the reservations of the calls under way. */
  private reserved = 0;
  /** What the last call that the cap held back needed. */
  private blockedTokens = 0;

  constructor(private readonly spend: Spend) {}

  /** A remainder of the cap that is smaller than one reservation goes unused, so a prompt may take only a share of the cap. */
  get promptBytes(): number {
    const cap = this.spend.dailyTokens;
    return Math.floor(Math.max(cap / 4, Math.min(cap / 2, SMALL_PROMPT_BYTES)));
  }

  /** Calls under way mostly cost far less than they reserved, so one that does not fit beside them waits for them. */
  mustWait(prompt: Prompt, maxTokens: number): boolean {
    const needed = maxPromptTokens(prompt);
    const left = this.spend.leftToday();
    const couldFit = needed + Math.min(maxTokens, MIN_ANSWER_TOKENS) <= left + this.reserved;
    return this.reserved > 0 && needed + maxTokens > left && couldFit;
  }

  async nextSettlement(signal: AbortSignal): Promise<void> {
    await once(this.events, 'settled', { signal }).catch(() => signal.throwIfAborted());
  }

  /** How many of `maxTokens` the cap allows. Throws `cap` if too few. Call `reserve` in the same tick. */
  allow(prompt: Prompt, maxTokens: number): number {
    const promptTokens = maxPromptTokens(prompt);
    const left = this.spend.leftToday();
    const least = promptTokens + Math.min(maxTokens, MIN_ANSWER_TOKENS);
    if (least > left) throw this.capFailure(least);
    this.blockedTokens = 0;
    return Math.min(maxTokens, left - promptTokens);
  }

  /** Returns the function to call when the call has ended. Given no usage, that leaves the whole reservation counted. */
  reserve(job: string, purpose: string, prompt: Prompt, maxTokens: number): (usage: TokenUsage | undefined) => void {
    const tokens = maxPromptTokens(prompt) + maxTokens;
    const row = this.spend.reserve(job, purpose, tokens);
    this.reserved += tokens;
    return (usage) => {
      this.reserved -= tokens;
      // Waiting calls resume in a later tick, and must do so even if the write below throws.
      this.events.emit('settled');
      if (usage) this.spend.settle(row, usage);
    };
  }

  /** For a call whose answer was cut off because the cap left it less than `maxTokens`. */
  cutOff(prompt: Prompt, maxTokens: number): ModelFailure {
    return this.capFailure(maxPromptTokens(prompt) + maxTokens);
  }

  warning(): string | undefined {
    return this.blockedTokens > 0 && this.blockedTokens > this.spend.leftToday() ? this.message() : undefined;
  }

  private capFailure(tokens: number): ModelFailure {
    this.blockedTokens = tokens;
    return new ModelFailure('cap', this.message(), { waitMs: MINUTE });
  }

  private message(): string {
    const { spend, blockedTokens } = this;
    return `Model work waits at the daily cap: the next call may take ${blockedTokens} tokens, and ${spend.today()} of model.dailyTokens (${spend.dailyTokens}) are spent.`;
  }
}
