import type { KnownSecrets } from '../ingest/known-secrets.js';
import { cleanBody } from '../notes/note.js';
import { byteLength } from '../text/strings.js';
import { LIMITS, tooLarge } from '../util/limits.js';

/** A caller's text as the body of a note, and whether redaction took anything out of it. */
export function redactedBody(secrets: Pick<KnownSecrets, 'redact'>, text: string): { body: string; redacted: boolean } {
  if (byteLength(text) > LIMITS.noteBytes) throw tooLarge('The note', LIMITS.noteBytes);
  const clean = secrets.redact(text);
  if (byteLength(clean) > LIMITS.noteBytes) throw tooLarge('The note, once redacted,', LIMITS.noteBytes);
  return { body: cleanBody(clean), redacted: clean !== text.toWellFormed() };
}
