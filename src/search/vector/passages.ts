import { byteLength, type Span } from '../../text/strings.js';

/** In bytes, which follow a model's tokens across scripts more closely than characters do. */
const PASSAGE_BYTES = 680;
/** A longer text is mostly a paste, with the request at its start or end. The lexical search still finds the middle. */
const PASSAGES = { first: 12, last: 4 };
const READ_CHARS = 20_000;

/** Where to cut, best first: after a paragraph, a line, a sentence, a word. */
const BREAKS = [/\n\s*\n/g, /\n/g, /[.!?]\s|[。！？]/g, /[\s，、]/g];

function passageEnd(text: string, start: number, end: number): number {
  let length = 0;
  let bytes = 0;
  for (const character of text.slice(start, Math.min(end, start + PASSAGE_BYTES + 1))) {
    bytes += byteLength(character);
    if (bytes > PASSAGE_BYTES) break;
    length += character.length;
  }
  if (start + length >= end) return end;
  for (const pattern of BREAKS) {
    const last = [...text.slice(start, start + length).matchAll(pattern)].at(-1);
    if (last && last.index >= length / 2) return start + last.index + last[0].length;
  }
  return start + length;
}

function passagesBetween(text: string, from: number, to: number): Span[] {
  const spans: Span[] = [];
  for (let start = from; start < to; ) {
    const end = passageEnd(text, start, to);
    if (text.slice(start, end).trim()) spans.push({ start, end });
    start = end;
  }
  return spans;
}

/** The parts of a text that each get a vector. */
export function passagesOf(text: string): Span[] {
  const opening = passagesBetween(text, 0, Math.min(text.length, READ_CHARS));
  const first = opening.slice(0, PASSAGES.first);
  const rest = passagesBetween(text, Math.max(first.at(-1)?.end ?? 0, text.length - READ_CHARS), text.length);
  return [...first, ...rest.slice(-PASSAGES.last)];
}
