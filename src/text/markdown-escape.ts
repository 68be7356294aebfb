import { linkLabel } from './strings.js';

// Makes a note's text inert in a Markdown file that people preview and agents load: no image that is fetched, no HTML,
// no `@path` that imports a file, no terminal control code. Emphasis, links and code stay as they are.

/** Control characters, those that reorder text, and the invisible tags that a model reads as letters. */
const HIDDEN = /[^\P{Cc}\n\t]|[\u2028\u2029\u202a-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]|\\(?=u\{[\da-f]{1,5}\})/gu;
const SPELLED_OUT = /\\u\{([\da-f]{1,5})\}/g;

const spellOutHidden = (text: string): string =>
  text.replace(HIDDEN, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`);

/** Some agents pair backticks with no regard to backslashes, so one that opens no code is written as an entity. */
const BACKTICK = '&#96;';
/** After a bare URL, a backslash would become part of the URL and escape nothing. So `<` is written as an entity there. */
const LESS_THAN = '&lt;';
const ENDS_IN_URL = /(?:[a-z]:\/\/|www\.)\S*$|^\S{300}$/i;
/** A special character in a position where it has an effect. */
const ACTIVE = /<(?=[A-Za-z/!?]|\S{0,64}@)|(?<=!)\[|(?<![A-Za-z\d])@(?=\S)|&(?=#96;|lt;)|~(?=~~)/y;
/** The backslashes before these are doubled, so that none undoes an escape. */
const SPECIAL = /(?<!\\)(\\*)([<[@&~`]|$)/g;

function escapeProse(prose: string, isBeforeCode: boolean): string {
  return prose.replace(SPECIAL, (whole, backslashes: string, special: string, at: number) => {
    if (!special) return isBeforeCode ? whole + whole : whole;
    ACTIVE.lastIndex = at + backslashes.length;
    const doubled = backslashes + backslashes;
    if (special === '`') return doubled + BACKTICK;
    if (!ACTIVE.test(prose)) return doubled + special;
    return (
      doubled +
      (special === '<' && ENDS_IN_URL.test(prose.slice(Math.max(0, at - 300), at)) ? LESS_THAN : `\\${special}`)
    );
  });
}

const unescapeProse = (prose: string, isBeforeCode: boolean): string =>
  prose.replace(/(?<!\\)(\\*)(&#96;|&lt;|[<[@&~]|$)/g, (whole, backslashes: string, special: string) => {
    if (!special && !isBeforeCode) return whole;
    const entity = backslashes.length % 2 === 0 && { [BACKTICK]: '`', [LESS_THAN]: '<' }[special];
    return backslashes.slice(0, Math.floor(backslashes.length / 2)) + (entity || special);
  });

const CODE_SPAN = /(?<!`)(`{1,8})(?!`).{1,2000}?(?<!`)\1(?!`)/g;
/** In a link's address or title, or in a bare URL, a backtick opens no code. */
const IN_ADDRESS = /\]\((?![^\s()`]*\))|\]:|(?:[a-z]:\/\/|www\.|\[\^)\S*$/i;

type Convert = (prose: string, isBeforeCode: boolean) => string;

function outsideCode(line: string, convert: Convert, isCode: (span: string, before: string) => boolean): string {
  let result = '';
  let done = 0;
  for (const { 0: span, index } of line.matchAll(CODE_SPAN)) {
    const before = line.slice(done, index);
    // Once a span is in doubt, so is the pairing of the backticks after it.
    if (!isCode(span, before)) break;
    result += convert(before, true) + span;
    done = index + span.length;
  }
  return result + convert(line.slice(done), false);
}

/** For one line. `mayBeInTable`: a bar would end a cell, even inside code. */
export const escapeLine = (line: string, mayBeInTable = false): string =>
  outsideCode(
    spellOutHidden(line),
    escapeProse,
    (span, before) => !IN_ADDRESS.test(before) && !(mayBeInTable && span.includes('|')),
  );

export const unescapeLine = (line: string): string =>
  outsideCode(line, unescapeProse, () => true).replace(SPELLED_OUT, (_, code: string) =>
    String.fromCodePoint(Number.parseInt(code, 16)),
  );

/** For a link's label, where every bracket needs a backslash. */
export const escapeLabel = (label: string): string =>
  linkLabel(spellOutHidden(label))
    .replace(/<|(?<![A-Za-z\d])@/g, '\\$&')
    .replaceAll('`', BACKTICK);

/** The last line of the code block that opens at this line of a list item, if every parser would see that block. */
function endOfFence(lines: string[], start: number): number | undefined {
  const fence = /^ {2}(`{3,})[\w+-]*$/.exec(lines[start] ?? '')?.[1];
  if (!fence) return undefined;
  for (let at = start + 1; lines[at]?.startsWith('  '); at++)
    if (lines[at]?.includes('```')) return lines[at] === `  ${fence}` ? at : undefined;
  return undefined;
}

/** For a list of notes, each of whose later lines is indented by two spaces. */
export function escapeList(text: string): string {
  const lines = text.split('\n');
  const mayBeInTable = lines.some((line) => /^[\s|:>-]+$/.test(line) && line.includes('-'));
  let fencedUpTo = -1;
  return lines
    .map((line, at) => {
      if (at > fencedUpTo) fencedUpTo = endOfFence(lines, at) ?? -1;
      return at <= fencedUpTo ? spellOutHidden(line) : escapeLine(line, mayBeInTable);
    })
    .join('\n');
}
