import { dayOf, lastDayOf } from '../text/dates.js';
import { redact } from '../text/redact.js';
import { byteLength, clip } from '../text/strings.js';
import { isDirective } from '../text/words.js';
import { unique } from '../util/collections.js';
import { DreamdError } from '../util/errors.js';
import { plainLines } from '../util/files.js';
import { newId } from '../util/ids.js';
import { LIMITS, tooLarge } from '../util/limits.js';
import { notePath, type Scope, scopeOf } from './layout.js';

export const NOTE_TYPES = ['user', 'feedback', 'project', 'reference'] as const;
export type NoteType = (typeof NOTE_TYPES)[number];
export const AUTHORS = ['person', 'agent', 'team'] as const;

/** How plainly it was said as a change of mind: "actually" hints at one, "change of plan" declares one. */
export type Revises = 'hinted' | 'declared' | null;

/** Why a note was learned. `accepted` is a suggestion, or a note of older rules, that the person has confirmed. */
export const BASES = ['stated', 'correction', 'decision', 'repeated', 'possible', 'accepted', 'lesson'] as const;
export type Basis = (typeof BASES)[number];

/** When a note applies. A note with none always does. */
export interface Triggers {
  /** The situation, in words. */
  when?: string | undefined;
  /** Globs. */
  paths?: string[] | undefined;
  /** Prefixes of commands. */
  commands?: string[] | undefined;
  /** Text that occurs in the error messages. */
  errors?: string[] | undefined;
}

/** The triggers that are set, with every other key undefined. */
export function triggersOf({ when, paths, commands, errors }: Triggers): Triggers {
  const orNone = (list: string[] | undefined): string[] | undefined => (list?.length ? list : undefined);
  return { when: when || undefined, paths: orNone(paths), commands: orNone(commands), errors: orNone(errors) };
}

export interface Evidence {
  session: string;
  message: string;
  quote: string;
  at?: string | undefined;
  /** From a scripted run or a repeated prompt: it supports the note, but does not count as saying it again. */
  automated?: boolean | undefined;
}

/** Notes are never changed in place: a change makes a new object. */
export interface Note extends Scope, Triggers {
  id: string;
  path: string;
  type: NoteType;
  /** Null while they follow from the body: see `nameOf` and `descriptionOf`. */
  name: string | null;
  description: string | null;
  body: string;
  author: (typeof AUTHORS)[number];
  pinned: boolean;
  shared: boolean;
  /** It waits for a person's review, and until then no agent sees it. */
  pending?: boolean | undefined;
  /** On a note that came through team sync: the name that its author gave. */
  sharedBy?: string | undefined;
  /** On the version that lost a sync conflict: the note that it conflicts with. */
  conflictsWith?: string | undefined;
  /** Older notes that this one may replace. All are served until the person decides. */
  mayReplace?: string[] | undefined;
  /** Notes that resemble this one, and that the person or a model has found to hold beside it. */
  distinctFrom?: string[] | undefined;
  /** When the person last chose to keep its wording, after a review pointed out that they had had to repeat it. */
  reviewedAt?: string | undefined;
  /** Why a dream could not confirm it. */
  stale: string | null;
  revises: Revises;
  /** Its body was drawn from a transcript, and no person has reworded it. */
  learned: boolean;
  /** Absent on a note that was written, or that was learned before bases were recorded. */
  basis?: Basis | undefined;
  /** A person wrote or edited the file, so dreamd never rewords or removes it unasked. */
  handWritten: boolean;
  /** On an agent's note: a quote that it attributed to the user, and that has not been found in a transcript yet. */
  awaits: string | null;
  /** On a note that was written through Anthropic's memory tool: its path there. */
  file: string | null;
  /** Keywords by which a search also finds it. */
  cues: string[];
  evidence: Evidence[];
  /** When it was last said, which decides between two notes that disagree. */
  saidAt: string;
  createdAt: string;
  updatedAt: string;
  revision: number;
}

