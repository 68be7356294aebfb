import type { Draft } from '../notes/draft.js';
import { sessionTombstone, tombstonesFor } from '../notes/forgotten.js';
import { notePath, placeOf } from '../notes/layout.js';
import type { Evidence, Note } from '../notes/note.js';
import { sameWords } from '../notes/note.js';
import { renderNote } from '../notes/note-file.js';
import type { MemoryStore } from '../notes/store.js';
import { unique } from '../util/collections.js';
import { digest } from '../util/ids.js';
import { latest, readTime } from '../util/time.js';
import type { LocalItems } from './local-items.js';
import { mergeNote, type NoteFile, noteFileOf } from './merge-note.js';
import { mergePage } from './merge-page.js';
import { type Copy, fingerprintOf, sameContent, successor } from './versions.js';

export interface Sides {
  store: MemoryStore;
  local: LocalItems;
  remote: Map<string, Copy>;
}

export interface Resolution {
  copy: Copy;
  /** The version that lost, as a file of its own. */
  setAside?: { path: string; content: string; memory: string | null } | undefined;
}

/** Until when the note's words are forgotten here, and on the remote. '' if they are not. */
export function buriedUntil({ store, remote }: Sides, note: Note): { here: string; there: string } {
  const [path = ''] = tombstonesFor(note, [note.body]);
  return { here: store.catalog.content(path)?.trim() ?? '', there: remote.get(path)?.content?.trim() ?? '' };
}

/** The latest time, and every mark. */
export function mergeTombstone(contents: (string | null)[]): string {
  const words = unique(contents.flatMap((content) => content?.match(/\S+/g) ?? []));
  const time = latest(words.filter(readTime));
  return [...(time ? [time] : []), ...words.filter((word) => !readTime(word))].map((word) => `${word}\n`).join('');
}

function resolveNote(sides: Sides, draft: Draft, key: string, ours: Copy, theirs: Copy): Resolution {
  const { store, local, remote } = sides;
  const id = local.fileOf(key)?.note?.id ?? placeOf(key)?.name ?? key;
  const parse = ({ path, content }: Pick<Copy, 'path' | 'content'>): NoteFile[] =>
    path === null || content === null ? [] : [noteFileOf(id, path, content, draft.now)];
  const [ancestor] = parse(local.ancestorOf(key, ours, theirs) ?? { path: null, content: null });
  const [first, second] = [ours, theirs].flatMap(parse) as [NoteFile, NoteFile?];
  const isErased = ({ session }: Evidence): boolean =>
    store.catalog.files.has(sessionTombstone(session)) || Boolean(remote.get(sessionTombstone(session))?.path);

  const outcome = (kept: NoteFile | undefined, lost: NoteFile | undefined): Resolution => {
    const content = kept?.content ?? null;
    const copy = { ...successor([ours, theirs], kept?.note.path ?? null, content), content };
    if (!lost) return { copy };
    const memory = `m${digest(`${key}\n${fingerprintOf(lost.note.path, lost.content)}`, 12)}`;
    const evidence = lost.note.evidence.filter((item) => !isErased(item));
    const note = { ...lost.note, evidence, stale: null, pending: true, conflictsWith: id };
    return { copy, setAside: { path: notePath(note, memory), content: renderNote(note, lost.content), memory } };
  };

  if (second) {
    const { merged, setAside } = mergeNote([first, second], ancestor, isErased);
    return outcome(merged, setAside);
  }
  const { here, there } = buriedUntil(sides, first.note);
  const isBuried = latest([here, there]) >= first.note.saidAt;
  // Two machines may each have merged one of two twins into the other.
  if ((ours.absorbed || theirs.absorbed) && !isBuried) return outcome(first, undefined);
  // The note stays forgotten. New words that it was given meanwhile wait for a person.
  const isReworded = ancestor ? !sameWords(first.note, ancestor.note) : !here && !there;
  return outcome(undefined, isReworded ? first : undefined);
}

/** The version that follows two of which neither knew the other. */
export function resolve(sides: Sides, draft: Draft, key: string, ours: Copy, theirs: Copy): Resolution {
  const following = (path: string | null, content: string | null): Copy => ({
    ...successor([ours, theirs], path, content),
    content,
  });
  if (sameContent(ours, theirs))
    return { copy: { ...following(theirs.path, theirs.content), absorbed: ours.absorbed && theirs.absorbed } };
  const kind = placeOf(ours.path ?? theirs.path ?? '')?.kind;
  if (kind === 'note') return resolveNote(sides, draft, key, ours, theirs);
  if (kind === 'tombstone') return { copy: following(key, mergeTombstone([theirs.content, ours.content])) };

  const ancestor = sides.local.ancestorOf(key, ours, theirs)?.content;
  const { merged, setAside } = mergePage(sides.store, draft, key, [theirs.content, ours.content], ancestor);
  const copy = following(merged === null ? null : key, merged);
  return {
    copy,
    setAside: setAside ? { path: besidePage(key, setAside), content: setAside, memory: null } : undefined,
  };
}

export const besidePage = (path: string, content: string): string =>
  path.replace(/\.md$/, `.conflict-${digest(content, 6)}.md`);
