import { type ClaimIndex, indexOfNotes } from '../learn/compare/claim-index.js';
import { verdictByWords } from '../learn/compare/word-judge.js';
import type { NoteChange } from '../learn/note-changes.js';
import { type Proposal, proposalOf, SESSIONS_FOR_A_HABIT } from '../learn/proposal.js';
import type { Source } from '../learn/validate/citations.js';
import { type Scope, scopeFolder, scopeOf, USER_SCOPE } from '../notes/layout.js';
import type { Note } from '../notes/note.js';
import { sentencesOf } from '../text/sentences.js';
import { groupBy } from '../util/collections.js';
import { draftStatements, validationIn } from './proposals.js';
import type { Counts } from './records.js';
import { groupRemarks, remarksIn, type SourcedRemark } from './remarks.js';
import type { Workspace } from './workspace.js';

const QUOTES_KEPT = 8;

const citationsOf = (group: SourcedRemark[]): Proposal['evidence'] =>
  group.slice(-QUOTES_KEPT).map(({ message, quote }) => ({ message: message.pk, quote }));

const mostDetailed = (group: SourcedRemark[]): SourcedRemark =>
  group.reduce((best, remark) => (remark.claim.core.size >= best.claim.core.size ? remark : best));

const isHabit = (group: SourcedRemark[]): boolean =>
  group.length >= SESSIONS_FOR_A_HABIT && group.some(({ isCorrection }) => isCorrection);

const habitIn = (group: SourcedRemark[]): Proposal =>
  proposalOf({ body: mostDetailed(group).body, basis: 'repeated', evidence: citationsOf(group) });

/** The proposal for a group of similar remarks, if it restates a note, is a habit, or takes a rule back. */
function proposalFor(group: SourcedRemark[], notes: ClaimIndex<Note>): Proposal | undefined {
  const restated = group
    .flatMap((remark) =>
      notes.near(remark.claim).filter((older) => verdictByWords({ newer: remark, older }) === 'same'),
    )
    // A remark is one sentence, so it must not confirm a suggestion that holds other sentences too.
    .find((note) => note.author !== 'agent' && !(note.pending && sentencesOf(note.body).length > 1));
  if (restated) {
    const inNewSessions = group.filter(({ session }) => !restated.evidence.some((item) => item.session === session.id));
    return proposalOf({ op: 'confirm', note: restated.id, body: '', evidence: citationsOf(inNewSessions) });
  }
  if (isHabit(group)) return habitIn(group);
  const changes = group.filter(({ revises }) => revises);
  if (changes.length === 0) return undefined;
  const { body, revises } = mostDetailed(changes);
  return proposalOf({ body, revises, basis: 'correction', isCasual: true, evidence: citationsOf(changes) });
}

function countedAs(
  change: NoteChange,
  existingIds: Set<string>,
): 'contradicted' | 'confirmed' | 'repeated' | undefined {
  if (change.kind === 'replace') return 'contradicted';
  if (change.kind !== 'put' || existingIds.has(change.note.id)) return 'confirmed';
  return change.note.basis === 'repeated' ? 'repeated' : undefined;
}

/** Validates the proposals against the remarks that they cite, drafts those that pass, and adds them to `counts`. */
async function draftProposals(
  work: Workspace,
  speaker: Scope,
  remarks: SourcedRemark[],
  proposals: Proposal[],
  counts: Counts,
): Promise<void> {
  const validation = validationIn(work, speaker, new Map(remarks.map((remark) => [remark.message.pk, remark])));
  const cited = proposals.filter(({ evidence }) => evidence.length > 0);
  await validation.checkAll({ proposals: cited, tasks: [] }, () => work.pace());
  const existingIds = new Set(work.snapshot.map(({ id }) => id));
  for (const change of draftStatements(work, speaker, validation.statements).changes) {
    const name = countedAs(change, existingIds);
    if (name) counts[name] = (counts[name] ?? 0) + 1;
  }
}

/** Finds habits without a model: remarks that were typed in several sessions in nearly the same words. */
export async function findHabitsByRules(work: Workspace, typed: Source[]): Promise<Counts> {
  const remarks = await remarksIn(work, typed);
  const counts = { remarks: remarks.length, confirmed: 0, repeated: 0, contradicted: 0 };
  const unused: SourcedRemark[] = [];
  for (const inScope of groupBy(remarks, ({ session }) => scopeFolder(session)).values()) {
    const speaker = scopeOf(inScope[0]?.session ?? USER_SCOPE);
    const notes = indexOfNotes(work.visibleFrom(speaker));
    const proposals: Proposal[] = [];
    for (const group of await groupRemarks(work, inScope)) {
      await work.pace();
      const proposal = proposalFor(group, notes);
      if (proposal) proposals.push(proposal);
      else if (speaker.subagent === null) unused.push(...group);
    }
    await draftProposals(work, speaker, inScope, proposals, counts);
  }
  // Remarks that are no habit within one project may be one across several.
  const widespread = (await groupRemarks(work, unused)).filter(
    (group) => isHabit(group) && new Set(group.map(({ session }) => session.project)).size >= SESSIONS_FOR_A_HABIT,
  );
  await draftProposals(work, USER_SCOPE, unused, widespread.map(habitIn), counts);
  return counts;
}
