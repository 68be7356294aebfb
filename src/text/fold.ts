import { Converter } from 'opencc-js/t2cn';

export const HAN = /\p{Script=Han}/u;

// OpenCC's table for Taiwan would map this one too, but it also turns the Simplified 么 into 幺.
const simplified = new Map([['著', '着']]);
let convert: ((text: string) => string) | undefined;

function simplify(char: string): string {
  let result = simplified.get(char);
  if (result === undefined) {
    convert ??= Converter({ from: 't', to: 'cn' }) as (text: string) => string;
    result = convert(char);
    if (result.length !== char.length) result = char;
    simplified.set(char, result);
  }
  return result;
}

/**
 * Lower case, Simplified Chinese, straight apostrophes and plain spaces. The length does not change, so a match
 * in the folded text has the same offsets in the original, from which quotes are taken.
 */
export function fold(text: string): string {
  return text
    .replaceAll('İ', 'I')
    .toLowerCase()
    .replace(/[’‘]/g, "'")
    .replace(/[\u00a0\u2009\u202f\u3000\r]/g, ' ')
    .replace(/[\u3400-\u9fff]/g, simplify);
}
