import { isFunctionTerm } from '../text/search-terms.js';
import { clip, oneLine } from '../text/strings.js';
import { best, sum } from '../util/numbers.js';
import { hasMarker } from './sentence-markers.js';
import { placesOf, plain, snippet } from './snippet.js';

export const PASSAGE_CHARS = 700;
/** Of a longer message, only this much around the query's words is read sentence by sentence. */
const READ_CHARS = 8000;
const SENTENCE_END = /(?<=[.!?] |[。！？\n])/;
/** Beside the query's terms, which together are worth 1. */
const WORTH = { lead: 0.2, reason: 0.15, outcome: 0.1, opening: 0.15 };

export interface Passage {
  text: string;
  /** The share of the query's weight that it holds. */
  held: number;
  givesReason: boolean;
  givesOutcome: boolean;
}

function sentencesIn(text: string, weights: Map<string, number>) {
  const terms = [...weights.keys()].filter((term) => !isFunctionTerm(term));
  return text.split(SENTENCE_END).map((sentence) => {
    const folded = plain(sentence);
    return {
      text: sentence,
      chars: sentence.trim() ? oneLine(sentence).length + 1 : 0,
      terms: terms.filter((term) => placesOf(term, sentence, folded).length > 0),
      givesReason: hasMarker(folded, 'reason'),
      givesOutcome: hasMarker(folded, 'outcome'),
    };
  });
}

/** The text from one sentence on. Room that is left at the end of the message goes to what stands before. */
function wordingFrom(sentences: ReturnType<typeof sentencesIn>, first: number, weights: Map<string, number>): string {
  let [from, chars] = [first, sum(sentences.slice(first), ({ chars }) => chars)];
  for (let before = sentences[from - 1]; before && chars + before.chars < PASSAGE_CHARS; before = sentences[--from - 1])
    chars += before.chars;
  const rest = `${from > 0 ? '…' : ''}${sentences
    .slice(from)
    .map(({ text }) => text)
    .join('')}`;
  const isOverlong = (sentences[first]?.chars ?? 0) >= PASSAGE_CHARS;
  return isOverlong ? snippet(oneLine(rest), weights, PASSAGE_CHARS) : clip(oneLine(rest), PASSAGE_CHARS);
}

/**
 * The run of whole sentences that best answers a query: it holds the query's terms, early, since an explanation follows
 * the naming of its subject, and it gives a reason or an outcome.
 */
export function passageOf(message: string, weights: Map<string, number>): Passage {
  const sentences = sentencesIn(snippet(message, weights, READ_CHARS), weights);
  const total = sum(weights.values(), (weight) => weight) || 1;
  const shareOf = (terms: string[]): number => sum(new Set(terms), (term) => weights.get(term) ?? 0) / total;
  const runFrom = (first: number) => {
    let [end, chars] = [first + 1, sentences[first]?.chars ?? 0];
    for (let next = sentences[end]; next && chars + next.chars < PASSAGE_CHARS; next = sentences[++end])
      chars += next.chars;
    const run = sentences.slice(first, end);
    return {
      first,
      run,
      held: shareOf(run.flatMap(({ terms }) => terms)),
      givesReason: run.some(({ givesReason }) => givesReason),
      givesOutcome: run.some(({ givesOutcome }) => givesOutcome),
    };
  };
  const [chosen = runFrom(0)] = best(
    sentences.map((_, first) => runFrom(first)),
    1,
    ({ first, run, held, givesReason, givesOutcome }) =>
      held +
      WORTH.lead * shareOf(run[0]?.terms ?? []) +
      WORTH.reason * Number(givesReason) +
      WORTH.outcome * Number(givesOutcome) +
      WORTH.opening * Number(first === 0),
  );
  const { first, held, givesReason, givesOutcome } = chosen;
  const text = message.length <= PASSAGE_CHARS ? message : wordingFrom(sentences, first, weights);
  return { text, held, givesReason, givesOutcome };
}
