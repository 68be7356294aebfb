import { isDeepStrictEqual as equal } from 'node:util';
import { readFrontMatter, writeFrontMatter } from '../notes/front-matter.js';
import { placeOf, scopeOf, USER_SCOPE } from '../notes/layout.js';
import { type Evidence, joinEvidence, type Note, sameWords } from '../notes/note.js';
import { parseNote, renderNote } from '../notes/note-file.js';
import { compare, unique } from '../util/collections.js';
import { latest } from '../util/time.js';

export interface NoteFile {
  note: Note;
  content: string;
}

export const noteFileOf = (id: string, path: string, content: string, now: string): NoteFile => ({
  note: parseNote(content, { id, path, ...scopeOf(placeOf(path) ?? USER_SCOPE), revision: 0 }, now),
  content,
});

const WORDING_FIELDS = ['body', 'name', 'description'] as const;

/** The winner's file, with those keys of the front matter that only the other side changed, a person's own keys too. */
function mergeFrontMatter(winner: NoteFile, other: NoteFile, base: NoteFile | undefined): string {
  const winnerFields = readFrontMatter(winner.content).fields;
  const otherFields = readFrontMatter(other.content).fields;
  const baseFields = readFrontMatter(base?.content ?? '').fields;
  const changed = Object.keys({ ...baseFields, ...otherFields }).filter(
    (key) => equal(winnerFields[key], baseFields[key]) && !equal(otherFields[key], baseFields[key]),
  );
  return writeFrontMatter(Object.fromEntries(changed.map((key) => [key, otherFields[key]])), '', winner.content);
}

const REWORDED = { nothing: 0, labels: 1, body: 2 };

function rewordingOf(note: Note, base: Note | undefined): number {
  if (!base || note.body !== base.body) return REWORDED.body;
  return sameWords(note, base) ? REWORDED.nothing : REWORDED.labels;
}

/** Whether both sides changed the same part of the wording, and differently. */
const wordingsConflict = (a: Note, b: Note, base: Note | undefined): boolean =>
  WORDING_FIELDS.some((key) => a[key] !== b[key] && (!base || (a[key] !== base[key] && b[key] !== base[key])));

/** A quote that only one side has is dropped if the other side removed it, or if its session was erased. */
function mergeEvidence(a: Note, b: Note, base: Note | undefined, isErased: (item: Evidence) => boolean): Evidence[] {
  const has = (note: Note | undefined, { session, quote }: Evidence): boolean =>
    note?.evidence.some((item) => item.session === session && item.quote === quote) ?? false;
  return joinEvidence(a.evidence, b.evidence).filter((item) => {
    if (has(a, item) && has(b, item)) return true;
    return !has(base, item) && !isErased(item);
  });
}

/**
 * A three-way merge of a note, field by field. Where both sides changed a field, the winner's value stays: that of the
 * side that reworded more, or else of the later one. If their wordings conflict, the other side is returned as `loser`.
 */
export function mergeNote(
  files: [NoteFile, NoteFile],
  baseFile: NoteFile | undefined,
  isErased: (item: Evidence) => boolean,
): { merged: NoteFile; loser: NoteFile | undefined } {
  const base = baseFile?.note;
  const [winnerFile, otherFile] = files.toSorted(
    ({ note: a }, { note: b }) => rewordingOf(b, base) - rewordingOf(a, base) || compare(b.updatedAt, a.updatedAt),
  ) as typeof files;
  const winner = winnerFile.note;
  const other = otherFile.note;
  const pick = <Key extends keyof Note>(key: Key): Note[Key] =>
    base && equal(winner[key], base[key]) ? other[key] : winner[key];

  const hasConflict = wordingsConflict(winner, other, base);
  const takesOtherLabels = !hasConflict && rewordingOf(other, base) !== REWORDED.nothing && !sameWords(winner, other);
  // A review on one side counts only for the words that were reviewed there.
  const pending = sameWords(winner, other)
    ? winner.pending && other.pending
    : winner.pending || (takesOtherLabels && other.pending);
  const oneSideKeptCues = base && (equal(winner.cues, base.cues) || equal(other.cues, base.cues));
  const path = pick('path');
  const note: Note = {
    ...winner,
    ...(takesOtherLabels && { name: pick('name'), description: pick('description') }),
    ...scopeOf(placeOf(path) ?? winner),
    path,
    type: pick('type'),
    when: pick('when'),
    paths: pick('paths'),
    commands: pick('commands'),
    errors: pick('errors'),
    basis: pick('basis'),
    mayReplace: pick('mayReplace'),
    distinctFrom: pick('distinctFrom'),
    reviewedAt: pick('reviewedAt'),
    pinned: base ? pick('pinned') : winner.pinned || other.pinned,
    shared: base ? pick('shared') : winner.shared && other.shared,
    cues: oneSideKeptCues ? pick('cues') : unique([...winner.cues, ...other.cues]),
    evidence: mergeEvidence(winner, other, base, isErased),
    pending: pending || undefined,
    conflictsWith: pending ? winner.conflictsWith : undefined,
    saidAt: latest([winner.saidAt, other.saidAt]),
    updatedAt: latest([winner.updatedAt, other.updatedAt]),
  };
  return {
    merged: { note, content: renderNote(note, mergeFrontMatter(winnerFile, otherFile, baseFile)) },
    loser: hasConflict ? otherFile : undefined,
  };
}
