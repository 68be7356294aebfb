import { createRequire } from 'node:module';

export const HAN = /\p{Script=Han}/u;

// OpenCC's table for Taiwan would map this one too, but it also turns the Simplified 么 into 幺.
const simplified = new Map([['著', '着']]);
let convert: ((text: string) => string) | undefined;

/** Its tables are loaded with the first Chinese text. */
function loadConverter(): (text: string) => string {
  const { Converter }: typeof import('opencc-js/t2cn') = createRequire(import.meta.url)('opencc-js/t2cn');
  return Converter({ from: 't', to: 'cn' }) as (text: string) => string;
}

function simplify(char: string): string {
  let result = simplified.get(char);
  if (result === undefined) {
    convert ??= loadConverter();
    result = convert(char);
    if (result.length !== char.length) result = char;
    simplified.set(char, result);
  }
  return result;
}

/** Marks a built-in word list that is in Simplified Chinese already, so that folding it does not load the tables. */
export function inSimplified(words: string): string {
  for (const char of words) simplified.set(char, char);
  return words;
}

const NEEDS_MORE_THAN_CASE = /[\r\u00a0-\uffff]/;

/**
 * Lower case, Simplified Chinese, straight apostrophes and plain spaces. The length does not change, so a match
 * in the folded text has the same offsets in the original, from which quotes are taken.
 */
export function fold(text: string): string {
  if (!NEEDS_MORE_THAN_CASE.test(text)) return text.toLowerCase();
  return text
    .replaceAll('İ', 'I')
    .toLowerCase()
    .replace(/[’‘]/g, "'")
    .replace(/[\u00a0\u2009\u202f\u3000\r]/g, ' ')
    .replace(/[\u3400-\u9fff]/g, simplify);
}
