import { fold } from '../text/fold.js';
import { isFunctionTerm } from '../text/search-terms.js';
import { clip } from '../text/strings.js';
import { best, sum } from '../util/numbers.js';

const PLACES_PER_TERM = 20;
const LEAD_CHARS = 60;
const LETTER = /[a-z]/;

/** Without accents too, and still with the offsets of the original. */
export const plain = (text: string): string =>
  fold(text).replace(/[\u00c0-\u024f\u0386-\u03ce\u0451\u1e00-\u1eff]/g, (letter) => letter.normalize('NFD').charAt(0));

/** Looks for the beginning of a word, which is many times faster than finding the terms of a long text again. */
export function placesOf(term: string, text: string, folded: string): number[] {
  // A stemmer may have changed the last letter, as in "retri" and "file" from "retry" and "filing".
  const opening = term.replace(/(?<=[a-z]{3})[ie]$/, '');
  const places: number[] = [];
  for (
    let at = folded.indexOf(opening);
    at >= 0 && places.length < PLACES_PER_TERM;
    at = folded.indexOf(opening, at + 1)
  ) {
    const isInsideWord = LETTER.test(text.charAt(at)) && LETTER.test(folded.charAt(at - 1));
    if (!isInsideWord) places.push(at);
  }
  return places;
}

/** At most `maxChars` of a text, from where the weightiest of the terms stand together. */
export function snippet(text: string, weights: Map<string, number>, maxChars: number): string {
  if (text.length <= maxChars) return text;
  const folded = plain(text);
  const found = [...weights]
    .filter(([term]) => !isFunctionTerm(term))
    .map(([term, weight]) => ({ weight, places: placesOf(term, text, folded) }))
    .filter(({ places }) => places.length > 0);
  const reach = maxChars - 2 * LEAD_CHARS;
  const weightFrom = (from: number): number =>
    sum(found, ({ weight, places }) => (places.some((at) => at >= from && at <= from + reach) ? weight : 0));
  const [first = 0] = best(
    found.flatMap(({ places }) => places).sort((a, b) => a - b),
    1,
    weightFrom,
  );
  const from = Math.min(first - LEAD_CHARS, text.length - maxChars + 1);
  if (from <= 0) return clip(text, maxChars);
  const partOfWord = /^(?:\S{0,20}\s|[\uDC00-\uDFFF])/;
  return `…${clip(text.slice(from).replace(partOfWord, ''), maxChars - 1)}`;
}
