import { maskPasted, PASTED } from '../../../text/pasted.js';
import { lastResult } from '../../../util/collections.js';
import { quotesOverlap } from '../../validate/quotes.js';
import { parseSentences } from './clauses.js';
import { findStatements, type Kept, readPartOf } from './statements.js';

// What the rules can tell about a quote that someone else has picked out of a typed message.

const sentencesIn = lastResult((text: string) => parseSentences(maskPasted(text)));

/** A binary search, for a test that holds from some item on. Returns the length if it holds for none. */
function firstIndexWhere<Item>(items: Item[], holds: (item: Item) => boolean): number {
  let low = 0;
  let high = items.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (holds(items[middle] as Item)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** The whole sentences that a quote is part of. */
export function sentenceAround(text: string, quote: string): string {
  const start = text.indexOf(quote);
  const sentences = sentencesIn(text);
  const first = firstIndexWhere(sentences, (sentence) => sentence.end > start);
  const next = firstIndexWhere(sentences, (sentence) => sentence.start >= start + quote.length);
  return first < next ? text.slice(sentences[first]?.start, sentences[next - 1]?.end) : quote;
}

const findingsAround = (text: string, quote: string): Kept[] =>
  findStatements(readPartOf(text)).filter(
    (finding): finding is Kept => finding.kind === 'keep' && quotesOverlap(finding.quote, quote),
  );

/** The wordings under which rules would have kept it. */
export const statementsAround = (text: string, quote: string): string[] =>
  findingsAround(text, quote).flatMap((finding) => [finding.quote, finding.body]);

const OUTLASTS_THE_RUN =
  /\b(?:remember|memori[sz]e|from now on|going forward|in (?:the )?future|ab jetzt|ab sofort|merk dir|désormais|de ahora en adelante|recuerda)\b|запомни|впредь|[记記]住|以[后後]|今[后後]|これから|覚えて|앞으로|기억/i;

/** Whether it asks to be remembered, or says that it holds from now on. */
export const asksToKeep = (text: string, quote: string): boolean =>
  OUTLASTS_THE_RUN.test(sentenceAround(text, quote)) || findingsAround(text, quote).some(({ asked }) => asked);

/**
 * `quote` as it stands in a typed message, if it is one or more whole sentences of the person's own. A piece of a
 * sentence can say the opposite of it: "force push" is a piece of "never force push".
 */
export function wholeSentence(text: string, quote: string): string | undefined {
  if (findingsAround(text, quote).some((finding) => finding.isPlain && finding.body === quote)) return quote;
  const own = maskPasted(text);
  const sentences = sentencesIn(text);
  for (let start = text.indexOf(quote); start !== -1; start = text.indexOf(quote, start + 1)) {
    const end = start + quote.length;
    // A leading "ok," or "btw" may be left out, but not a leading "no".
    const opens = sentences.some(
      (sentence) =>
        start === sentence.start ||
        (start === sentence.clauses[0]?.start && !/\bno+ $/.test(own.slice(sentence.start, start))),
    );
    const last = sentences.find((sentence) => end >= sentence.end && end <= sentence.end + sentence.ending.length);
    if (!opens || !last || last.ending.startsWith(PASTED) || own.slice(start, end).includes(PASTED)) continue;
    return /[?？]/.test(last.ending) ? text.slice(start, last.end + last.ending.length) : quote;
  }
  return undefined;
}
