import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { type Env, homeOf } from '../config/home.js';
import { loadSettings, modelSettingsIn, type Settings } from '../config/settings.js';
import { messageOf } from '../util/errors.js';
import { type Clock, MINUTE } from '../util/time.js';
import { flattened } from './anthropic-prefix.js';
import { Breaker } from './breaker.js';
import { Budget } from './budget.js';
import { ModelFailure, noticeIn, setupFailure } from './failure.js';
import type { LlmProvider, LlmReply, LlmRequest, Prompt, StopReason } from './provider.js';
import { providerFor } from './providers/index.js';
import { redacted } from './redacted.js';
import type { Spend, TokenUsage } from './spend.js';
import { estimatedUsage } from './usage.js';
import { answerTokensIn, checkWholePromptWasRead, promptBytesIn, withPadding } from './window.js';

export interface ModelCall {
  /** Usage is recorded under it. It must hold no text of the user's. */
  job: string;
  purpose: keyof typeof PURPOSES;
  signal: AbortSignal;
  /** Wait and retry through a short outage, for work that would otherwise have to start again. */
  isPatient?: boolean;
}

/** A model's thinking counts against its limit of output, so `thinkingTokens` are added to what the answer needs. */
const PURPOSES = {
  extract: { model: 'model.extract', effort: 'low', thinkingTokens: 4096 },
  choose: { model: 'model.extract', effort: 'low', thinkingTokens: 1024 },
  note: { model: 'model.extract', effort: 'low', thinkingTokens: 2048 },
  dream: { model: 'model.dream', effort: 'medium', thinkingTokens: 8192 },
  // A summary is already given all that is left of the caller's window.
  summary: { model: 'model.dream', effort: 'low', thinkingTokens: 0 },
} as const;

const BAD_STOPS: Record<Exclude<StopReason, 'end'>, [ModelFailure['kind'], string]> = {
  refusal: ['refusal', 'The model refused to answer (a refusal).'],
  maxTokens: ['maxTokens', "The model's answer was cut off at max_tokens."],
  windowFull: ['tooLong', "The prompt is too long for the model's window."],
  schemaFailed: ['malformed', "The model's server says that the answer does not follow the schema."],
  toolCall: ['malformed', 'The model called a tool instead of answering.'],
};

const RETRY_MS = 1000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** All that a change of settings replaces. A call keeps the one that it started with. */
interface Configuration {
  settings: Settings;
  provider: LlmProvider | null;
  breaker: Breaker;
}

function checkReply(settings: Settings, prompt: Prompt, { text, stop, usage }: LlmReply): void {
  const notice = noticeIn(text);
  if (notice) throw notice;
  const window = settings['model.window'];
  // The vendors' own servers refuse a prompt that is too long. Others may cut it and say nothing.
  if (usage && (settings['model.baseUrl'] !== null || window !== null)) checkWholePromptWasRead(window, prompt, usage);
  if (stop !== 'end') throw new ModelFailure(...BAD_STOPS[stop]);
}

/** All model calls go through this. Every request is redacted, reserved against the cap, timed, and seen by the breaker. */
export class Model extends EventEmitter<{ recovered: []; changed: [] }> {
  private readonly budget: Budget;
  private configuration: Configuration;
  private reloadWarning: string | undefined;

  constructor(
    settings: Settings,
    private readonly env: Env,
    readonly spend: Spend,
    private readonly clock: Clock,
  ) {
    super();
    this.budget = new Budget(spend);
    this.configuration = this.configurationFor(settings);
  }

  /** The `model.*` settings as they are now, and the others as they were at the start. */
  get settings(): Settings {
    return this.configuration.settings;
  }

  /** False with the default settings, whatever keys the environment holds. */
  get isOn(): boolean {
    return this.configuration.provider !== null;
  }

  /** The most bytes that a prompt should have, in its system text, context, questions and earlier answers together. */
  get promptBytes(): number {
    return Math.min(promptBytesIn(this.settings['model.window']), this.budget.promptBytes);
  }

  /** Reads the model settings again, and emits `changed` if they differ. Bad settings give a warning, and the old ones stay. */
  reload(): void {
    try {
      const settings = { ...this.settings, ...modelSettingsIn(loadSettings(homeOf(this.env), this.env)) };
      this.reloadWarning = undefined;
      if (isDeepStrictEqual(settings, this.settings)) return;
      this.configuration = this.configurationFor(settings);
    } catch (error) {
      this.reloadWarning = `The model settings were not reloaded, so the earlier ones still apply. ${messageOf(error)}`;
      return;
    }
    this.spend.dailyTokens = this.settings['model.dailyTokens'];
    this.emit('changed');
  }

