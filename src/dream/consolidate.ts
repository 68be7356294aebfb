import { ClaimIndex, claimOfNote } from '../learn/compare/claim-index.js';
import type { Verdict } from '../learn/compare/judge.js';
import { lacking, restates } from '../learn/compare/relation.js';
import { verdictByWords } from '../learn/compare/words.js';
import { revisesIn } from '../learn/extractors/rules/statements.js';
import { scopeFolder, USER_SCOPE } from '../notes/layout.js';
import {
  areDistinct,
  isProtected,
  isReplaceable,
  joinEvidence,
  joinIds,
  type Note,
  searchTextOf,
} from '../notes/note.js';
import { absoluteDates } from '../text/dates.js';
import { contentWords, stem, termsOf } from '../text/words.js';
import { groupBy, memoize, unique } from '../util/collections.js';
import { latest } from '../util/time.js';
import type { Workspace } from './orient.js';
import { type Counts, covers, warnOfConflict } from './records.js';
import { removeListPages } from './wiki.js';

const PROJECTS_FOR_A_HABIT = 3;
const MAX_CUES = 30;
/** A note that resembles many others is one of a series, such as one for each host. */
const MAX_DOUBTS = 1;

const asNewer = memoize(({ body, revises }: Note) => ({ body, revises: revises ?? revisesIn(body) }));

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
  !areDistinct(note, into) &&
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
    distinctFrom: joinIds(into.distinctFrom, work.keptApartFrom(note)),
    evidence: joinEvidence(into.evidence, note.evidence),
    saidAt: latest([into.saidAt, note.saidAt]),
  });
}

/** Merges two notes that say the same into the fuller one, if either may go. Returns the survivor. */
function mergeTwins(work: Workspace, newer: Note, older: Note): Note | undefined {
  const isFuller = claimOfNote(newer).all.size > claimOfNote(older).all.size;
  const [fuller, other] = isFuller ? [newer, older] : [older, newer];
  if (mayMerge(other, fuller)) return merge(work, other, fuller);
  return mayMerge(fuller, other) ? merge(work, fuller, other) : undefined;
}

/** What a person wrote gives way only to the plain opposite, written by them too. */
const mayGiveWay = (older: Note, newer: Note): boolean =>
  isReplaceable(older) || (!isProtected(older) && older.author === 'person' && !newer.learned);

function verdictOn(newer: Note, older: Note): Verdict {
  if (areDistinct(newer, older)) return 'both';
  const verdict = verdictByWords({ newer: asNewer(newer), older });
  if (verdict === 'same') return verdict;
  const mayOverrule = older.saidAt < newer.saidAt && newer.author === 'person';
  if (!mayOverrule) return 'both';
  if (newer.mayReplace?.includes(older.id)) return 'unsure';
  if (verdict === 'replaces') return mayGiveWay(older, newer) ? verdict : 'unsure';
  return older.author === 'agent' ? 'both' : verdict;
}

/** Puts a pair before the person. A file that they wrote keeps every byte, so for that there is only a warning. */
function doubt(work: Workspace, newer: Note, older: Note): Note {
  if (isProtected(newer) || isProtected(older))
    warnOfConflict(work.dream, `Memory ${newer.id} seems to contradict ${older.id}. Both are served.`);
  const isAsked = (newer.mayReplace?.length ?? 0) >= MAX_DOUBTS;
  return newer.handWritten || isAsked
    ? newer
    : work.draft.put({ ...newer, mayReplace: joinIds(newer.mayReplace, [older.id]) });
}

/** `notes` are of one scope, in the order in which they were said. */
async function settle(
  work: Workspace,
  notes: Note[],
  counts: Record<'merged' | 'replaced' | 'doubted', number>,
): Promise<void> {
  const earlier = new ClaimIndex<Note>();
  for (let note of notes) {
    await work.pace();
    for (const other of earlier.near(claimOfNote(note))) {
      const verdict = verdictOn(note, other);
      const survivor: Note | undefined = verdict === 'same' ? mergeTwins(work, note, other) : undefined;
      if (survivor) {
        note = survivor;
        earlier.remove(other);
        counts.merged++;
      } else if (verdict === 'replaces') {
        work.draft.replace(other, note, note.id);
        earlier.remove(other);
        counts.replaced++;
      } else if (verdict === 'unsure') {
        const doubted: Note = doubt(work, note, other);
        if (doubted !== note) counts.doubted++;
        note = doubted;
      }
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
  if (new Set(notes.map((note) => note.project)).size < PROJECTS_FOR_A_HABIT) return 0;
  const index = new ClaimIndex<Note>();
  for (const note of notes) {
    await work.pace();
    index.add(note, claimOfNote(note));
  }
  let promoted = 0;
  for (const note of notes.filter((note) => covers(work.dream, note))) {
    await work.pace();
    const same = index.near(claimOfNote(note)).filter((other) => restates(claimOfNote(note), claimOfNote(other)));
    if (new Set(same.map((other) => other.project)).size < PROJECTS_FOR_A_HABIT) continue;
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
  const counts = { dated: await makeDatesAbsolute(work), merged: 0, replaced: 0, doubted: 0 };
  for (const notes of groupBy(work.notes(), scopeFolder).values()) await settle(work, notes, counts);
  return { ...counts, promoted: await promote(work), pages: removeListPages(work) };
}
