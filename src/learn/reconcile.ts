import type { Disowned } from '../notes/forgotten.js';
import { notePath, type Scope, sameScope, USER_SCOPE } from '../notes/layout.js';
import {
  areDistinct,
  type Evidence,
  isProtected,
  isReplaceable,
  isSuggestion,
  joinEvidence,
  joinIds,
  type Note,
  newNote,
  timesSaid,
  triggersOf,
} from '../notes/note.js';
import { unique } from '../util/collections.js';
import { latest } from '../util/time.js';
import type { Change } from './changes.js';
import { type Claim, claimOf } from './compare/claim.js';
import { type ClaimIndex, claimOfNote, indexNote, indexOfNotes } from './compare/claim-index.js';
import { pairOf, type Verdicts } from './compare/compare.js';
import type { Verdict } from './compare/judge.js';
import { aboutness, lacking, restates } from './compare/relation.js';
import { type Refusal, SESSIONS_FOR_A_HABIT, type Statement } from './proposal.js';
import { overlap } from './validate/quotes.js';

// What checked statements mean for the notes. It reads and writes nothing, and goes by when things were said, so the
// order in which sessions arrive makes no difference.

export interface Memory {
  speaker: Scope;
  /** The notes and suggestions that the speaker can see. */
  notes: Note[];
  now: string;
}

/** The ids of the notes that a statement led to, or why it led to none. */
export type Outcome = { ids: string[] } | Refusal;

export interface Reconciled {
  changes: Change[];
  /** One for each statement. */
  outcomes: Outcome[];
  /** What must not be learned later from sessions that have not arrived yet. */
  disowned: Disowned[];
}

const MAX_FORGOTTEN_AT_ONCE = 5;

/** The notes as the statements so far have left them, and the changes that led there. */
class Notes {
  readonly changes: Change[] = [];
  readonly disowned: Disowned[] = [];
  private readonly byId: Map<string, Note>;
  private readonly index: ClaimIndex<Note>;

  constructor(readonly memory: Memory) {
    this.byId = new Map(memory.notes.map((note) => [note.id, note]));
    this.index = indexOfNotes(memory.notes);
  }

  all(): Note[] {
    return [...this.byId.values()];
  }

  near(claim: Claim, ids: string[] = []): Note[] {
    return unique([...this.index.near(claim), ...ids.flatMap((id) => this.byId.get(id) ?? [])]);
  }

  /** The note as it is now, unless it is gone or has been reworded. */
  current(note: Note | undefined): Note | undefined {
    const found = this.byId.get(note?.id ?? '');
    return found?.body === note?.body ? found : undefined;
  }

  mayWrite(note: Note): boolean {
    return note.subagent === this.memory.speaker.subagent;
  }

  put(note: Note, change: Change = { kind: 'put', note }): Note {
    this.remove(note, change);
    this.byId.set(note.id, note);
    indexNote(this.index, note);
    return note;
  }

  remove({ id }: Note, change: Change): void {
    const known = this.byId.get(id);
    if (known) this.index.remove(known);
    this.byId.delete(id);
    this.changes.push(change);
  }
}

const restsOn = (note: Note, { session, message, quote }: Evidence): boolean =>
  note.evidence.some((item) => item.session === session && item.message === message && overlap(item.quote, quote));

const scopeFor = ({ speaker }: Memory, { reach, certainty }: Statement): Scope =>
  reach === 'everywhere' && certainty !== 'observation' && speaker.subagent === null ? USER_SCOPE : speaker;

function create(notes: Notes, statement: Statement, fields: Partial<Note> = {}): Note {
  const { body, type, basis, revises, cues, certainty, evidence, at } = statement;
  return notes.put(
    newNote(scopeFor(notes.memory, statement), body, notes.memory.now, {
      ...{ type, basis, revises, cues, learned: true, saidAt: at, evidence: joinEvidence(evidence) },
      author: certainty === 'observation' ? 'agent' : 'person',
      pending: certainty === 'suggestion' || undefined,
      ...triggersOf(statement),
      ...fields,
    }),
  );
}

