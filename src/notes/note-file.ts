import { z } from 'zod';
import { byteLength } from '../text/strings.js';
import { plainLines } from '../util/files.js';
import { digest } from '../util/ids.js';
import { asObject } from '../util/json.js';
import { LIMITS } from '../util/limits.js';
import { readTime } from '../util/time.js';
import { BrokenFile, readFrontMatter, writeFrontMatter } from './front-matter.js';
import type { Scope } from './layout.js';
import { AUTHORS, BASES, defaultType, descriptionOf, NOTE_TYPES, type Note, nameOf, triggersOf } from './note.js';

// The `seal` key shows whether a person has edited the file. It is three short hashes: of the body, the name and the
// description, as dreamd wrote them. A name or description that was derived from the body is hashed with a prefix, so
// that it is derived again after a hand edit of the body.
const sealOf = (text: string, isDerived = false): string => digest(isDerived ? `derived ${text}` : text, 6);
/** Stands for the body's hash once dreamd has recorded that a person wrote it. */
const HAND_SEAL = 'hand';

export function renderNote(note: Note, previous?: string): string {
  const name = nameOf(note);
  const description = descriptionOf(note);
  const body = plainLines(note.body).trim();
  const seal = [
    note.handWritten ? HAND_SEAL : sealOf(body),
    sealOf(name, note.name === null),
    sealOf(description, note.description === null),
  ];
  const fields = {
    name,
    description,
    type: note.type,
    ...triggersOf(note),
    created: note.createdAt,
    updated: note.updatedAt,
    said: note.saidAt,
    pinned: note.pinned,
    shared: note.shared || undefined,
    author: note.author === 'person' ? undefined : note.author,
    'shared-by': note.sharedBy,
    'awaits-review': note.pending || undefined,
    'conflicts-with': note.conflictsWith,
    'may-replace': note.mayReplace,
    'distinct-from': note.distinctFrom,
    reviewed: note.reviewedAt,
    stale: note.stale ?? undefined,
    revises: note.revises ?? undefined,
    learned: note.learned || undefined,
    basis: note.basis,
    awaits: note.awaits ?? undefined,
    'tool-path': note.file ?? undefined,
    cues: note.cues.length > 0 ? note.cues : undefined,
    evidence: note.evidence.length > 0 ? note.evidence : undefined,
    seal: seal.join('-'),
  };
  return writeFrontMatter(fields, body, previous);
}

const text = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const flag = z.union([z.boolean(), text.pipe(z.stringbool())]).nullish();
const lenient = <Schema extends z.ZodType>(schema: Schema) => schema.optional().catch(undefined);
const time = z.unknown().transform(readTime).optional();

/** One value may stand for a list of one. It is not split, since a glob or an error can hold a comma. */
const list = lenient(z.union([z.array(text), text.transform((value) => [value])]));

const frontMatter = z.object({
  name: text.nullish(),
  description: text.nullish(),
  type: lenient(text.transform((value) => value.trim().toLowerCase()).pipe(z.enum(NOTE_TYPES))),
  author: lenient(z.enum(AUTHORS)),
  created: time,
  updated: time,
  said: time,
  reviewed: time,
  pinned: flag,
  shared: flag,
  'shared-by': lenient(text),
  'awaits-review': flag,
  'conflicts-with': lenient(text),
  revises: lenient(z.enum(['hinted', 'declared'])),
  learned: flag,
  basis: lenient(z.enum(BASES)),
  when: lenient(text),
  paths: list,
  commands: list,
  errors: list,
  'may-replace': list,
  'distinct-from': list,
  stale: lenient(z.string()),
  seal: lenient(z.string()),
  awaits: lenient(z.string()),
  'tool-path': lenient(z.string()),
  cues: z.union([z.array(text), z.string().transform((value) => value.split(/\s*,\s*/))]).nullish(),
  evidence: z
    .array(z.object({ session: text, message: text, quote: text, at: time, automated: z.boolean().optional() }))
    .nullish(),
});

export type NoteIdentity = Scope & Pick<Note, 'id' | 'path' | 'revision'>;

interface Authorship extends Pick<Note, 'name' | 'description' | 'handWritten'> {
  /** A person has changed the body that dreamd wrote. */
  isBodyEdited: boolean;
  /** The file is a person's, and dreamd has not written it since. Its `updated` key is then out of date. */
  isUnrecorded: boolean;
}

/** Compares a file's texts with its seal. */
function authorshipOf(fields: z.infer<typeof frontMatter>, body: string): Authorship {
  const [bodySeal, nameSeal, descriptionSeal] = fields.seal?.split('-') ?? [];
  const unlessDerived = (value: string | null | undefined, seal: string | undefined): string | null =>
    !value || sealOf(value, true) === seal ? null : value;
  const name = unlessDerived(fields.name, nameSeal);
  const description = unlessDerived(fields.description, descriptionSeal);
  const handWritten =
    bodySeal !== sealOf(body) ||
    (name !== null && sealOf(name) !== nameSeal) ||
    (description !== null && sealOf(description) !== descriptionSeal);
  return {
    name,
    description,
    handWritten,
    isBodyEdited: bodySeal !== undefined && bodySeal !== HAND_SEAL && bodySeal !== sealOf(body),
    isUnrecorded: handWritten && bodySeal !== HAND_SEAL,
  };
}

/** `modifiedAt` dates a file that has no dates of its own. Throws `BrokenFile`. */
export function parseNote(content: string, identity: NoteIdentity, modifiedAt: string): Note {
  if (content.includes('\0')) throw new BrokenFile('is not a text file');
  const file = readFrontMatter(content);
  // Claude Code's newer memory files keep the type under `metadata`.
  const result = frontMatter.safeParse({ type: asObject(file.fields.metadata).type, ...file.fields });
  if (!result.success)
    throw new BrokenFile(`has a value of the wrong kind for "${String(result.error.issues[0]?.path[0])}"`);
  const fields = result.data;
  const body = file.body || fields.description || '';
  if (!body) throw new BrokenFile('is empty');
  if (byteLength(body) > LIMITS.noteBytes) throw new BrokenFile('is over the limit of 64 KiB for a note');

  const { name, description, handWritten, isBodyEdited, isUnrecorded } = authorshipOf(fields, body);
  const createdAt = fields.created ?? modifiedAt;
  const saidAt = fields.said ?? fields.updated ?? createdAt;
  return {
    ...identity,
    ...triggersOf(fields),
    type: fields.type ?? defaultType(body, identity),
    name,
    description,
    body,
    author: fields.author ?? 'person',
    pinned: fields.pinned ?? false,
    shared: fields.shared ?? false,
    pending: fields['awaits-review'] || undefined,
    sharedBy: fields['shared-by'],
    conflictsWith: fields['conflicts-with'],
    mayReplace: fields['may-replace'],
    distinctFrom: fields['distinct-from'],
    reviewedAt: fields.reviewed,
    // A dream's doubt was about the body before the edit.
    stale: isBodyEdited ? null : (fields.stale ?? null),
    revises: fields.revises ?? null,
    learned: fields.learned ?? false,
    basis: fields.basis,
    handWritten,
    awaits: fields.awaits ?? null,
    file: fields['tool-path'] ?? null,
    cues: fields.cues ?? [],
    evidence: fields.evidence ?? [],
    // A `said` later than `updated` comes from a wrong clock, and would outrank every other note.
    saidAt: fields.learned && fields.updated && saidAt > fields.updated ? fields.updated : saidAt,
    createdAt,
    updatedAt: isUnrecorded ? modifiedAt : (fields.updated ?? modifiedAt),
  };
}
