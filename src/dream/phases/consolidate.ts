import { ClaimIndex, claimOfNote } from '../../learn/compare/claim-index.js';
import type { Verdict } from '../../learn/compare/judge.js';
import { verdictByWords } from '../../learn/compare/word-judge.js';
import { revisesIn } from '../../learn/extractors/rules/statements.js';
import { scopeFolder } from '../../notes/layout.js';
import { areDistinct, isProtected, isReplaceable, joinIds, type Note } from '../../notes/note.js';
import { absoluteDates } from '../../text/dates.js';
import { groupBy, memoize } from '../../util/collections.js';
import { mergeDuplicates } from '../merge.js';
import { promote } from '../promote.js';
import { type Counts, warnOfConflict } from '../records.js';
import { removeListPages } from '../wiki.js';
import type { Workspace } from '../workspace.js';

/** How many notes one note may be marked as possibly replacing. One that resembles many is usually one of a series. */
const MAX_POSSIBLE_CONFLICTS = 1;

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

/** A note that a person wrote themselves is replaced only by another that they wrote, never by a learned one. */
const mayBeReplaced = (older: Note, newer: Note): boolean =>
  isReplaceable(older) || (!isProtected(older) && older.author === 'person' && !newer.learned);

function verdictOn(newer: Note, older: Note): Verdict {
  if (areDistinct(newer, older)) return 'both';
  const verdict = verdictByWords({ newer: asNewer(newer), older });
  if (verdict === 'same') return verdict;
  const mayOverrule = older.saidAt < newer.saidAt && newer.author === 'person';
  if (!mayOverrule) return 'both';
  if (newer.mayReplace?.includes(older.id)) return 'unsure';
  if (verdict === 'replaces') return mayBeReplaced(older, newer) ? verdict : 'unsure';
  return older.author === 'agent' ? 'both' : verdict;
}

/** Marks `newer` for review as possibly replacing `older`. A hand-written file is never changed, so it gets only a warning. */
function flagConflict(work: Workspace, newer: Note, older: Note): Note {
  if (isProtected(newer) || isProtected(older))
    warnOfConflict(work.dream, `Memory ${newer.id} seems to contradict ${older.id}. Both are served.`);
  const hasEnough = (newer.mayReplace?.length ?? 0) >= MAX_POSSIBLE_CONFLICTS;
  return newer.handWritten || hasEnough
    ? newer
    : work.draft.put({ ...newer, mayReplace: joinIds(newer.mayReplace, [older.id]) });
}

/** Compares each note with the similar ones before it. `notes` are in the order in which they were said. */
async function compareWithinScope(
  work: Workspace,
  notes: Note[],
  counts: Record<'merged' | 'replaced' | 'doubted', number>,
): Promise<void> {
  const earlier = new ClaimIndex<Note>();
  for (let note of notes) {
    await work.pace();
    for (const other of earlier.near(claimOfNote(note))) {
      const verdict = verdictOn(note, other);
      const survivor: Note | undefined = verdict === 'same' ? mergeDuplicates(work, note, other) : undefined;
      if (survivor) {
        note = survivor;
        earlier.remove(other);
        counts.merged++;
      } else if (verdict === 'replaces') {
        work.draft.replace(other, note, note.id);
        earlier.remove(other);
        counts.replaced++;
      } else if (verdict === 'unsure') {
        const flagged: Note = flagConflict(work, note, other);
        if (flagged !== note) counts.doubted++;
        note = flagged;
      }
    }
    earlier.add(note, claimOfNote(note));
  }
}

/** Phase 3. Makes dates absolute, merges duplicates, resolves contradictions, and promotes what several projects share. */
export async function consolidate(work: Workspace): Promise<Counts> {
  const counts = { dated: await makeDatesAbsolute(work), merged: 0, replaced: 0, doubted: 0 };
  for (const notes of groupBy(work.notes(), scopeFolder).values()) await compareWithinScope(work, notes, counts);
  return { ...counts, promoted: await promote(work), pages: removeListPages(work) };
}