/** Whether a statement's wording should take the place of the note's own, which says the same. */
function wordsItBetter(note: Note, statement: Statement): boolean {
  if (!statement.body || !isReplaceable(note)) return false;
  if (statement.op === 'confirm' || (isSuggestion(note) && statement.certainty === 'rule')) return true;
  const [ours, theirs] = [claimOfNote(note).all, claimOfNote(statement).all];
  return statement.certainty === 'rule' && lacking(ours, theirs).length === 0 && lacking(theirs, ours).length > 1;
}

/** Records that a note was said again. That makes a rule of a suggestion. */
function confirm(notes: Notes, note: Note, statement: Statement): Note {
  // A file that a person wrote from nothing keeps every byte.
  if (!notes.mayWrite(note) || (note.handWritten && note.evidence.length === 0)) return note;
  const said = statement.evidence.filter((item) => !item.automated);
  const isNews = (item: Evidence): boolean =>
    !note.evidence.some((known) => known.session === item.session && !known.automated);
  const isReworded = wordsItBetter(note, statement) && statement.body !== note.body;
  const updated: Note = {
    ...note,
    body: isReworded ? statement.body : note.body,
    saidAt: latest([note.saidAt, ...said.map((item) => item.at ?? '')]),
    evidence: joinEvidence(note.evidence, isReworded ? statement.evidence : said.filter(isNews)),
  };
  if (!isProtected(note)) {
    if (note.cues.length === 0) updated.cues = statement.cues;
    const { when, paths, commands, errors } = statement;
    Object.assign(updated, triggersOf({ when, paths, commands, errors, ...withoutUndefined(triggersOf(note)) }));
  }
  const isStatedNow = statement.op !== 'confirm' && statement.certainty === 'rule';
  const isSaidAgain =
    timesSaid(updated) > timesSaid(note) && (!statement.isOnlyPicked || timesSaid(updated) >= SESSIONS_FOR_A_HABIT);
  if (isSuggestion(note) && (isStatedNow || isSaidAgain))
    Object.assign(updated, { pending: undefined, basis: isStatedNow ? statement.basis : 'repeated' });

  const scope = scopeFor(notes.memory, statement);
  if (statement.certainty === 'rule' && scope.project === null && note.project !== null && !isProtected(note))
    return notes.put({ ...updated, ...scope, path: notePath(scope, note.id) }, { kind: 'move', note: updated, scope });
  return JSON.stringify(updated) === JSON.stringify(note) ? note : notes.put(updated);
}

const withoutUndefined = <Fields extends object>(fields: Fields): Partial<Fields> =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as Partial<Fields>;

/** The lesson on the same command and error, whose first sentence names the two. */
function sameFailure(notes: Notes, { isCopied, commands, body }: Statement): Note | undefined {
  const symptom = isCopied && commands?.length ? /^.*?"\./.exec(body)?.[0] : undefined;
  return symptom ? notes.all().find((note) => note.author === 'agent' && note.body.startsWith(symptom)) : undefined;
}

function keepObservation(notes: Notes, statement: Statement, verdicts: Verdicts): Outcome {
  const twin =
    sameFailure(notes, statement) ??
    notes.near(claimOfNote(statement)).find((note) => !note.pending && verdicts.of(pairOf(statement, note)) === 'same');
  if (twin) return { ids: [twin.author === 'agent' ? confirm(notes, twin, statement).id : twin.id] };
  const [lesson, target] = [create(notes, statement), notes.current(statement.target)];
  if (target) notes.remove(target, { kind: 'replace', note: target, by: lesson });
  return { ids: [lesson.id] };
}

