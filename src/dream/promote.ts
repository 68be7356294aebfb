import { ClaimIndex, claimOfNote } from '../learn/compare/claim-index.js';
import { restates } from '../learn/compare/sameness.js';
import { USER_SCOPE } from '../notes/layout.js';
import { isProtected, type Note } from '../notes/note.js';
import { mayMerge, merge } from './merge.js';
import { covers } from './records.js';
import type { Workspace } from './workspace.js';

const PROJECTS_FOR_A_HABIT = 3;

const isSaidByPerson = ({ author, evidence }: Note): boolean =>
  author === 'person' && (evidence.length === 0 || evidence.some((item) => !item.automated));

const mentionsThisProject = ({ body }: Note): boolean => /\bthis (?:repo|project)|这个项目/i.test(body);

const projectCount = (notes: Note[]): number => new Set(notes.map(({ project }) => project)).size;

/** Moves to the user's scope what the person said in three projects. Returns how many notes it moved. */
export async function promote(work: Workspace): Promise<number> {
  const notes = work
    .allNotes()
    .filter(
      (note) => note.project !== null && note.subagent === null && isSaidByPerson(note) && !work.undone.has(note.id),
    );
  if (projectCount(notes) < PROJECTS_FOR_A_HABIT) return 0;
  const index = new ClaimIndex<Note>();
  for (const note of notes) {
    await work.pace();
    index.add(note, claimOfNote(note));
  }
  let promoted = 0;
  for (const note of notes.filter((note) => covers(work.dream, note))) {
    await work.pace();
    const same = index.near(claimOfNote(note)).filter((other) => restates(claimOfNote(note), claimOfNote(other)));
    if (projectCount(same) < PROJECTS_FOR_A_HABIT) continue;
    // Prefer a wording that still makes sense outside its project.
    const [first, ...others] = same
      .filter((other) => !isProtected(other))
      .sort((a, b) => Number(mentionsThisProject(a)) - Number(mentionsThisProject(b)));
    if (!first) continue;
    let survivor = work.draft.move(first, USER_SCOPE);
    for (const other of others) if (mayMerge(other, survivor)) survivor = merge(work, other, survivor);
    for (const other of same) index.remove(other);
    promoted++;
  }
  return promoted;
}
