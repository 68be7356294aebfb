import { claimOfNote } from '../learn/compare/claim-index.js';
import { missingTerms } from '../learn/compare/differences.js';
import { areDistinct, isProtected, joinEvidence, joinIds, type Note, searchTextOf } from '../notes/note.js';
import { contentWords, stem, termsOf } from '../text/words.js';
import { unique } from '../util/collections.js';
import { latest } from '../util/time.js';
import type { Workspace } from './workspace.js';

const MAX_CUES = 30;

/** A learned note can always be merged, since its quotes are kept. Any other only if `into` says all that it says. */
export const mayMerge = (note: Note, into: Note): boolean =>
  !isProtected(note) &&
  !areDistinct(note, into) &&
  note.author === into.author &&
  note.shared === into.shared &&
  note.awaits === into.awaits &&
  (note.learned || missingTerms(claimOfNote(note).all, claimOfNote(into).all).length === 0);

/** Merges `note` into `into`, which gains its evidence, and its other words as cues. Returns the merged note. */
export function merge(work: Workspace, note: Note, into: Note): Note {
  work.draft.merge(note, into, into.id);
  if (into.handWritten) return into;
  const known = termsOf(searchTextOf(into));
  const cues = unique([
    ...into.cues,
    ...contentWords(searchTextOf(note)).filter((word) => !known.has(stem(word))),
  ]).slice(0, MAX_CUES);
  return work.draft.put({
    ...into,
    cues,
    distinctFrom: joinIds(into.distinctFrom, work.distinctFrom(note)),
    evidence: joinEvidence(into.evidence, note.evidence),
    saidAt: latest([into.saidAt, note.saidAt]),
  });
}

/** Merges two notes that say the same into the fuller one, if either may go. Returns the survivor. */
export function mergeDuplicates(work: Workspace, newer: Note, older: Note): Note | undefined {
  const isFuller = claimOfNote(newer).all.size > claimOfNote(older).all.size;
  const [fuller, other] = isFuller ? [newer, older] : [older, newer];
  if (mayMerge(other, fuller)) return merge(work, other, fuller);
  return mayMerge(fuller, other) ? merge(work, fuller, other) : undefined;
}
