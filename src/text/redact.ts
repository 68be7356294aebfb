import { runOf } from './cues.js';
import { findSecrets } from './secrets.js';
import type { Span } from './strings.js';

export const REDACTED = '[REDACTED]';

function blank(text: string, spans: Span[]): string {
  let result = '';
  let done = 0;
  for (const { start, end } of spans.sort((a, b) => a.start - b.start)) {
    if (start >= done) result += text.slice(done, start) + REDACTED;
    done = Math.max(done, end);
  }
  return result + text.slice(done);
}

// An opening tag with no end hides the rest, unless it is only being talked about, in backticks.
const PRIVATE = /<private>|<\/private>/gi;

function dropPrivate(text: string): string {
  let result = '';
  let done = 0;
  let depth = 0;
  for (const { 0: tag, index } of text.matchAll(PRIVATE)) {
    if (text[index - 1] === '`' && text[index + tag.length] === '`') continue;
    if (tag[1] !== '/') {
      if (depth++ === 0) result += text.slice(done, index);
    } else if (depth > 0 && --depth === 0) done = index + tag.length;
  }
  return depth > 0 ? result : result + text.slice(done);
}

const BASE64_DATA =
  /data:[\w/+.-]{1,64};base64,[\w+/=-]{64,}|(?<![\w+/])(?=[\w+/]{0,200}\d)[A-Za-z0-9+/]{2048}[A-Za-z0-9+/]*={0,2}/g;
const BASE64_CUE = runOf(/[A-Za-z0-9+/]/, 2048);

const dropBinary = (text: string): string =>
  text.includes(';base64,') || BASE64_CUE(text, 0) !== -1 ? text.replace(BASE64_DATA, '[binary data]') : text;

const MAX_REMEMBERED = 200;

/**
 * Removes secrets, `<private>` text and inline binary data, and repairs lone surrogates. Secrets that it finds are
 * added to `seen`, for `redactSeen`.
 */
export function redact(text: string, seen?: Set<string>): string {
  const visible = dropBinary(dropPrivate(text.toWellFormed().replaceAll('\0', '')));
  const spans = findSecrets(visible);
  for (const { start, end } of seen ? spans : []) {
    const value = visible.slice(start, end);
    if (seen && seen.size < MAX_REMEMBERED && value.length >= 8 && /\d/.test(value)) seen.add(value);
  }
  return blank(visible, spans);
}

/** A password that was named as one in one message may stand bare in another. */
export function redactSeen(text: string, seen: ReadonlySet<string>): string {
  let result = text;
  for (const secret of seen) if (result.includes(secret)) result = result.replaceAll(secret, REDACTED);
  return result;
}
