import { digest } from '../base/ids.js';
import { oneLine } from '../text/strings.js';
import type { Note } from './note.js';
import { linksIn, relativeLink, withoutLinks } from './page.js';

// A model writes a wiki page as lines that each end in links to their notes. The fragment of each link is a hash of
// the line and of that note's body, so a line can be dropped as soon as what it rests on changes.

const COMPOSED = /^(.+) \((?:\[[\d-]{10}\]\([^)\s]+#[0-9a-f]{6}\)(?:, )?)+\)\r?$/;
const QUOTE_MARK = '> ';

function lineOf(page: string, text: string, notes: Note[]): string {
  const links = notes.map(
    (note) => `[${note.saidAt.slice(0, 10)}](${relativeLink(page, note.path)}#${digest(`${text}\n${note.body}`, 6)})`,
  );
  return `${text} (${links.join(', ')})`;
}

export const paragraphLine = (page: string, text: string, notes: Note[]): string =>
  lineOf(page, withoutLinks(oneLine(text)).replace(/^[-#>*+]/, '\\$&'), notes);

export const quoteLine = (page: string, quote: string, note: Note): string =>
  lineOf(page, QUOTE_MARK + withoutLinks(oneLine(quote)), [note]);

export const isComposed = (line: string): boolean => COMPOSED.test(line);

/** Whether a composed line is as it was written, from notes that still say what they said then. */
export function stillHolds(page: string, line: string, noteAt: (path: string) => Note | undefined): boolean {
  const text = COMPOSED.exec(line)?.[1] ?? '';
  const notes = linksIn(line, page).flatMap(({ targets: [path = ''] }) => noteAt(path) ?? []);
  const hasQuote = ({ evidence }: Note): boolean =>
    evidence.some(({ quote }) => withoutLinks(oneLine(quote)).includes(text.slice(QUOTE_MARK.length)));
  // The date is left out of the comparison, since saying a note again changes it.
  const undated = (whole: string): string => whole.trimEnd().replace(/\[[\d-]{10}\]\(/g, '(');
  return (
    undated(lineOf(page, text, notes)) === undated(line) && (!text.startsWith(QUOTE_MARK) || notes.every(hasQuote))
  );
}
