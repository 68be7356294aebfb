export interface Span {
  start: number;
  end: number;
}

export const byteLength = (text: string): number => Buffer.byteLength(text);

export const countTokens = (text: string): number => Math.ceil(byteLength(text) / 4);

export const oneLine = (text: string): string => text.replace(/\s+/g, ' ').trim();

/** One line of at most `max` UTF-16 units, cut between characters. */
export function clip(text: string, max: number): string {
  const line = oneLine(text.slice(0, max * 8));
  if (line.length <= max && text.length <= max * 8) return line.toWellFormed();
  const head = line.slice(0, max - 1).replace(/[\uD800-\uDBFF]$/, '');
  const lastSpace = head.lastIndexOf(' ');
  return `${lastSpace > max * 0.7 ? head.slice(0, lastSpace) : head}…`;
}

/** Both ends of a long text, with a mark that says how much was left out between them. */
export function truncateMiddle(text: string, max: number): string {
  const mark = `[… ${text.length - max} characters …]`;
  if (text.length <= max + mark.length) return text;
  const half = Math.floor(max / 2);
  return `${text.slice(0, half).replace(/[\uD800-\uDBFF]$/, '')}${mark}${text.slice(-half).replace(/^[\uDC00-\uDFFF]/, '')}`;
}

export const plural = (count: number, one: string, many = `${one}s`): string => `${count} ${count === 1 ? one : many}`;

/** Joins alternatives into one group of a regular expression. */
export const anyOf = (...alternatives: string[]): string => `(?:${alternatives.join('|')})`;

export const wordSet = (...lists: string[]): Set<string> => new Set(lists.join(' ').trim().split(/\s+/));

/** Text that is safe as the label of a Markdown link. */
export const linkLabel = (text: string): string => oneLine(text).replace(/[[\]\\]/g, '\\$&');

/** A file name that is safe as the target of a Markdown link. */
export const linkTarget = (name: string): string =>
  name.replace(/[\s()<>%#?[\]]/g, (char) => (char === '(' ? '%28' : char === ')' ? '%29' : encodeURIComponent(char)));

export function percentDecode(text: string): string {
  try {
    return text.includes('%') ? decodeURIComponent(text) : text;
  } catch {
    return text;
  }
}
