import { isFunctionTerm } from '../text/search-terms.js';
import { clip, oneLine } from '../text/strings.js';
import { best, sum } from '../util/numbers.js';
import { hasMarker } from './sentence-markers.js';
import { foldWithoutAccents, offsetsOf, snippet } from './snippet.js';

export const PASSAGE_CHARS = 700;
/** Of a longer message, only this much around the query's words is read sentence by sentence. */
const READ_CHARS = 8000;
const SENTENCE_END = /(?<=[.!?] |[。！？\n])/;
/** What a passage gains, on a scale where holding all the query's terms is worth 1. */
const BONUS = { termsInFirstSentence: 0.2, reason: 0.15, outcome: 0.1, startsMessage: 0.15 };

export interface Passage {
  text: string;
  /** The share of the query's weight that it holds. */
  held: number;
  givesReason: boolean;
  givesOutcome: boolean;
}

interface Sentence {
  text: string;
  /** Its length on one line, with the space after it. */
  chars: number;
  /** The query's terms that it holds. */
  terms: string[];
  givesReason: boolean;
  givesOutcome: boolean;
}

function sentencesIn(text: string, weights: Map<string, number>): Sentence[] {
  const terms = [...weights.keys()].filter((term) => !isFunctionTerm(term));
  return text.split(SENTENCE_END).map((sentence) => {
    const folded = foldWithoutAccents(sentence);
    return {
      text: sentence,
      chars: sentence.trim() ? oneLine(sentence).length + 1 : 0,
      terms: terms.filter((term) => offsetsOf(term, sentence, folded).length > 0),
      givesReason: hasMarker(folded, 'reason'),
      givesOutcome: hasMarker(folded, 'outcome'),
    };
  });
}

/** The sentence at `first`, and as many of the following ones as fit into a passage with it. */
function sentencesFitting(sentences: Sentence[], first: number): Sentence[] {
  let chars = sentences[first]?.chars ?? 0;
  let end = first + 1;
  for (; end < sentences.length; end++) {
    chars += sentences[end]?.chars ?? 0;
    if (chars >= PASSAGE_CHARS) break;
  }
  return sentences.slice(first, end);
}

/** The text from one sentence on. If the message ends before the passage is full, earlier sentences fill it. */
function textFrom(sentences: Sentence[], first: number, weights: Map<string, number>): string {
  let chars = sum(sentences.slice(first), (sentence) => sentence.chars);
  let from = first;
  for (; from > 0; from--) {
    chars += sentences[from - 1]?.chars ?? 0;
    if (chars >= PASSAGE_CHARS) break;
  }
  const texts = sentences.slice(from).map(({ text }) => text);
  const rest = oneLine((from > 0 ? '…' : '') + texts.join(''));
  const isOverlong = (sentences[first]?.chars ?? 0) >= PASSAGE_CHARS;
  return isOverlong ? snippet(rest, weights, PASSAGE_CHARS) : clip(rest, PASSAGE_CHARS);
}

/**
 * The run of whole sentences that best answers a query. It should hold the query's terms, and give a reason or an
 * outcome. Terms in its first sentence count more, since an explanation usually names its subject first.
 */
export function passageOf(message: string, weights: Map<string, number>): Passage {
  const sentences = sentencesIn(snippet(message, weights, READ_CHARS), weights);
  const total = sum(weights.values(), (weight) => weight) || 1;
  const shareOf = (terms: string[]): number => sum(new Set(terms), (term) => weights.get(term) ?? 0) / total;
  const runFrom = (first: number) => {
    const run = sentencesFitting(sentences, first);
    const held = shareOf(run.flatMap(({ terms }) => terms));
    const givesReason = run.some((sentence) => sentence.givesReason);
    const givesOutcome = run.some((sentence) => sentence.givesOutcome);
    const score =
      held +
      BONUS.termsInFirstSentence * shareOf(run[0]?.terms ?? []) +
      BONUS.reason * Number(givesReason) +
      BONUS.outcome * Number(givesOutcome) +
      BONUS.startsMessage * Number(first === 0);
    return { first, held, givesReason, givesOutcome, score };
  };
  const runs = sentences.map((_, first) => runFrom(first));
  const { first, held, givesReason, givesOutcome } = best(runs, 1, ({ score }) => score)[0] ?? runFrom(0);
  const text = message.length <= PASSAGE_CHARS ? message : textFrom(sentences, first, weights);
  return { text, held, givesReason, givesOutcome };
}
