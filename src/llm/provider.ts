import type { JsonObject } from '../util/json.js';
import type { TokenUsage } from './spend.js';

export interface Turn {
  role: 'user' | 'assistant';
  text: string;
}

/**
 * A caller's own conversation, as it sends it to the Messages API. This is the one place where a vendor's format comes
 * in: `anthropic` forwards it unchanged, which shares the caller's prompt cache, and other providers get it as text.
 */
export interface AnthropicPrefix {
  /** The caller's model, since a cache belongs to one model. */
  model: string | undefined;
  system: string | unknown[] | undefined;
  tools: unknown[] | undefined;
  messages: { role: string; content: string | unknown[] }[];
}

/** All that a model is given to read. `system` and `context` are the prefix that a provider's cache can serve. */
export interface Prompt {
  system: string;
  /** Opens the user's first turn. May be empty. */
  context: string;
  /** They alternate, and the first and the last are the user's. */
  turns: Turn[];
  /** The JSON Schema of the answer. Without one, the answer is prose. */
  schema?: JsonObject;
  /** Stands in for `system` and `context`. Only a provider with `takesAnthropicPrefix` is given it. */
  anthropicPrefix?: AnthropicPrefix;
}

export interface LlmRequest extends Prompt {
  model: string;
  /** For the answer and the model's thinking together. */
  maxTokens: number;
  /** How much the model should think before it answers. */
  effort: 'low' | 'medium';
}

export type StopReason = 'end' | 'maxTokens' | 'windowFull' | 'refusal' | 'schemaFailed' | 'toolCall';

export interface LlmReply {
  text: string;
  stop: StopReason;
  /** Undefined if the provider did not report it. */
  usage: TokenUsage | undefined;
}

export interface LlmProvider {
  readonly takesAnthropicPrefix?: boolean;
  /** Answers one request. It throws `ModelFailure`, or anything at all once `signal` has fired. */
  complete(request: LlmRequest, signal: AbortSignal): Promise<LlmReply>;
}
