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

const WORDS = ['body', 'name', 'description'] as const;

/** Keys of the front matter that only `other` changed, dreamd's own or not, set in `lead`'s file. */
function withKeysOf(other: NoteFile, lead: NoteFile, base: NoteFile | undefined): string {
  const fieldsOf = (file: NoteFile | undefined) => readFrontMatter(file?.content ?? '').fields;
  const [theirs, ours, old] = [fieldsOf(other), fieldsOf(lead), fieldsOf(base)];
  const changed = Object.keys({ ...old, ...theirs }).filter(
    (key) => equal(ours[key], old[key]) && !equal(theirs[key], old[key]),
  );
  return writeFrontMatter(Object.fromEntries(changed.map((key) => [key, theirs[key]])), '', lead.content);
}

/**
 * Joins two versions of a note, field by field. If both were reworded, the later wording stays and the other is
 * `setAside`. `isErased` tells the quotes that must not come back.
 */
export function mergeNote(
  versions: [NoteFile, NoteFile],
  ancestor: NoteFile | undefined,
  isErased: (item: Evidence) => boolean,
): { merged: NoteFile; setAside: NoteFile | undefined } {
  const base = ancestor?.note;
  const rewording = ({ note }: NoteFile): number =>
    !base || note.body !== base.body ? 2 : Number(!sameWords(note, base));
  const [first, second] = versions.toSorted(
    (a, b) => rewording(b) - rewording(a) || compare(b.note.updatedAt, a.note.updatedAt),
  ) as typeof versions;
  const [lead, other] = [first.note, second.note];
  const pick = <Key extends keyof Note>(key: Key): Note[Key] =>
    base && equal(lead[key], base[key]) ? other[key] : lead[key];
  const clashes = WORDS.some(
    (key) => lead[key] !== other[key] && (!base || (lead[key] !== base[key] && other[key] !== base[key])),
  );
  const takesWords = !clashes && rewording(second) > 0 && !sameWords(lead, other);

  const quotes = (note: Note | undefined, { session, quote }: Evidence): boolean =>
    note?.evidence.some((item) => item.session === session && item.quote === quote) ?? false;
  const evidence = joinEvidence(lead.evidence, other.evidence).filter(
    (item) => (quotes(lead, item) && quotes(other, item)) || !(quotes(base, item) || isErased(item)),
  );
  // A review holds for the words that were reviewed.
  const pending = sameWords(lead, other)
    ? lead.pending && other.pending
    : lead.pending || (takesWords && other.pending);
  const path = pick('path');
  const note: Note = {
    ...lead,
    ...(takesWords && { name: pick('name'), description: pick('description') }),
    ...scopeOf(placeOf(path) ?? lead),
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
    pinned: base ? pick('pinned') : lead.pinned || other.pinned,
    shared: base ? pick('shared') : lead.shared && other.shared,
    cues:
      base && [lead, other].some(({ cues }) => equal(cues, base.cues))
        ? pick('cues')
        : unique([...lead.cues, ...other.cues]),
    evidence,
    pending: pending || undefined,
    conflictsWith: pending ? lead.conflictsWith : undefined,
    saidAt: latest([lead.saidAt, other.saidAt]),
    updatedAt: latest([lead.updatedAt, other.updatedAt]),
  };
  return {
    merged: { note, content: renderNote(note, withKeysOf(second, first, ancestor)) },
    setAside: clashes ? second : undefined,
  };
}
