import { runOf } from './redaction/prefilter.js';
import { dropPrivate } from './redaction/private.js';
import { detached, isDistinctive } from './redaction/values.js';
import { findSecrets } from './secrets.js';
import { percentDecode, type Span } from './strings.js';

export const REDACTED = '[REDACTED]';

const byStart = (a: Span, b: Span): number => a.start - b.start;
const PIECES_PER_JOIN = 4096;

/** Replaces each span with `REDACTED`. The spans must be sorted by their starts, and may overlap. */
export function blank(text: string, spans: Iterable<Span>): string {
  const pieces: string[] = [];
  let result = '';
  let done = 0;
  for (const { start, end } of spans) {
    if (start >= done) pieces.push(text.slice(done, start), REDACTED);
    done = Math.max(done, end);
    // A string that is built of a million pieces takes many times the memory of its text.
    if (pieces.length >= PIECES_PER_JOIN) result += pieces.splice(0).join('');
  }
  return result + pieces.join('') + text.slice(done);
}

const BASE64_DATA =
  /data:[\w/+.-]{1,64};base64,[\w+/=-]{64,}|(?<![\w+/])(?=[\w+/]{0,200}\d)[A-Za-z0-9+/]{2048}[A-Za-z0-9+/]*={0,2}/g;
const BASE64_PREFILTER = runOf(/[A-Za-z0-9+/]/, 2048);

const dropBinary = (text: string): string =>
  text.includes(';base64,') || BASE64_PREFILTER(text, 0) !== -1 ? text.replace(BASE64_DATA, '[binary data]') : text;

const MAX_SEEN = 1000;
const SECTION_CHARS = 512 * 1024;
const OVERLAP_CHARS = 32 * 1024;

/**
 * Removes secrets, `<private>` text and inline binary data, and repairs lone surrogates. Secrets that could not be
 * found again without the words around them are added to `seen`, for `redactSeen`.
 */
export function redact(text: string, seen?: Set<string>): string {
  const visible = dropBinary(dropPrivate(text.toWellFormed().replaceAll('\0', ''), REDACTED));
  return blank(visible, secretsIn(visible, seen));
}

function remember(secret: string, seen: Set<string>): void {
  // A password in a URL is percent-encoded, and an exclamation mark may belong to the sentence.
  for (const form of [secret, percentDecode(secret), secret.replace(/!$/, '')])
    if (seen.size < MAX_SEEN && !seen.has(form) && isDistinctive(form)) seen.add(detached(form));
}

/** A long text is searched in sections, to bound the memory. They overlap by more than any pattern reaches. */
function* secretsIn(text: string, seen: Set<string> | undefined): Iterable<Span> {
  for (let from = 0; from < text.length; from += SECTION_CHARS) {
    const offset = Math.max(0, from - OVERLAP_CHARS);
    const section = text.slice(offset, from + SECTION_CHARS + OVERLAP_CHARS);
    const isOwn = ({ start }: Span): boolean => offset + start >= from && offset + start < from + SECTION_CHARS;
    const { byContext, byShape } = findSecrets(section);
    if (seen) for (const { start, end } of byContext.filter(isOwn)) remember(section.slice(start, end), seen);
    for (const { start, end } of byContext.concat(byShape).filter(isOwn).sort(byStart))
      yield { start: offset + start, end: offset + end };
  }
}

/** Tells a caller that redaction changed the text that it sent. */
export const REDACTION_NOTICE = `The text was changed: what looked like a secret or was marked private is left out, or reads ${REDACTED}.`;

const LONG_SECRET_CHARS = 10;
const isAlphanumeric = (character = ''): boolean => /[A-Za-z\d]/.test(character);

/** Whether an occurrence of a secret is delimited, and not by chance a part of a longer word, number or hash. */
export function standsApart(text: string, { start, end }: Span): boolean {
  const opens = !isAlphanumeric(text[start - 1]) || /^(?:-\w|\\[nt])$/.test(text.slice(Math.max(0, start - 2), start));
  const closes = !isAlphanumeric(text[end]);
  return end - start < LONG_SECRET_CHARS ? opens && closes : opens || closes;
}

/** Blanks secrets that `redact` found elsewhere: a password that one message names may appear alone in another. */
export function redactSeen(text: string, seen: ReadonlySet<string>): string {
  const spans: Span[] = [];
  for (const secret of seen) {
    for (let start = text.indexOf(secret); start !== -1; start = text.indexOf(secret, start + secret.length)) {
      const span = { start, end: start + secret.length };
      if (standsApart(text, span)) spans.push(span);
    }
  }
  return blank(text, spans.sort(byStart));
}