  warnings(): string[] {
    const { breaker } = this.configuration;
    const warnings = [this.reloadWarning, breaker.warning(), this.isOn ? this.budget.warning() : undefined];
    return warnings.filter((warning) => warning !== undefined);
  }

  /** `read` throws `ModelFailure` if the answer is of no use, which counts as a failure like any other. */
  async ask<Result>(
    call: ModelCall,
    prompt: Prompt,
    answerTokens: number,
    read: (answer: string) => Result,
  ): Promise<Result> {
    const clean = redacted(prompt);
    try {
      return await this.send(call, clean, answerTokens, read);
    } catch (error) {
      if (!(error instanceof ModelFailure && error.details.mayBeTruncated)) throw error;
      // The server may have cut the prompt. Its count of a slightly longer one shows whether it did.
      return this.send(call, withPadding(clean), answerTokens, read);
    }
  }

  /** Waits for room under the cap, and retries a patient call through a short outage. */
  private async send<Result>(
    call: ModelCall,
    prompt: Prompt,
    answerTokens: number,
    read: (answer: string) => Result,
  ): Promise<Result> {
    for (;;) {
      call.signal.throwIfAborted();
      const request = this.requestFor(call, prompt, answerTokens);
      if (this.budget.mustWait(request, request.maxTokens)) {
        await this.budget.nextSettlement(call.signal);
        continue;
      }
      try {
        return await this.attempt(call, request, read);
      } catch (error) {
        const { breaker } = this.configuration;
        const wait = Math.max(RETRY_MS, breaker.waitMs());
        const isTransient = error instanceof ModelFailure && error.kind === 'busy' && !breaker.isOpen;
        if (!call.isPatient || !isTransient || wait > MINUTE) throw error;
        // The margin is for a timer that fires a moment early.
        await sleep(wait + 20, undefined, { signal: call.signal }).catch(() => call.signal.throwIfAborted());
      }
    }
  }

  private configurationFor(settings: Settings): Configuration {
    return { settings, provider: providerFor(settings, this.env), breaker: new Breaker(this.clock) };
  }

  private requestFor({ purpose }: ModelCall, given: Prompt, answerTokens: number): LlmRequest {
    const { settings, provider } = this.configuration;
    const { model, effort, thinkingTokens } = PURPOSES[purpose];
    const prompt = provider?.takesAnthropicPrefix ? given : flattened(given);
    const maxTokens = Math.min(
      Math.ceil(answerTokens) + thinkingTokens,
      answerTokensIn(settings['model.window'], prompt),
    );
    return { ...prompt, model: prompt.anthropicPrefix?.model ?? settings[model], effort, maxTokens };
  }

  private async attempt<Result>(
    call: ModelCall,
    request: LlmRequest,
    read: (answer: string) => Result,
  ): Promise<Result> {
    const { settings, provider, breaker } = this.configuration;
    if (!provider) throw setupFailure('No model is set.');
    const maxTokens = this.budget.allow(request, request.maxTokens);
    const callNumber = breaker.admit();
    const settle = this.budget.reserve(call.job, call.purpose, request, maxTokens);

    const timeoutMs = settings['model.timeout'];
    const timeout = AbortSignal.timeout(Math.min(Math.ceil(timeoutMs), LONGEST_TIMER_MS));
    let usage: TokenUsage | undefined;
    try {
      const reply = await provider.complete({ ...request, maxTokens }, AbortSignal.any([call.signal, timeout]));
      usage = reply.usage ?? noticeIn(reply.text)?.details.usage ?? estimatedUsage(request, reply.text);
      checkReply(settings, request, reply);
      const result = read(reply.text);
      const wasOpen = breaker.isOpen;
      breaker.succeeded(callNumber);
      if (wasOpen && !breaker.isOpen) this.emit('recovered');
      return result;
    } catch (error) {
      call.signal.throwIfAborted();
      if (timeout.aborted) {
        const failure = new ModelFailure('timeout', `The model timed out: no answer in ${timeoutMs} ms.`);
        breaker.failed(callNumber, failure);
        throw failure;
      }
      if (!(error instanceof ModelFailure)) throw error;
      usage ??= error.details.usage;
      // The cap cut this answer short, which is no fault of the model or of the session.
      if (error.kind === 'maxTokens' && maxTokens < request.maxTokens)
        throw this.budget.cutOff(request, request.maxTokens);
      if (!error.details.mayBeTruncated) breaker.failed(callNumber, error);
      throw error;
    } finally {
      settle(usage);
    }
  }
}
