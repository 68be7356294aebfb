import type { KnownSecrets } from '../ingest/known-secrets.js';
import type { Note } from '../notes/note.js';
import { oneLine } from '../text/strings.js';

/** The front matter that a caller may set. */
export interface NoteFields {
  type?: Note['type'] | undefined;
  name?: string | undefined;
  description?: string | undefined;
  pinned?: boolean | undefined;
  shared?: boolean | undefined;
  cues?: string[] | undefined;
  /** Null removes it. */
  when?: string | null | undefined;
  paths?: string[] | undefined;
  commands?: string[] | undefined;
  errors?: string[] | undefined;
}

/** The fields that a caller gave, each on one line, and whether redaction took anything out of them. */
export function redactedFields(
  secrets: Pick<KnownSecrets, 'redact'>,
  { type, name, description, pinned, shared, cues, when, paths, commands, errors }: NoteFields,
): { fields: Partial<Note>; redacted: boolean } {
  let redacted = false;
  const clean = (text: string): string => {
    const safe = secrets.redact(text);
    redacted ||= safe !== text.toWellFormed();
    return oneLine(safe);
  };
  const cleaned = {
    type,
    pinned,
    shared,
    name: name && clean(name),
    description: description && clean(description),
    cues: cues?.map(clean),
    when: when && clean(when),
    paths: paths?.map(clean),
    commands: commands?.map(clean),
    errors: errors?.map(clean),
  };
  const given = Object.entries(cleaned).filter(([, value]) => value !== undefined && value !== '');
  return { fields: Object.fromEntries(given.map(([key, value]) => [key, value ?? undefined])), redacted };
}
