import { ModelFailure } from './failure.js';
import { plainPrompt } from './plain-prompt.js';
import type { Prompt } from './provider.js';
import { promptTokensOf, type TokenUsage } from './spend.js';
import { estimateTokens, fewestTokens } from './tokens.js';

/** The smallest window among the default models. It bounds a prompt when `model.window` is not set. */
const ASSUMED_WINDOW = 200_000;
const ANSWER_TOKENS = { min: 128, max: 16_000 };
/** Code and Chinese take about three bytes to a token, and English prose takes four. */
const BYTES_PER_TOKEN = 3;
/** For the schema and the server's chat template, which the caller does not count. */
const FRAME_TOKENS = 256;
/** How far the true count of a prompt lies above its estimate, as a rule and at worst. */
const ESTIMATE_MARGIN = 1.15;
const WORST_ESTIMATE_MARGIN = 1.35;

/** The most bytes of prompt that leave a quarter of the window for the answer. */
export function promptBytesIn(window: number | null): number {
  const tokens = window ?? ASSUMED_WINDOW;
  return Math.floor((tokens - Math.min(tokens / 4, ANSWER_TOKENS.max) - FRAME_TOKENS) * BYTES_PER_TOKEN);
}

/** The tokens that the window leaves for an answer. Throws `tooLong` if it leaves too few to be worth a call. */
export function answerTokensIn(window: number | null, prompt: Prompt): number {
  if (window === null) return Number.POSITIVE_INFINITY;
  const estimate = estimateTokens(plainPrompt(prompt));
  if (window - estimate < ANSWER_TOKENS.min)
    throw new ModelFailure(
      'tooLong',
      `The prompt, of about ${estimate} tokens, is too long for model.window (${window}).`,
    );
  return Math.max(ANSWER_TOKENS.min, window - Math.ceil(estimate * ESTIMATE_MARGIN));
}

/** Ollama cuts a prompt to its window, or to half of it plus two tokens. Windows are nearly always powers of two. */
function isTruncationSize(tokens: number, window: number | null): boolean {
  const powerOfTwo = 2 ** Math.round(Math.log2(tokens));
  const sizes = [Math.max(512, powerOfTwo), ...(window === null ? [] : [window, window / 2])];
  return sizes.some((size) => tokens >= size - 1 && tokens <= size + 2);
}

/** No cut leaves fewer tokens than this, unless it kept the system text and the last question whole. */
const MIN_TRUNCATED_TOKENS = 1024;

/** Throws `tooLong` if the reported usage shows that the server read only a part of the prompt. */
export function checkWholePromptWasRead(window: number | null, prompt: Prompt, usage: TokenUsage): void {
  const read = promptTokensOf(usage);
  const text = plainPrompt(prompt);
  // A lower count does not show a cut. It is a placeholder from a gateway that does not count tokens.
  const isCredible =
    read >= Math.min(MIN_TRUNCATED_TOKENS, fewestTokens(`${prompt.system} ${prompt.turns.at(-1)?.text}`));
  const isTooFew = isCredible && read < fewestTokens(text);
  const estimate = estimateTokens(text);
  // A cut to a whole window may drop so little that the estimate does not show it. Such windows start at 2,048.
  const isAtLimit = isTruncationSize(read, window) && read < estimate * (read < 2047 ? 1 : WORST_ESTIMATE_MARGIN);
  if (!isTooFew && !isAtLimit) return;
  throw new ModelFailure(
    'tooLong',
    `The prompt is too long for the model's window: the server read ${read} of about ${estimate} tokens, and no more.`,
    { mayBeTruncated: !isTooFew },
  );
}

/** The prompt with a few more tokens. A server that reads all of it reports a new count, and one that cuts it does not. */
export function withPadding(prompt: Prompt): Prompt {
  const padding = '\n\n(This line is padding and may be ignored.)';
  const last = prompt.turns.length - 1;
  return {
    ...prompt,
    turns: prompt.turns.map((turn, at) => (at === last ? { ...turn, text: turn.text + padding } : turn)),
  };
}
