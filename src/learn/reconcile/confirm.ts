import { notePath } from '../../notes/layout.js';
import {
  isProtected,
  isReplaceable,
  isSuggestion,
  joinEvidence,
  type Note,
  timesSaid,
  triggersOf,
} from '../../notes/note.js';
import { latest } from '../../util/time.js';
import { claimOfNote } from '../compare/claim-index.js';
import { missingTerms } from '../compare/differences.js';
import { SESSIONS_FOR_A_HABIT, type Statement } from '../proposal.js';
import type { WorkingSet } from './working-set.js';

/** Whether a statement's wording should take the place of the note's own, which says the same. */
function hasBetterWording(note: Note, statement: Statement): boolean {
  if (!statement.body || statement.body === note.body || !isReplaceable(note)) return false;
  if (statement.op === 'confirm') return true;
  if (statement.certainty !== 'rule') return false;
  const before = claimOfNote(note).all;
  const after = claimOfNote(statement).all;
  const isFuller = missingTerms(before, after).length === 0 && missingTerms(after, before).length > 1;
  return isSuggestion(note) || isFuller;
}

/** A note gains evidence from each session once, unless it takes the statement's wording too. */
function withEvidence(note: Note, statement: Statement): Note {
  const byPerson = statement.evidence.filter((item) => !item.automated);
  const saidAt = latest([note.saidAt, ...byPerson.map((item) => item.at ?? '')]);
  if (hasBetterWording(note, statement))
    return { ...note, body: statement.body, saidAt, evidence: joinEvidence(note.evidence, statement.evidence) };
  const fromNewSessions = byPerson.filter(
    (item) => !note.evidence.some((known) => known.session === item.session && !known.automated),
  );
  return { ...note, saidAt, evidence: joinEvidence(note.evidence, fromNewSessions) };
}

/** Fills in the cues and triggers that the note does not have. */
function withLabels(note: Note, statement: Statement): Note {
  const own = triggersOf(note);
  return {
    ...note,
    cues: note.cues.length > 0 ? note.cues : statement.cues,
    ...triggersOf({
      when: own.when ?? statement.when,
      paths: own.paths ?? statement.paths,
      commands: own.commands ?? statement.commands,
      errors: own.errors ?? statement.errors,
    }),
  };
}

/** A suggestion becomes a rule when it is stated as one, or said in another session. An option must be picked in three. */
function promoted(suggestion: Note, timesBefore: number, statement: Statement): Note {
  if (statement.op !== 'confirm' && statement.certainty === 'rule')
    return { ...suggestion, pending: undefined, basis: statement.basis };
  const times = timesSaid(suggestion);
  const isSaidAgain = times > timesBefore && (!statement.isOnlyPicked || times >= SESSIONS_FOR_A_HABIT);
  return isSaidAgain ? { ...suggestion, pending: undefined, basis: 'repeated' } : suggestion;
}

/** Records that a note was said again, and returns it as it then is. */
export function confirm(notes: WorkingSet, note: Note, statement: Statement): Note {
  // A file that a person wrote from nothing keeps every byte.
  if (!notes.mayWrite(note) || (note.handWritten && note.evidence.length === 0)) return note;
  let updated = withEvidence(note, statement);
  if (!isProtected(note)) updated = withLabels(updated, statement);
  if (isSuggestion(note)) updated = promoted(updated, timesSaid(note), statement);

  const scope = notes.scopeFor(statement);
  const nowHoldsEverywhere = statement.certainty === 'rule' && scope.project === null && note.project !== null;
  if (nowHoldsEverywhere && !isProtected(note))
    return notes.put({ ...updated, ...scope, path: notePath(scope, note.id) }, { kind: 'move', note: updated, scope });
  return JSON.stringify(updated) === JSON.stringify(note) ? note : notes.put(updated);
}
