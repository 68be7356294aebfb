import { ownWords, PASTED } from '../../text/own-words.js';
import { parseSentences } from './clauses.js';
import { findStatements } from './statements.js';

/**
 * `quote` as it stands in a typed message, if it is one or more whole sentences of the person's own, or a whole
 * statement. A piece of a sentence can say the opposite of it: "force push" is a piece of "never force push".
 */
export function wholeSentence(text: string, quote: string): string | undefined {
  if (findStatements(text).some((finding) => finding.kind === 'keep' && finding.quote === quote)) return quote;
  const own = ownWords(text);
  const sentences = parseSentences(own);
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
