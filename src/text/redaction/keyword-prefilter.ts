import type { Prefilter } from './prefilter.js';

// A regular expression tries each of its alternatives at each position of a text. This looks up three characters at a
// time in a table, and runs the expression only where one of its alternatives could start.

const WINDOW_CHARS = 3;
/** The table tells characters apart by their lowest bits only. The expression rejects what that lets through. */
const BITS_PER_CHAR = 5;
const CHAR_MASK = 2 ** BITS_PER_CHAR - 1;
const WINDOW_MASK = 2 ** (WINDOW_CHARS * BITS_PER_CHAR) - 1;
const ANY_CHAR = Array.from({ length: CHAR_MASK + 1 }, (_, bits) => bits);

/** In the source of an expression: an escape, a character class, or any other character. */
const TOKEN = /\\.|\[(?:\\.|[^\]])*\]|./gs;

/** The tokens of each top-level alternative. */
function alternativesOf(source: string): string[][] {
  let current: string[] = [];
  const alternatives = [current];
  let depth = 0;
  for (const token of source.match(TOKEN) ?? []) {
    if (token === '(') depth++;
    if (token === ')') depth--;
    if (token === '|' && depth === 0) {
      current = [];
      alternatives.push(current);
    } else current.push(token);
  }
  return alternatives;
}

function literalOf(token: string): string | undefined {
  if (token === '\\n') return '\n';
  return /^(?:\\\W|[^\\^$.?*+()[{])$/.test(token) ? token.at(-1) : undefined;
}

/** The characters with which every match of an alternative starts. */
function literalPrefixOf(alternative: string[]): string[] {
  const tokens = alternative[0] === '\\b' ? alternative.slice(1) : alternative;
  const prefix: string[] = [];
  for (const [at, token] of tokens.entries()) {
    const literal = literalOf(token);
    const mayBeAbsent = /^[?*{]$/.test(tokens[at + 1] ?? '');
    if (literal === undefined || mayBeAbsent) break;
    prefix.push(literal);
  }
  return prefix;
}

/** The table entries of all windows that start with the prefix, in either case. */
function windowsStartingWith(prefix: string[]): number[] {
  let windows = [0];
  for (let at = 0; at < WINDOW_CHARS; at++) {
    const char = prefix[at];
    const cases = char === undefined ? [] : [char, char.toLowerCase(), char.toUpperCase()];
    const options = char === undefined ? ANY_CHAR : cases.map((form) => form.charCodeAt(0) & CHAR_MASK);
    windows = windows.flatMap((window) => options.map((bits) => (window << BITS_PER_CHAR) | bits));
  }
  return windows;
}

/**
 * Finds the same positions as `matchOf`, and is quicker for an expression with many alternatives, provided that each
 * starts with literal characters, best three. It may have the flag `i`, but not `u`.
 */
export function matchOfKeywords(pattern: RegExp): Prefilter {
  const sticky = new RegExp(pattern.source, pattern.ignoreCase ? 'iy' : 'y');
  const mayStart = new Uint8Array(WINDOW_MASK + 1);
  for (const alternative of alternativesOf(pattern.source))
    for (const window of windowsStartingWith(literalPrefixOf(alternative))) mayStart[window] = 1;

  return (text, from) => {
    let window = 0;
    // The window runs past the end of the text, for a match that is shorter than it.
    for (let last = from; last < text.length + WINDOW_CHARS - 1; last++) {
      const code = last < text.length ? text.charCodeAt(last) : 0;
      window = ((window << BITS_PER_CHAR) | (code & CHAR_MASK)) & WINDOW_MASK;
      if (mayStart[window] === 0) continue;
      const start = last - WINDOW_CHARS + 1;
      sticky.lastIndex = start;
      if (start >= from && sticky.test(text)) return start;
    }
    return -1;
  };
}
