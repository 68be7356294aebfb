/** Scripts that put no spaces between words, or glue endings to them: kana, Han, Hangul and Thai. */
const UNSPACED = '\\u3041-\\u30fa\\u30fc\\u3400-\\u9fff\\uac00-\\ud7af\\u0e01-\\u0e4e\\u{20000}-\\u{323af}';
const STARTS_UNSPACED = new RegExp(`^[${UNSPACED}]`, 'u');
const MAX_WORD_CHARS = 200;

/** A word, with the ".", "/" or "-" after it if that joins it to the next. */
export const WORD = new RegExp(
  `[${UNSPACED}]{1,1000}|(?:\\w|(?![\\0-\\x7f${UNSPACED}])[\\p{L}\\p{N}\\p{M}]){1,${MAX_WORD_CHARS}}` +
    `(?:['’][a-zA-Z]{1,2}\\b|(?<=\\d)(?:\\.\\d{1,9}){1,5}|(?<=\\b[a-zA-Z])(?:\\+\\+|#)|(?<=[a-zA-Z])[./-](?=[a-zA-Z]))?`,
  'gu',
);

export const isUnspaced = (term: string): boolean => STARTS_UNSPACED.test(term);

// The kinds of character, each of which is the index of its pattern below. An underscore counts as a digit.
const LETTER = 0;
const DIGIT = 1;
const JOINER = 2;
const SPACING = 3;
const OTHER = 4;
const KINDS = Uint8Array.from({ length: 128 }, (_, code) =>
  [/[a-zA-Z]/, /\w/, /[./-]/, /[^'+#]/, /./].findIndex((kind) => kind.test(String.fromCharCode(code))),
);

function kindAt(text: string, at: number): number {
  if (at >= text.length) return SPACING;
  const code = text.charCodeAt(at);
  return code < 128 ? (KINDS[code] as number) : OTHER;
}

/** Visits the matches of `WORD`. Plain ASCII words, which are most of them, are found without running it. */
export function forEachWord(text: string, visit: (word: string, joinsNext: boolean) => void): void {
  for (let start = 0; start < text.length; ) {
    let end = start;
    while (end - start < MAX_WORD_CHARS && kindAt(text, end) <= DIGIT) end++;
    const after = kindAt(text, end);
    if (end === start && after !== OTHER) start++;
    else if (after === SPACING || (after === JOINER && kindAt(text, end - 1) === LETTER)) {
      visit(text.slice(start, end), after === JOINER && kindAt(text, end + 1) === LETTER);
      start = end + 1;
    } else {
      WORD.lastIndex = start;
      const match = WORD.exec(text)?.[0];
      if (!match) return;
      const joinsNext = kindAt(match, match.length - 1) === JOINER;
      start = WORD.lastIndex;
      visit(joinsNext ? match.slice(0, -1) : match, joinsNext);
    }
  }
}
