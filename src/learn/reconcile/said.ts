import { sameScope } from '../../notes/layout.js';
import { areDistinct, type Evidence, isReplaceable, isSuggestion, joinIds, type Note } from '../../notes/note.js';
import { claimOfNote, claimsOfQuotes, mayBeReworded } from '../compare/claim-index.js';
import { pairOf, type Verdicts } from '../compare/compare.js';
import { missingTerms } from '../compare/differences.js';
import type { Verdict } from '../compare/judge.js';
import { restates, topicOverlap } from '../compare/sameness.js';
import type { Statement } from '../proposal.js';
import { quotesOverlap } from '../validate/quotes.js';
import { confirm } from './confirm.js';
import type { Outcome, WorkingSet } from './working-set.js';

/** A note that a statement could be at odds with. */
interface Related {
  note: Note;
  verdict: Verdict;
}

const isSameMessage = (a: Evidence, b: Evidence): boolean => a.session === b.session && a.message === b.message;

const sharesMessage = (note: Note, { evidence }: Statement): boolean =>
  note.evidence.some((ours) => evidence.some((theirs) => isSameMessage(ours, theirs)));

const sharesQuote = (note: Note, { evidence }: Statement): boolean =>
  note.evidence.some((ours) =>
    evidence.some((theirs) => isSameMessage(ours, theirs) && quotesOverlap(ours.quote, theirs.quote)),
  );

const isServedForPerson = (note: Note): boolean => !note.pending && note.author !== 'agent';

/** Rules apply a "remember" before the model sees it, and a model reads again what rules have read. */
function learnedFromSameQuote(notes: WorkingSet, statement: Statement): Note | undefined {
  const isOnItsTopic = (note: Note): boolean => topicOverlap(claimOfNote(note), claimOfNote(statement)) >= 1 / 3;
  return notes.current(
    notes
      .originallyCiting(statement.evidence)
      .find((note) => note.author === 'person' && sharesQuote(note, statement) && isOnItsTopic(note)),
  );
}

/** The note that already says what the person is saying. An agent's observation does not count as one. */
function findDuplicate(notes: WorkingSet, statement: Statement, near: Note[], verdicts: Verdicts): Note | undefined {
  // A note that was reworded still stands for the quotes that it came from.
  const wasRewordedFromIt = (note: Note): boolean =>
    mayBeReworded(note) && claimsOfQuotes(note).some((quoted) => restates(quoted, claimOfNote(statement)));
  const same = near
    .filter((note) => note.author !== 'agent')
    .filter((note) => verdicts.of(pairOf(statement, note)) === 'same' || wasRewordedFromIt(note));
  if (same.length > 0) return same.find((note) => !note.pending) ?? same[0];
  return statement.target ? undefined : learnedFromSameQuote(notes, statement);
}

/** The notes that a statement has the standing to change, each with its verdict. */
function findRelated(notes: WorkingSet, statement: Statement, near: Note[], verdicts: Verdicts): Related[] {
  const scope = notes.scopeFor(statement);
  const mayOverruleUserScope = statement.revises !== null && statement.reach !== 'project';
  const verdictsByNote = new Map(
    near
      .filter((note) => sameScope(note, scope) || sameScope(note, notes.speaker) || mayOverruleUserScope)
      .filter((note) => notes.mayWrite(note) && !sharesMessage(note, statement))
      .map((note) => [note, verdicts.of(pairOf(statement, note))]),
  );
  const target = notes.current(statement.target);
  if (target) verdictsByNote.set(target, 'replaces');
  return [...verdictsByNote].map(([note, verdict]) => ({ note, verdict }));
}

/** Whether the person has decided that an older note stays beside the kept one, and the statement does not overrule that. */
function mustStay(older: Note, kept: Note, duplicate: Note | undefined, statement: Statement): boolean {
  const choseBoth = areDistinct(kept, older);
  const keptItKnowingly =
    older.basis === 'accepted' && !duplicate?.pending && Boolean(duplicate?.mayReplace?.includes(older.id));
  // Only new words that name the older note can overrule either decision.
  const isOverruled = older.id === statement.target?.id && !(duplicate && sharesQuote(duplicate, statement));
  return (choseBoth || keptItKnowingly) && !isOverruled;
}

