import { groupBy } from '../base/collections.js';
import { Learner } from '../extract/learner.js';
import { quoteHolds } from '../extract/verify.js';
import { type Scope, scopeFolder, USER_SCOPE } from '../memory/layout.js';
import type { Workspace } from './orient.js';
import type { Counts } from './records.js';
import { findRemarks, groupRemarks, REPEATS_NEEDED, type Remark } from './repetition.js';
import { repositoryCheck } from './repository.js';

const learnerFor = (work: Workspace, scope: Scope): Learner =>
  new Learner(work.store, work.draft, scope, work.allNotes());

/** Keeps a group of remarks in the fullest wording among them. Returns whether that gave a note. */
function keepGroup(learner: Learner, group: Remark[], onlyToReplace: boolean): boolean {
  const { statement } = group.reduce((best, remark) =>
    remark.claim.core.size >= best.claim.core.size ? remark : best,
  );
  const outcome = learner.keep(
    { ...statement, onlyToReplace },
    group.map((remark) => remark.evidence),
  );
  return 'ids' in outcome && outcome.ids.length > 0;
}

/** Returns the remarks that led to nothing in their own project. */
async function weighRemarks(
  work: Workspace,
  remarks: Remark[],
  counts: { confirmed: number; repeated: number; contradicted: number },
): Promise<Remark[]> {
  const learner = learnerFor(work, remarks[0] as Remark);
  const unused: Remark[] = [];
  const fresh = remarks.filter(({ statement, evidence }) => !learner.isForgotten(statement, evidence.at));
  for (const group of await groupRemarks(work, fresh)) {
    await work.pace();
    const twin = learner.twinOf(group.map((remark) => remark.statement));
    if (twin) {
      if (
        !work.undone.has(twin.id) &&
        learner.confirm(
          twin,
          group.map((remark) => remark.evidence),
        )
      )
        counts.confirmed++;
    } else if (group.length >= REPEATS_NEEDED) {
      if (keepGroup(learner, group, false)) counts.repeated++;
    } else if (
      group.some((remark) => remark.statement.revises) &&
      keepGroup(
        learner,
        group.filter((remark) => remark.statement.revises),
        true,
      )
    ) {
      counts.contradicted++;
    } else unused.push(...group);
  }
  return unused;
}

async function checkNotes(work: Workspace): Promise<void> {
  for (const [project, notes] of groupBy(work.notes(), (note) => note.project)) {
    const missingFromRepository = repositoryCheck(project === null ? [] : work.projects.get(project).folders);
    for (const note of notes) {
      await work.pace();
      const isUnsupported = note.evidence.length > 0 && !note.evidence.some((item) => quoteHolds(work.store.db, item));
      const doubt =
        missingFromRepository(note) ?? (isUnsupported ? 'its transcript is not on this machine' : undefined);
      if (doubt) work.doubts.set(note.id, doubt);
    }
  }
}

/** Looks in transcripts for what confirms, contradicts or keeps being repeated, and in the repository for what notes name. */
export async function gather(work: Workspace): Promise<Counts> {
  const remarks = await findRemarks(work);
  const counts = { remarks: remarks.length, confirmed: 0, repeated: 0, contradicted: 0 };
  const unused: Remark[] = [];
  for (const inScope of groupBy(remarks, scopeFolder).values())
    unused.push(...(await weighRemarks(work, inScope, counts)));

  const groups = await groupRemarks(
    work,
    unused.filter((remark) => remark.subagent === null),
  );
  const widespread = groups.filter((group) => new Set(group.map((remark) => remark.project)).size >= REPEATS_NEEDED);
  const learner = widespread.length > 0 ? learnerFor(work, USER_SCOPE) : undefined;
  for (const group of widespread) if (learner && keepGroup(learner, group, false)) counts.repeated++;

  await checkNotes(work);
  return { ...counts, unconfirmed: work.doubts.size };
}
