import { groupBy, memoize, unique } from '../base/collections.js';
import { latest } from '../base/time.js';
import { ClaimIndex, claimOfNote } from '../engines/rules/claim-index.js';
import { lacking, overrides, restates } from '../engines/rules/relation.js';
import { revisesIn } from '../engines/rules/statements.js';
import { isReplaceable } from '../extract/learner.js';
import { scopeFolder, USER_SCOPE } from '../memory/layout.js';
import { isProtected, joinEvidence, type Note, searchTextOf } from '../memory/note.js';
import { absoluteDates } from '../text/dates.js';
import { contentWords, stem, termsOf } from '../text/words.js';
import type { Workspace } from './orient.js';
import { type Counts, covers } from './records.js';
import { REPEATS_NEEDED } from './repetition.js';
import { writeWiki } from './wiki.js';

const MAX_CUES = 30;

const revisesOfNote = memoize((note: Note) => note.revises ?? revisesIn(note.body));

async function makeDatesAbsolute(work: Workspace): Promise<number> {
  let dated = 0;
  for (const note of work.notes()) {
    await work.pace();
    const body = isProtected(note) ? note.body : absoluteDates(note.body, new Date(note.saidAt));
    if (body === note.body) continue;
    work.draft.put({ ...note, body });
    dated++;
  }
  return dated;
}

/** A learned note leaves its quote behind. Any other may go only if the survivor says all that it said. */
const mayMerge = (note: Note, into: Note): boolean =>
  !isProtected(note) &&
  note.author === into.author &&
  note.shared === into.shared &&
  note.awaits === into.awaits &&
  (note.learned || lacking(claimOfNote(note).all, claimOfNote(into).all).length === 0);

/** Returns the survivor, which takes the other's evidence, and as cues the words that only the other had. */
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
    evidence: joinEvidence(into.evidence, note.evidence),
    saidAt: latest([into.saidAt, note.saidAt]),
  });
}

/** `notes` are of one scope, in the order in which they were said. */
async function settle(work: Workspace, notes: Note[], counts: { merged: number; replaced: number }): Promise<void> {
  const earlier = new ClaimIndex<Note>();
  for (let note of notes) {
    await work.pace();
    const claim = claimOfNote(note);
    for (const other of earlier.near(claim)) {
      if (restates(claim, claimOfNote(other))) {
        const isFuller = claimOfNote(note).all.size > claimOfNote(other).all.size;
        const orders: [Note, Note][] = isFuller
          ? [
              [other, note],
              [note, other],
            ]
          : [
              [note, other],
              [other, note],
            ];
        const order = orders.find(([lost, kept]) => mayMerge(lost, kept));
        if (!order) continue;
        note = merge(work, ...order);
        counts.merged++;
      } else if (
        other.saidAt < note.saidAt &&
        note.author === 'person' &&
        overrides(claim, claimOfNote(other), revisesOfNote(note))
      ) {
        if (!isReplaceable(other)) {
          work.dream.warnings.push(
            `Memory ${note.id} seems to contradict ${other.id}, which is pinned, hand-written or long. Both are served.`,
          );
          continue;
        }
        work.draft.replace(other, note, note.id);
        counts.replaced++;
      } else continue;
      earlier.remove(other);
    }
    earlier.add(note, claimOfNote(note));
  }
}

/** Moves to the user's scope what the person said in three projects. */
async function promote(work: Workspace): Promise<number> {
  const wasSaid = (note: Note): boolean =>
    note.author === 'person' && (note.evidence.length === 0 || note.evidence.some((item) => !item.automated));
  const notes = work
    .allNotes()
    .filter((note) => note.project !== null && note.subagent === null && wasSaid(note) && !work.undone.has(note.id));
  if (new Set(notes.map((note) => note.project)).size < REPEATS_NEEDED) return 0;
  const index = new ClaimIndex<Note>();
  for (const note of notes) {
    await work.pace();
    index.add(note, claimOfNote(note));
  }
  let promoted = 0;
  for (const note of notes.filter((note) => covers(work.dream, note))) {
    await work.pace();
    const same = index.near(claimOfNote(note)).filter((other) => restates(claimOfNote(note), claimOfNote(other)));
    if (new Set(same.map((other) => other.project)).size < REPEATS_NEEDED) continue;
    const namesProject = (other: Note): number => Number(/\bthis (?:repo|project)|这个项目/i.test(other.body));
    const [first, ...others] = same
      .filter((other) => !isProtected(other))
      .sort((a, b) => namesProject(a) - namesProject(b));
    if (!first) continue;
    let survivor = work.draft.move(first, USER_SCOPE);
    for (const other of others) if (mayMerge(other, survivor)) survivor = merge(work, other, survivor);
    for (const other of same) index.remove(other);
    promoted++;
  }
  return promoted;
}

export async function consolidate(work: Workspace): Promise<Counts> {
  const counts = { dated: await makeDatesAbsolute(work), merged: 0, replaced: 0 };
  for (const notes of groupBy(work.notes(), scopeFolder).values()) await settle(work, notes, counts);
  return { ...counts, promoted: await promote(work), pages: await writeWiki(work) };
}
