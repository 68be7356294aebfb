import type { Span } from '../strings.js';

const TAG = /<\/?private>/gi;

/**
 * Whether a tag that is never closed is meant to hide the rest: text follows it at once, or it opens its line. macOS
 * prints `<private>` in its logs in place of a value, and people ask about it in the middle of a sentence.
 */
function hidesTheRest(text: string, { start, end }: Span): boolean {
  const next = text.slice(end, end + 12);
  if (/^[\p{L}\p{N}]/u.test(next)) return true;
  const opensLine = /\n[ \t]*$/.test(start < 9 ? `\n${text.slice(0, start)}` : text.slice(start - 9, start));
  return opensLine && /^\s(?!(?:is|means|in|appears|shows|tags?)\b)/.test(next);
}

/** Drops what stands between `<private>` tags. Where an opening tag hides the rest of the text, `placeholder` replaces it. */
export function dropPrivate(text: string, placeholder: string): string {
  if (text.search(TAG) === -1) return text;
  const open: Span[] = [];
  const closed: Span[] = [];
  for (const { 0: tag, index: start } of text.matchAll(TAG)) {
    const end = start + tag.length;
    // In backticks, it is only being talked about.
    if (text[start - 1] === '`' && text[end] === '`') continue;
    if (tag[1] !== '/') open.push({ start, end });
    else if (open.length > 0) {
      const from = open.pop()?.start ?? start;
      while ((closed.at(-1)?.start ?? -1) > from) closed.pop();
      closed.push({ start: from, end });
    }
  }
  const last = open.find((tag) => hidesTheRest(text, tag))?.start ?? text.length;
  let result = '';
  let done = 0;
  for (const { start, end } of closed) {
    if (start >= last) continue;
    result += text.slice(done, start);
    done = end;
  }
  result += text.slice(done, last);
  return last < text.length && /\S/.test(result) ? result + placeholder : result;
}
