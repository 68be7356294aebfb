import { append } from '../util/collections.js';

export interface Enclosure {
  /** Needs the `g` flag. */
  opening: RegExp;
  /** Finds every closing mark, as its first group. Needs the `g` flag. */
  closing: RegExp;
  /** The marks that close this opening, best first. With none, the opening is the whole span. */
  marksOf(opening: RegExpExecArray): string[];
  /** The most characters that may stand between an opening and this mark. */
  reachOf?(mark: string): number;
}

/**
 * Replaces each span from an opening to its nearest closing mark. A lazy pattern would do the same, but would search
 * the rest of the text again for each opening that is never closed.
 */
export function replaceEnclosed(text: string, enclosure: Enclosure, replace: (span: string) => string): string {
  const { opening, closing, marksOf, reachOf = () => text.length } = enclosure;
  opening.lastIndex = 0;
  let match = opening.exec(text);
  if (!match) return text;
  // By mark: its positions, the nearest last.
  const ahead = new Map<string, number[]>();
  for (const { 1: mark = '', index } of [...text.matchAll(closing)].reverse()) append(ahead, mark, index);
  const endOf = (mark: string, from: number): number | undefined => {
    const positions = ahead.get(mark) ?? [];
    while ((positions.at(-1) ?? from) < from) positions.pop();
    const at = positions.at(-1);
    return at !== undefined && at - from <= reachOf(mark) ? at + mark.length : undefined;
  };

  let [result, done] = ['', 0];
  for (; match; match = opening.exec(text)) {
    const [marks, from] = [marksOf(match), opening.lastIndex];
    const end = marks.length === 0 ? from : marks.map((mark) => endOf(mark, from)).find(Boolean);
    if (end) [result, done] = [result + text.slice(done, match.index) + replace(text.slice(match.index, end)), end];
    opening.lastIndex = end ?? match.index + 1;
  }
  return result + text.slice(done);
}
