import { plainPrompt } from './plain-prompt.js';
import type { Prompt } from './provider.js';
import { NO_USAGE, promptTokensOf, type TokenUsage } from './spend.js';
import { estimateTokens } from './tokens.js';

/** A count as a provider reported it, or zero if it is missing or absurd. */
export const tokenCount = (value: unknown): number =>
  typeof value === 'number' && value > 0 && value < 1e12 ? Math.ceil(value) : 0;

/** No real prompt is free, so zeros mean that the provider does not count. */
export const ifCounted = (usage: TokenUsage): TokenUsage | undefined => (promptTokensOf(usage) > 0 ? usage : undefined);

/** For the providers whose count of the prompt includes its cached tokens. */
export function usageFromTotals(
  counts: Record<'prompt' | 'output' | 'cacheRead' | 'cacheWrite', unknown>,
): TokenUsage | undefined {
  const cacheReadTokens = tokenCount(counts.cacheRead);
  const cacheWriteTokens = tokenCount(counts.cacheWrite);
  const inputTokens = Math.max(0, tokenCount(counts.prompt) - cacheReadTokens - cacheWriteTokens);
  return ifCounted({ inputTokens, outputTokens: tokenCount(counts.output), cacheReadTokens, cacheWriteTokens });
}

/** For a call that has ended without reporting its usage. */
export const estimatedUsage = (prompt: Prompt, answer: string): TokenUsage => ({
  ...NO_USAGE,
  inputTokens: estimateTokens(plainPrompt(prompt)),
  outputTokens: estimateTokens(answer),
});