const headline = (body: string): string => body.replace(/^#+\s*/, '');
export const nameOf = (note: Note): string => note.name ?? clip(headline(note.body).split('\n')[0] ?? '', 40);
export const descriptionOf = (note: Note): string => note.description ?? clip(headline(note.body), 150);

/** All the words by which a search finds it. */
export const searchTextOf = (note: Note): string =>
  [note.body, note.name ?? '', note.description ?? '', ...note.cues, note.when ?? '', ...(note.errors ?? [])].join(
    '\n',
  );

/** Whether it is a dated fact whose time is over. A rule ends only if it says so itself, with "until". */
export function hasExpired(note: Note, now: string): boolean {
  const mayEnd =
    (note.type !== 'feedback' && !isDirective(note.body)) ||
    /\b(?:until|till|through) \d{4}-|\d ?(?:之?前|为止)/i.test(note.body);
  const lastDay = mayEnd && note.body.length < 600 ? lastDayOf(note.body, new Date(note.saidAt)) : undefined;
  return lastDay !== undefined && lastDay < dayOf(new Date(now));
}

export const sameWords = (a: Note, b: Note): boolean =>
  a.body === b.body && a.name === b.name && a.description === b.description;

export const isProtected = (note: Note): boolean => note.pinned || note.handWritten;

/** Whether both were found to be true at once, so that neither may replace the other. */
export const areDistinct = (a: Note, b: Note): boolean =>
  Boolean(a.distinctFrom?.includes(b.id) || b.distinctFrom?.includes(a.id));

export function joinIds(known: string[] | undefined, more: string[]): string[] | undefined {
  return more.length > 0 ? unique([...(known ?? []), ...more]) : known;
}

/** A possible rule that waits for review. No agent sees it until the person accepts it, or says it again. */
export const isSuggestion = (note: Note): boolean =>
  Boolean(note.pending) && !note.conflictsWith && note.author === 'person';

/** Whether dreamd may replace or reword it unasked. What a person wrote, pinned or shared with them is theirs. */
export const isReplaceable = (note: Note): boolean =>
  !isProtected(note) && !note.file && (note.learned || note.author === 'agent');

/** Whether it may be sent to a team or a committed file. A note about the person never may, even if marked as shared. */
export const isForTeam = (note: Note): boolean =>
  note.shared && !note.pending && note.project !== null && note.subagent === null && note.type !== 'user';

/** In how many sessions a person has said it, or an agent has met it. */
export const timesSaid = (note: Note): number =>
  Math.max(1, new Set(note.evidence.filter((item) => !item.automated).map((item) => item.session)).size);

export function defaultType(body: string, scope: Scope): NoteType {
  if (isDirective(body)) return 'feedback';
  return scope.project === null ? 'user' : 'project';
}

/** A caller's text as the body of a note: redacted, and within the limit. */
export function cleanBody(text: string): string {
  if (byteLength(text) > LIMITS.noteBytes) throw tooLarge('The note', LIMITS.noteBytes);
  const body = plainLines(redact(text)).trim();
  if (byteLength(body) > LIMITS.noteBytes) throw tooLarge('The note, once redacted,', LIMITS.noteBytes);
  if (!body) throw new DreamdError('invalid_request', 'body: must not be empty.', 'Say the fact, and why it holds.');
  return body;
}

export function newNote(scope: Scope, body: string, now: string, fields: Partial<Note> = {}): Note {
  const id = newId('m');
  return {
    id,
    ...scopeOf(scope),
    path: notePath(scope, id),
    type: defaultType(body, scope),
    name: null,
    description: null,
    body,
    author: 'person',
    pinned: false,
    shared: false,
    stale: null,
    revises: null,
    learned: false,
    handWritten: false,
    awaits: null,
    file: null,
    cues: [],
    evidence: [],
    saidAt: now,
    createdAt: now,
    updatedAt: now,
    revision: 1,
    ...fields,
  };
}

const MAX_EVIDENCE = 40;

/** Each quote of a session once, oldest first. Past the limit, the first and the newest stay. */
export function joinEvidence(...lists: Evidence[][]): Evidence[] {
  const bySession = new Map<string, Evidence>();
  for (const item of lists.flat()) bySession.set(`${item.session}\n${item.quote}`, item);
  const all = [...bySession.values()].sort((a, b) => (a.at ?? '').localeCompare(b.at ?? ''));
  return all.length > MAX_EVIDENCE ? [...all.slice(0, 1), ...all.slice(1 - MAX_EVIDENCE)] : all;
}
