import { fold } from '../text/fold.js';
import { isFunctionTerm } from '../text/search-terms.js';
import { clip } from '../text/strings.js';
import { best, sum } from '../util/numbers.js';

const OFFSETS_PER_TERM = 20;
const LEAD_CHARS = 60;
const LETTER = /[a-z]/;

/** Like `fold`, it keeps every character at its offset. */
export const foldWithoutAccents = (text: string): string =>
  fold(text).replace(/[\u00c0-\u024f\u0386-\u03ce\u0451\u1e00-\u1eff]/g, (letter) => letter.normalize('NFD').charAt(0));

/** Where words that start with a term are. This is many times faster than splitting a long text into terms again. */
export function offsetsOf(term: string, text: string, folded: string): number[] {
  // A stemmer may have changed the last letter, as in "retri" and "file" from "retry" and "filing".
  const prefix = term.replace(/(?<=[a-z]{3})[ie]$/, '');
  const offsets: number[] = [];
  for (
    let at = folded.indexOf(prefix);
    at >= 0 && offsets.length < OFFSETS_PER_TERM;
    at = folded.indexOf(prefix, at + 1)
  ) {
    const isInsideWord = LETTER.test(text.charAt(at)) && LETTER.test(folded.charAt(at - 1));
    if (!isInsideWord) offsets.push(at);
  }
  return offsets;
}

/** At most `maxChars` of a text, from the stretch that holds the greatest weight of terms. */
export function snippet(text: string, weights: Map<string, number>, maxChars: number): string {
  if (text.length <= maxChars) return text;
  const folded = foldWithoutAccents(text);
  const found = [...weights]
    .filter(([term]) => !isFunctionTerm(term))
    .map(([term, weight]) => ({ weight, offsets: offsetsOf(term, text, folded) }))
    .filter(({ offsets }) => offsets.length > 0);
  const reach = maxChars - 2 * LEAD_CHARS;
  const weightFrom = (from: number): number =>
    sum(found, ({ weight, offsets }) => (offsets.some((at) => at >= from && at <= from + reach) ? weight : 0));
  const [first = 0] = best(
    found.flatMap(({ offsets }) => offsets).sort((a, b) => a - b),
    1,
    weightFrom,
  );
  const from = Math.min(first - LEAD_CHARS, text.length - maxChars + 1);
  if (from <= 0) return clip(text, maxChars);
  const partOfWord = /^(?:\S{0,20}\s|[\uDC00-\uDFFF])/;
  return `…${clip(text.slice(from).replace(partOfWord, ''), maxChars - 1)}`;
}
