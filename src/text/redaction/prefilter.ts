/** A quick look for where a slower pattern could match: the next such position from `from`, or -1. */
export type Prefilter = (text: string, from: number) => number;

/** `pattern` needs the `g` flag. */
export const matchOf =
  (pattern: RegExp): Prefilter =>
  (text, from) => {
    pattern.lastIndex = from;
    return pattern.exec(text)?.index ?? -1;
  };

/** `length` ASCII characters of one class in a row. It looks at the far end first, and so skips most of a text. */
export function runOf(characters: RegExp, length: number): Prefilter {
  const isMember = Uint8Array.from({ length: 128 }, (_, code) => Number(characters.test(String.fromCharCode(code))));
  return (text, from) => {
    for (let start = from; start + length <= text.length; ) {
      let at = start + length - 1;
      for (; at >= start; at--) {
        const code = text.charCodeAt(at);
        if (code > 127 || isMember[code] === 0) break;
      }
      if (at < start) return start;
      start = at + 1;
    }
    return -1;
  };
}

/** Visits each line that the prefilter matches, with the position at which the line starts. */
export function forLinesWith(prefilter: Prefilter, text: string, visit: (line: string, start: number) => void): void {
  for (let at = prefilter(text, 0); at !== -1; ) {
    const start = text.lastIndexOf('\n', at) + 1;
    const end = text.indexOf('\n', at);
    visit(text.slice(start, end === -1 ? text.length : end), start);
    at = end === -1 ? -1 : prefilter(text, end + 1);
  }
}
