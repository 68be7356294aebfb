import { append } from '../util/collections.js';

export interface Enclosure {
  /** Needs the `g` flag. */
  opening: RegExp;
  /** Finds every closing delimiter, as its first group. Needs the `g` flag. */
  closing: RegExp;
  /** The delimiters that close this opening, best first. With none, the opening is the whole span. */
  closersOf(opening: RegExpExecArray): string[];
  /** The most characters that may stand between an opening and this delimiter. */
  reachOf?(delimiter: string): number;
}

/**
 * Replaces each span from an opening to its nearest closing delimiter. A lazy pattern would do the same, but would search
 * the rest of the text again for each opening that is never closed.
 */
export function replaceEnclosed(text: string, enclosure: Enclosure, replace: (span: string) => string): string {
  const { opening, closing, closersOf: marksOf, reachOf = () => text.length } = enclosure;
  opening.lastIndex = 0;
  let match = opening.exec(text);
  if (!match) return text;
  // By delimiter: its positions, the nearest last.
  const ahead = new Map<string, number[]>();
  for (const { 1: delimiter = '', index } of [...text.matchAll(closing)].reverse()) append(ahead, delimiter, index);
  const endOf = (delimiter: string, from: number): number | undefined => {
    const positions = ahead.get(delimiter) ?? [];
    while ((positions.at(-1) ?? from) < from) positions.pop();
    const at = positions.at(-1);
    return at !== undefined && at - from <= reachOf(delimiter) ? at + delimiter.length : undefined;
  };

  let result = '';
  let done = 0;
  for (; match; match = opening.exec(text)) {
    const delimiters = marksOf(match);
    const from = opening.lastIndex;
    const end = delimiters.length === 0 ? from : delimiters.map((delimiter) => endOf(delimiter, from)).find(Boolean);
    if (end) {
      result += text.slice(done, match.index) + replace(text.slice(match.index, end));
      done = end;
    }
    opening.lastIndex = end ?? match.index + 1;
  }
  return result + text.slice(done);
}
