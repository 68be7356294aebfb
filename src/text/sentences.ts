import { PASTED } from './pasted.js';
import type { Span } from './strings.js';

const BOUNDARY = new RegExp(
  `(?<!\\b(?:e\\.g|i\\.e|vs|approx|cf|incl|esp|mr|mrs|dr))[.!?]{1,20}(?=\\s|$|[\\u3400-\\u9fff])|[。！？；]{1,20}|;(?=\\s)|[\\n${PASTED}]+`,
  'g',
);
const LIST_MARKER = /^\s*(?:[-*•]|\d{1,2}[.)、])\s*/;

export interface Sentence extends Span {
  /** The punctuation after it, which is not part of the span. */
  ending: string;
  isListItem: boolean;
}

/** Splits a text into sentences, without their list markers and end punctuation. */
export function sentencesOf(text: string): Sentence[] {
  const sentences: Sentence[] = [];
  let from = 0;
  const close = (to: number, ending: string): void => {
    const raw = text.slice(from, to);
    const atLineStart = from === 0 || text[from - 1] === '\n';
    // The dot of "1." does not end a sentence.
    if (atLineStart && ending === '.' && /^\s*\d{1,2}$/.test(raw)) return;
    const marker = atLineStart && !/^\s*[-*]\S/.test(raw) ? (LIST_MARKER.exec(raw)?.[0] ?? '') : '';
    const start = to - raw.slice(marker.length).trimStart().length;
    const end = from + raw.trimEnd().length;
    if (end > start) sentences.push({ start, end, ending, isListItem: marker !== '' });
    from = to + ending.length;
  };
  for (const match of text.matchAll(BOUNDARY)) close(match.index, match[0]);
  close(text.length, '');
  return sentences;
}
