import type { Draft } from '../notes/draft.js';
import { sessionTombstonePath, tombstonePathsFor } from '../notes/forgotten.js';
import { notePath, placeOf } from '../notes/layout.js';
import type { Evidence, Note } from '../notes/note.js';
import { sameWords } from '../notes/note.js';
import { renderNote } from '../notes/note-file.js';
import type { MemoryStore } from '../notes/store.js';
import { unique } from '../util/collections.js';
import { digest } from '../util/ids.js';
import { latest, readTime } from '../util/time.js';
import type { LocalVersions } from './local-versions.js';
import { mergeNote, type NoteFile, noteFileOf } from './merge-note.js';
import { mergePage } from './merge-page.js';
import { childOf, fingerprintOf, type Replica, sameContent } from './versions.js';

/** The two sides of a personal sync. As in git, "ours" is this machine's version and "theirs" is the remote's. */
export interface Sides {
  store: MemoryStore;
  local: LocalVersions;
  remote: Map<string, Replica>;
}

export interface MergeResult {
  merged: Replica;
  /** The version that lost a conflict, as a file of its own. `memory` is its id if it is a note. */
  conflictCopy?: { path: string; content: string; memory: string | null } | undefined;
}

/** The time in each side's tombstone for a note's words, up to which they are forgotten. '' if it has none. */
export function tombstoneTimes({ store, remote }: Sides, note: Note): { local: string; remote: string } {
  const [path = ''] = tombstonePathsFor(note, [note.body]);
  return { local: store.catalog.content(path)?.trim() ?? '', remote: remote.get(path)?.content?.trim() ?? '' };
}

/** A tombstone holds a time and hashes. The merge has the latest time, and all the hashes. */
export function mergeTombstone(contents: (string | null)[]): string {
  const words = unique(contents.flatMap((content) => content?.match(/\S+/g) ?? []));
  const time = latest(words.filter(readTime));
  const hashes = words.filter((word) => !readTime(word));
  return (time ? [time, ...hashes] : hashes).map((word) => `${word}\n`).join('');
}

export const conflictPathOf = (pagePath: string, content: string): string =>
  pagePath.replace(/\.md$/, `.conflict-${digest(content, 6)}.md`);

interface NoteOutcome {
  /** Undefined if the note stays deleted. */
  merged?: NoteFile | undefined;
  loser?: NoteFile | undefined;
}

/** One side changed a note, and the other deleted it. */
function mergeEditWithDeletion(
  sides: Sides,
  edited: NoteFile,
  base: NoteFile | undefined,
  wasAbsorbed: boolean,
): NoteOutcome {
  const { local, remote } = tombstoneTimes(sides, edited.note);
  const isForgotten = latest([local, remote]) >= edited.note.saidAt;
  // Two machines may have merged the same two duplicates in opposite directions. Obeying both would lose the fact.
  if (wasAbsorbed && !isForgotten) return { merged: edited };
  // The deletion wins. If the note was reworded meanwhile, the new words wait for review.
  const isReworded = base ? !sameWords(edited.note, base.note) : !local && !remote;
  return { loser: isReworded ? edited : undefined };
}

function mergeNoteVersions(sides: Sides, draft: Draft, key: string, ours: Replica, theirs: Replica): MergeResult {
  const { store, local, remote } = sides;
  const id = local.fileOf(key)?.note?.id ?? placeOf(key)?.name ?? key;
  const parse = ({ path, content }: Pick<Replica, 'path' | 'content'>): NoteFile | undefined =>
    path === null || content === null ? undefined : noteFileOf(id, path, content, draft.now);
  const isErased = ({ session }: Evidence): boolean =>
    store.catalog.files.has(sessionTombstonePath(session)) || Boolean(remote.get(sessionTombstonePath(session))?.path);

  const mergeBase = local.mergeBaseOf(key, ours, theirs);
  const base = mergeBase && parse(mergeBase);
  const ourFile = parse(ours);
  const theirFile = parse(theirs);
  // Two deletions have the same content, so at least one side has the note.
  const outcome: NoteOutcome =
    ourFile && theirFile
      ? mergeNote([ourFile, theirFile], base, isErased)
      : mergeEditWithDeletion(
          sides,
          (ourFile ?? theirFile) as NoteFile,
          base,
          Boolean(ours.absorbed || theirs.absorbed),
        );

  const merged = childOf([ours, theirs], outcome.merged?.note.path ?? null, outcome.merged?.content ?? null);
  const { loser } = outcome;
  if (!loser) return { merged };
  const memory = `m${digest(`${key}\n${fingerprintOf(loser.note.path, loser.content)}`, 12)}`;
  const evidence = loser.note.evidence.filter((item) => !isErased(item));
  const note = { ...loser.note, evidence, stale: null, pending: true, conflictsWith: id };
  return { merged, conflictCopy: { path: notePath(note, memory), content: renderNote(note, loser.content), memory } };
}

function mergePageVersions(sides: Sides, draft: Draft, path: string, ours: Replica, theirs: Replica): MergeResult {
  const base = sides.local.mergeBaseOf(path, ours, theirs)?.content;
  const { merged, loser } = mergePage(sides.store, draft, path, [theirs.content, ours.content], base);
  return {
    merged: childOf([ours, theirs], merged === null ? null : path, merged),
    conflictCopy: loser ? { path: conflictPathOf(path, loser), content: loser, memory: null } : undefined,
  };
}

/** Merges two concurrent versions of a file into a child of both. */
export function mergeConcurrent(sides: Sides, draft: Draft, key: string, ours: Replica, theirs: Replica): MergeResult {
  if (sameContent(ours, theirs)) {
    const absorbed = ours.absorbed && theirs.absorbed;
    return { merged: { ...childOf([ours, theirs], theirs.path, theirs.content), absorbed } };
  }
  switch (placeOf(ours.path ?? theirs.path ?? '')?.kind) {
    case 'note':
      return mergeNoteVersions(sides, draft, key, ours, theirs);
    case 'tombstone':
      return { merged: childOf([ours, theirs], key, mergeTombstone([theirs.content, ours.content])) };
    default:
      return mergePageVersions(sides, draft, key, ours, theirs);
  }
}