/** The verdict must be plain, and a suggestion replaces only another suggestion. */
const canReplace = (kept: Note, { note, verdict }: Related): boolean =>
  verdict === 'replaces' && isReplaceable(note) && (!kept.pending || Boolean(note.pending));

/** Records which older notes the kept one may replace, for review, and which ones a judge found to hold beside it. */
function linkToOlder(notes: WorkingSet, kept: Note, doubted: Note[], cleared: Note[]): Note {
  if (doubted.length + cleared.length === 0 || kept.handWritten) return kept;
  const idsOf = (list: Note[]): string[] => list.map(({ id }) => id);
  return notes.put({
    ...kept,
    mayReplace: joinIds(kept.mayReplace, idsOf(doubted)),
    distinctFrom: joinIds(kept.distinctFrom, idsOf(cleared)),
  });
}

/** A note that was said later, and learned first, gets the doubt that it would have had in the other order. */
function linkFromLater(notes: WorkingSet, kept: Note, later: Related[]): void {
  for (const { note, verdict } of later)
    if (verdict === 'unsure' && !note.handWritten)
      notes.put({ ...note, mayReplace: joinIds(note.mayReplace, [kept.id]) });
}

/** An agent's observation is merged into the person's note, if that says all of it. */
function absorbObservations(notes: WorkingSet, kept: Note, related: Related[]): void {
  for (const { note, verdict } of related) {
    const isSameObservation = verdict === 'same' && note.author === 'agent' && isReplaceable(note);
    if (isSameObservation && missingTerms(claimOfNote(note).all, claimOfNote(kept).all).length === 0)
      notes.remove(note, { kind: 'merge', note, into: kept });
  }
}

const isPlain = ({ verdict }: Related): boolean => verdict === 'replaces';

/** Keeps what the person said, as a rule or a suggestion, and removes the notes that it replaces. */
export function keepSaid(notes: WorkingSet, statement: Statement, verdicts: Verdicts): Outcome {
  // 1. Find the note that says it already, and those that it bears on.
  const near = notes
    .near(claimOfNote(statement), verdicts.alsoNear(statement))
    .filter((note) => !note.file && (!note.pending || isSuggestion(note)));
  const duplicate = findDuplicate(notes, statement, near, verdicts);
  const related = findRelated(notes, statement, near, verdicts).filter(({ note }) => note !== duplicate);
  const later = related.filter(({ note }) => note.saidAt > statement.at && isServedForPerson(note));
  const conflicts = related.filter(
    ({ note, verdict }) => note.saidAt <= statement.at && (verdict === 'replaces' || verdict === 'unsure'),
  );

  // 2. Drop it if the person has since said otherwise, or if it was said in passing and changes nothing.
  if (!duplicate && later.some(isPlain)) {
    notes.disowned.push({ kind: 'replaced', text: statement.body, at: statement.at });
    return { reason: 'a later statement replaces it', isFinal: true };
  }
  if (statement.isCasual && conflicts.length === 0) return { ids: [] };

  // 3. Keep it. What was said in passing is only a suggestion, unless it plainly replaces a note.
  const said: Statement =
    statement.isCasual && !conflicts.some(isPlain) ? { ...statement, certainty: 'suggestion' } : statement;
  const unlinked = duplicate ? confirm(notes, duplicate, said) : notes.create(said);

  // 4. Replace the older notes that it plainly contradicts. The other conflicts go to review.
  const replaced = conflicts.filter(
    (older) => canReplace(unlinked, older) && !mustStay(older.note, unlinked, duplicate, statement),
  );
  const doubted = conflicts
    .filter((older) => !replaced.includes(older))
    .map(({ note }) => note)
    .filter((note) => isServedForPerson(note) && !areDistinct(unlinked, note));
  const cleared = related.map(({ note }) => note).filter((note) => verdicts.wasCleared(pairOf(statement, note)));
  const kept = linkToOlder(notes, unlinked, doubted, cleared);
  for (const { note } of replaced) notes.remove(note, { kind: 'replace', note, by: kept });

  // 5. A rule also bears on later notes and on an agent's observations. A suggestion does not.
  if (!kept.pending) {
    if (!duplicate) linkFromLater(notes, kept, later);
    absorbObservations(notes, kept, related);
  }
  return { ids: [kept.id] };
}
