import { byteLength } from '../text/strings.js';

/** Where Chinese, Japanese and Korean begin in Unicode. Emoji come later still, and take two code units each. */
const FIRST_CJK = 0x2e80;

/**
 * About how many tokens a model counts in a text: four ASCII characters to a token, two of another alphabet, and one
 * of Chinese, Japanese or Korean.
 */
export function estimateTokens(text: string): number {
  let quarters = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code < 0x80) quarters += 1;
    else quarters += code < FIRST_CJK ? 2 : 4;
  }
  return Math.ceil(quarters / 4);
}

const WORD = /\p{L}[\p{L}\p{M}'’]*|\d{1,3}/gu;
/** In scripts that are written without spaces, the best tokenizers stay under this many bytes to a token. */
const MOST_BYTES_PER_TOKEN = 12;

/** A count that tokenizers do not go under: each word, and each group of three digits, takes a token. */
export function fewestTokens(text: string): number {
  let count = 0;
  for (const [word] of text.matchAll(WORD)) {
    const bytes = byteLength(word);
    count += bytes === word.length ? 1 : Math.max(1, Math.floor(bytes / MOST_BYTES_PER_TOKEN));
  }
  return count;
}
