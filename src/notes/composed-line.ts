import { posix } from 'node:path';
import { dayAt } from '../text/dates.js';
import { escapeLine, unescapeLine } from '../text/markdown-escape.js';
import { oneLine, percentDecode } from '../text/strings.js';
import { digest } from '../util/ids.js';
import type { Note } from './note.js';
import { linksIn, type Page, relativeLink, withoutLinks } from './page.js';

// A composed line is a wiki paragraph that a model wrote. It ends in links to its sources: notes, and the summaries that
// hold task records. The #fragment of a link to a note is a hash of the paragraph and of that note's body, so the
// paragraph can be dropped as soon as the note changes.

const COMPOSED = /^(.+) \((?:\[[\d-]{10}\]\([^)\s]+#[0-9a-f]{6}\)(?:, )?)+\)\r?$/;
const SUMMARY_LINK = /\[([\d-]{10})\]\(((?:\.\.\/)+sessions\/[^)\s#]+)#[0-9a-f]{6}\)/g;
/** Opens a line that is a quote of one note. Pages of earlier versions have them. */
const QUOTE_MARK = '> ';

export interface SummaryLink {
  path: string;
  day: string;
}

function renderLine(page: string, text: string, notes: Note[], summaries: SummaryLink[]): string {
  const links = [
    ...notes.map(
      (note) => `[${dayAt(note.saidAt)}](${relativeLink(page, note.path)}#${digest(`${text}\n${note.body}`, 6)})`,
    ),
    ...summaries.map(({ path, day }) => `[${day}](${relativeLink(page, path)}#${digest(text, 6)})`),
  ];
  return `${text} (${links.join(', ')})`;
}

export const paragraphLine = (page: string, text: string, notes: Note[], summaries: SummaryLink[]): string =>
  renderLine(page, withoutLinks(escapeLine(oneLine(text))).replace(/^[-#>*+]/, '\\$&'), notes, summaries);

const unescapeParagraph = (text: string): string => unescapeLine(text.replace(/\\(?=\]\(|\[\[)|^\\(?=[-#>*+])/g, ''));

export const isComposed = (line: string): boolean => COMPOSED.test(line);

const summaryLinksIn = (text: string, page: string): SummaryLink[] =>
  [...text.matchAll(SUMMARY_LINK)].map(([, day = '', href = '']) => ({
    day,
    path: posix.join(posix.dirname(page), percentDecode(href)),
  }));

/** Each link as it is written, with the summary that it leads to. */
export const summaryLinkTexts = (text: string, page: string): { text: string; path: string }[] =>
  (text.match(SUMMARY_LINK) ?? []).map((link) => ({ text: link, path: summaryLinksIn(link, page)[0]?.path ?? '' }));

export const summariesLinkedIn = (text: string, page: string): string[] =>
  summaryLinksIn(text, page).map(({ path }) => path);

type NoteAt = (path: string) => Note | undefined;

interface Paragraph {
  text: string;
  notes: Note[];
  summaries: SummaryLink[];
}

const parseLine = (page: string, line: string, noteAt: NoteAt): Paragraph => ({
  text: COMPOSED.exec(line)?.[1] ?? '',
  notes: linksIn(line, page).flatMap(({ targets: [path = ''] }) => noteAt(path) ?? []),
  summaries: summaryLinksIn(line, page),
});

/** Whether neither a composed line nor the bodies of its source notes have changed since it was written. */
export function isUpToDate(page: string, line: string, noteAt: NoteAt): boolean {
  const { text, notes, summaries } = parseLine(page, line, noteAt);
  const hasQuote = ({ evidence }: Note): boolean =>
    evidence.some(({ quote }) => withoutLinks(oneLine(quote)).includes(text.slice(QUOTE_MARK.length)));
  // The date is left out of the comparison, since saying a note again changes it.
  const undated = (whole: string): string => whole.trimEnd().replace(/\[[\d-]{10}\]\(/g, '(');
  return (
    undated(renderLine(page, text, notes, summaries)) === undated(line) &&
    (!text.startsWith(QUOTE_MARK) || notes.every(hasQuote))
  );
}

/** A paragraph's text and its sources. Undefined for any other line, and for one that is out of date. */
export function sourcesOfLine(page: string, line: string, noteAt: NoteAt): Paragraph | undefined {
  if (!isComposed(line) || line.startsWith(QUOTE_MARK) || !isUpToDate(page, line, noteAt)) return undefined;
  const parts = parseLine(page, line, noteAt);
  return { ...parts, text: unescapeParagraph(parts.text) };
}

/** A page's body without the escapes that dreamd added. Only for a viewer that itself renders no HTML or images. */
export const unescapedBody = ({ body, handWritten }: Page): string =>
  body.replace(/^.+/gm, (line) => {
    const text = COMPOSED.exec(line)?.[1];
    if (text !== undefined) return unescapeParagraph(text) + line.slice(text.length);
    return !handWritten && line.startsWith('# ') ? unescapeParagraph(line) : line;
  });