/** The note that already says what the person is saying. */
function twinOf(notes: Notes, statement: Statement, near: Note[], verdicts: Verdicts): Note | undefined {
  const claim = claimOfNote(statement);
  // A note that was reworded still stands for the quotes that it came from.
  const wasRewordedFromIt = (note: Note): boolean =>
    (note.handWritten || !note.learned) && note.evidence.some(({ quote }) => restates(claimOf(quote), claim));
  const same = near.filter((note) => verdicts.of(pairOf(statement, note)) === 'same' || wasRewordedFromIt(note));
  // Rules take a "remember" before the model sees it, and a model reads again what rules have read.
  const fromTheSameWords = (note: Note): boolean =>
    note.author === 'person' &&
    statement.evidence.some((item) => restsOn(note, item)) &&
    aboutness(claimOfNote(note), claim) >= 1 / 3;
  return (
    same.find((note) => !note.pending) ??
    same[0] ??
    (statement.target ? undefined : notes.current(notes.memory.notes.find(fromTheSameWords)))
  );
}

/** The notes that a statement could be at odds with, each with its verdict. */
function rivalsOf(notes: Notes, statement: Statement, near: Note[], verdicts: Verdicts): Map<Note, Verdict> {
  const { speaker } = notes.memory;
  const scope = scopeFor(notes.memory, statement);
  const mayOverruleUserScope = statement.revises !== null && statement.reach !== 'project';
  const isOfSameMessage = (note: Note): boolean =>
    note.evidence.some((item) =>
      statement.evidence.some(({ session, message }) => item.session === session && item.message === message),
    );
  const rivals = new Map(
    near
      .filter((note) => sameScope(note, scope) || sameScope(note, speaker) || mayOverruleUserScope)
      .filter((note) => notes.mayWrite(note) && !isOfSameMessage(note))
      .map((note) => [note, verdicts.of(pairOf(statement, note))]),
  );
  const target = notes.current(statement.target);
  if (target) rivals.set(target, 'replaces');
  return rivals;
}

function keepSaid(notes: Notes, statement: Statement, verdicts: Verdicts): Outcome {
  const near = notes
    .near(claimOfNote(statement), verdicts.alsoNear(statement))
    .filter((note) => !note.file && (!note.pending || isSuggestion(note)));
  // An agent's observation neither stands in for what a person says, nor outranks it.
  const personal = near.filter((note) => note.author !== 'agent');
  const twin = twinOf(notes, statement, personal, verdicts);
  const rivals = [...rivalsOf(notes, statement, near, verdicts)].filter(([note]) => note !== twin);
  const later = rivals.filter(([note]) => note.saidAt > statement.at && note.author !== 'agent' && !note.pending);
  if (!twin && later.some(([, verdict]) => verdict === 'replaces')) {
    notes.disowned.push({ kind: 'replaced', text: statement.body, at: statement.at });
    return { reason: 'a later statement replaces it', isFinal: true };
  }

  const earlier = rivals.filter(([note]) => note.saidAt <= statement.at);
  const atOdds = earlier.filter(([, verdict]) => verdict === 'replaces' || verdict === 'unsure');
  if (statement.isCasual && atOdds.length === 0) return { ids: [] };
  const isPlain = atOdds.some(([, verdict]) => verdict === 'replaces');
  const said: Statement = statement.isCasual && !isPlain ? { ...statement, certainty: 'suggestion' } : statement;
  let kept = twin ? confirm(notes, twin, said) : create(notes, said);

  // Only new words that are aimed at a note can overrule "keep both", or the person's keeping an old sentence.
  const areNewWords = !statement.evidence.some((item) => twin && restsOn(twin, item));
  const staysBeside = (note: Note): boolean =>
    (areDistinct(kept, note) ||
      (note.basis === 'accepted' &&
        twin !== undefined &&
        !twin.pending &&
        Boolean(twin.mayReplace?.includes(note.id)))) &&
    !(areNewWords && note.id === statement.target?.id);
  const goes = ([note, verdict]: [Note, Verdict]): boolean =>
    verdict === 'replaces' && isReplaceable(note) && (!kept.pending || Boolean(note.pending)) && !staysBeside(note);
  const isNewQuestion = (note: Note): boolean => !note.pending && note.author !== 'agent' && !areDistinct(kept, note);
  const doubted = atOdds.flatMap((rival) => (!goes(rival) && isNewQuestion(rival[0]) ? rival[0].id : []));
  const cleared = rivals.flatMap(([note]) => (verdicts.wasCleared(pairOf(statement, note)) ? note.id : []));
  if (doubted.length + cleared.length > 0 && !kept.handWritten)
    kept = notes.put({
      ...kept,
      mayReplace: joinIds(kept.mayReplace, doubted),
      distinctFrom: joinIds(kept.distinctFrom, cleared),
    });
  for (const [note] of atOdds.filter(goes)) notes.remove(note, { kind: 'replace', note, by: kept });
  if (kept.pending) return { ids: [kept.id] };

  for (const [note, verdict] of later)
    if (verdict === 'unsure' && !twin && !note.handWritten)
      notes.put({ ...note, mayReplace: joinIds(note.mayReplace, [kept.id]) });
  // The person has now said what an agent had only observed.
  for (const [note, verdict] of rivals)
    if (verdict === 'same' && note.author === 'agent' && isReplaceable(note))
      if (lacking(claimOfNote(note).all, claimOfNote(kept).all).length === 0)
        notes.remove(note, { kind: 'merge', note, into: kept });
  return { ids: [kept.id] };
}

