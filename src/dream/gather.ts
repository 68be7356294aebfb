import { type ClaimIndex, indexOfNotes } from '../learn/compare/claim-index.js';
import { verdictByWords } from '../learn/compare/words.js';
import type { Embed } from '../learn/meaning.js';
import { type Proposal, proposalOf, SESSIONS_FOR_A_HABIT } from '../learn/proposal.js';
import type { Source } from '../learn/validate/citations.js';
import { quoteHolds } from '../learn/validate/quotes.js';
import { type Scope, scopeFolder, scopeOf, USER_SCOPE } from '../notes/layout.js';
import type { Note } from '../notes/note.js';
import { sentencesOf } from '../text/sentences.js';
import { groupBy } from '../util/collections.js';
import type { Workspace } from './orient.js';
import { draftStatements, validationIn } from './proposals.js';
import type { Counts } from './records.js';
import { groupRemarks, remarksIn, type SaidRemark, typedMessages } from './repetition.js';
import { repositoryCheck } from './repository.js';
import { suggest } from './suggestions.js';

const QUOTES_KEPT = 8;

const citationsOf = (group: SaidRemark[]): Proposal['evidence'] =>
  group.slice(-QUOTES_KEPT).map(({ message, quote }) => ({ message: message.pk, quote }));

const fullestOf = (group: SaidRemark[]): SaidRemark =>
  group.reduce((best, remark) => (remark.claim.core.size >= best.claim.core.size ? remark : best));

const isHabit = (group: SaidRemark[]): boolean =>
  group.length >= SESSIONS_FOR_A_HABIT && group.some(({ isCorrection }) => isCorrection);

const habitIn = (group: SaidRemark[]): Proposal =>
  proposalOf({ body: fullestOf(group).body, basis: 'repeated', evidence: citationsOf(group) });

/** What a group of like remarks means: it says a note again, is a habit, takes a rule back, or nothing. */
function proposalFor(group: SaidRemark[], notes: ClaimIndex<Note>): Proposal | undefined {
  const twin = group
    .flatMap((remark) =>
      notes.near(remark.claim).filter((older) => verdictByWords({ newer: remark, older }) === 'same'),
    )
    // A remark is one sentence, and must not make a rule of others that were suggested along with it.
    .find((note) => note.author !== 'agent' && !(note.pending && sentencesOf(note.body).length > 1));
  if (twin) {
    const news = group.filter(({ session }) => !twin.evidence.some((item) => item.session === session.id));
    return proposalOf({ op: 'confirm', note: twin.id, body: '', evidence: citationsOf(news) });
  }
  if (isHabit(group)) return habitIn(group);
  const changes = group.filter(({ revises }) => revises);
  if (changes.length === 0) return undefined;
  const { body, revises } = fullestOf(changes);
  return proposalOf({ body, revises, basis: 'correction', isCasual: true, evidence: citationsOf(changes) });
}

async function keep(
  work: Workspace,
  speaker: Scope,
  remarks: SaidRemark[],
  proposals: Proposal[],
  counts: Counts,
): Promise<void> {
  const validation = validationIn(work, speaker, new Map(remarks.map((remark) => [remark.message.pk, remark])));
  await validation.checkAll({ proposals: proposals.filter(({ evidence }) => evidence.length > 0), tasks: [] }, () =>
    work.pace(),
  );
  const before = new Set(work.snapshot.map(({ id }) => id));
  for (const change of draftStatements(work, speaker, validation.statements).changes) {
    const isNew = change.kind === 'put' && !before.has(change.note.id);
    const name =
      change.kind === 'replace'
        ? 'contradicted'
        : !isNew
          ? 'confirmed'
          : change.note.basis === 'repeated' && 'repeated';
    if (name) counts[name] = (counts[name] ?? 0) + 1;
  }
}

/** Without a model, only what was typed again in nearly the same words shows a habit. */
async function findHabits(work: Workspace, typed: Source[]): Promise<Counts> {
  const remarks = await remarksIn(work, typed);
  const counts = { remarks: remarks.length, confirmed: 0, repeated: 0, contradicted: 0 };
  const unused: SaidRemark[] = [];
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
    await keep(work, speaker, inScope, proposals, counts);
  }
  const widespread = (await groupRemarks(work, unused)).filter(
    (group) => isHabit(group) && new Set(group.map(({ session }) => session.project)).size >= SESSIONS_FOR_A_HABIT,
  );
  await keep(work, USER_SCOPE, unused, widespread.map(habitIn), counts);
  return counts;
}

async function checkNotes(work: Workspace): Promise<void> {
  for (const [project, notes] of groupBy(work.notes(), (note) => note.project)) {
    const missingFromRepository = repositoryCheck(work.foldersOf(project), work.checkoutOf(project));
    for (const note of notes) {
      await work.pace();
      const isUnsupported = note.evidence.length > 0 && !note.evidence.some((item) => quoteHolds(work.store.db, item));
      const doubt =
        (await missingFromRepository(note)) ?? (isUnsupported ? 'its transcript is not on this machine' : undefined);
      if (doubt) work.doubts.set(note.id, doubt);
    }
  }
}

/** Looks in transcripts for what keeps being said, unless a model has, and in the repository for what notes name. */
export async function gather(work: Workspace, hasModel: boolean, embed: Embed): Promise<Counts> {
  const typed = hasModel ? [] : await typedMessages(work);
  const counts = { ...(await findHabits(work, typed)), ...(await suggest(work, typed, embed)) };
  await checkNotes(work);
  return { ...counts, unconfirmed: work.doubts.size };
}