/** The notes that "forget what I said about ..." means. */
function notesAbout(subject: Claim, notes: Note[], isCasual: boolean): Note[] {
  if (isCasual && subject.all.size < 2) return [];
  const scores = notes.map((note) => aboutness(subject, claimOfNote(note)));
  const best = scores.reduce((a, b) => Math.max(a, b), 0);
  const matches = notes.filter((_, at) => scores[at] === best);
  // A partial match counts only when it singles out one note.
  return best >= 0.75 || (!isCasual && best >= 0.5 && matches.length === 1) ? matches : [];
}

function forget(notes: Notes, { body, target, pointsAt, isCasual = false, evidence, at }: Statement): Outcome {
  const known = notes.all().filter((note) => notes.mayWrite(note) && (note.evidence[0]?.at ?? note.saidAt) <= at);
  const wasTaughtJustBefore = ({ evidence: [only, ...others] }: Note): boolean =>
    others.length === 0 && only?.session === evidence[0]?.session && only?.message === pointsAt;
  const meant = target
    ? known.filter((note) => note === notes.current(target))
    : body
      ? notesAbout(claimOf(body), known, isCasual)
      : known.filter(wasTaughtJustBefore);
  if (body && !isCasual && notes.memory.speaker.subagent === null)
    notes.disowned.push({ kind: 'request', text: body, at });
  // What the person said again after this request stays.
  const gone = meant.filter((note) => note.saidAt <= at);
  if (gone.length === 0) return { reason: 'no memory matches what it asks to forget', isFinal: true };
  if (gone.length > MAX_FORGOTTEN_AT_ONCE)
    return { reason: `${gone.length} memories match what it asks to forget: name one`, isFinal: true };
  for (const note of gone) notes.remove(note, { kind: 'forget', note, at });
  return { ids: gone.map((note) => note.id) };
}

function outcomeOf(notes: Notes, statement: Statement, verdicts: Verdicts): Outcome {
  if (statement.op === 'forget') return forget(notes, statement);
  if (statement.op === 'confirm') {
    const note = notes.current(statement.target);
    return note ? { ids: [confirm(notes, note, statement).id] } : { reason: 'that note was changed in the meantime' };
  }
  return (statement.certainty === 'observation' ? keepObservation : keepSaid)(notes, statement, verdicts);
}

export function reconcile(memory: Memory, statements: Statement[], verdicts: Verdicts): Reconciled {
  if (statements.length === 0) return { changes: [], outcomes: [], disowned: [] };
  const notes = new Notes(memory);
  const outcomes = statements.map((statement) => outcomeOf(notes, statement, verdicts));
  return { changes: notes.changes, outcomes, disowned: notes.disowned };
}
