import { unique } from '../base/collections.js';
import { iso, latest } from '../base/time.js';
import type { ForgetRequest, Statement } from '../engines/engine.js';
import { type Claim, claimOf } from '../engines/rules/claim.js';
import { ClaimIndex, claimOfNote } from '../engines/rules/claim-index.js';
import { aboutness, lacking, nearlyRestates, overrides, restates } from '../engines/rules/relation.js';
import type { Draft } from '../memory/draft.js';
import { forgetRequests, forgottenUntil, retiredNotes } from '../memory/forgotten.js';
import { type Scope, sameScope, USER_SCOPE, visibleScopes } from '../memory/layout.js';
import { type Evidence, isProtected, joinEvidence, type Note, newNote } from '../memory/note.js';
import type { MemoryStore } from '../memory/store.js';

export type Outcome = { ids: string[] } | { reason: string; isReplaced?: true };

const MAX_FORGOTTEN_AT_ONCE = 5;
const MAX_REPLACEABLE_CHARS = 600;

/** A long note holds more than one fact, and one sentence cannot stand in for it. */
export const isReplaceable = (note: Note): boolean =>
  !isProtected(note) && note.body.length <= MAX_REPLACEABLE_CHARS && !note.body.includes('\n');

/**
 * Weighs what a person said against the notes that they could see, and drafts the result. It goes by when things
 * were said, so the order in which sessions arrive makes no difference.
 */
export class Learner {
  private readonly notes = new Set<Note>();
  private readonly index = new ClaimIndex<Note>();
  private readonly retired = new ClaimIndex<{ claim: Claim; until: string }>();
  private readonly requests: { subject: Claim; at: string }[];

  constructor(
    private readonly store: MemoryStore,
    private readonly draft: Draft,
    private readonly speaker: Scope,
    notes: Note[],
  ) {
    const visible = visibleScopes(speaker);
    for (const note of notes) if (visible.some((scope) => sameScope(scope, note))) this.track(note);
    for (const { body, until } of retiredNotes(store.db, speaker.project)) {
      const claim = claimOf(body);
      this.retired.add({ claim, until }, claim);
    }
    this.requests = forgetRequests(store.db, speaker.project).map(({ about, at }) => ({ subject: claimOf(about), at }));
  }

  /** `evidence` is oldest first, and is never empty. */
  keep(statement: Statement, evidence: Evidence[]): Outcome {
    const at = latest(evidence.map((item) => item.at ?? ''));
    const claim = claimOf(statement.body);
    if (this.isForgotten(statement, at)) return { reason: 'it was forgotten or replaced after it was said' };

    const scope = statement.reach === 'everywhere' && this.speaker.subagent === null ? USER_SCOPE : this.speaker;
    const around = this.index.near(claim);
    // An agent's observation neither stands in for what a person says, nor outranks it.
    const near = around.filter((note) => note.author !== 'agent');
    const outdone = around.filter((note) => note.author === 'agent' && !note.file && sameScope(note, this.speaker));
    const twin = near.find((note) => this.says(note, claim));
    const contestsUser = statement.revises !== null && statement.reach !== 'project';
    const rivals = near.filter(
      (note) =>
        note !== twin &&
        this.mayWrite(note) &&
        (sameScope(note, scope) || sameScope(note, this.speaker) || contestsUser) &&
        !note.evidence.some((item) => item.session === evidence[0]?.session && item.message === statement.message),
    );
    if (!twin && rivals.some((note) => note.saidAt > at && overrides(claimOfNote(note), claim, note.revises))) {
      return { reason: 'a later statement replaces it', isReplaced: true };
    }
    const named = statement.replaces && statement.replaces !== twin ? [statement.replaces] : [];
    const replaced = (statement.replacesNothing ? [] : unique([...rivals, ...outdone, ...named])).filter(
      (note) =>
        note.saidAt <= at && (note === statement.replaces || overrides(claim, claimOfNote(note), statement.revises)),
    );
    if (statement.onlyToReplace && replaced.length === 0) return { ids: [] };

    const { body, type, revises, cues = [] } = statement;
    const kept = twin
      ? this.restate(twin, body, evidence, scope)
      : this.save(
          newNote(scope, body, this.draft.now, {
            type,
            revises,
            cues,
            learned: true,
            evidence: joinEvidence(evidence),
            saidAt: at,
          }),
        );
    for (const note of replaced.filter(isReplaceable)) this.retire(note, at, kept);
    for (const note of outdone.filter(
      (note) =>
        isReplaceable(note) &&
        lacking(claimOfNote(note).all, claim.all).length === 0 &&
        restates(claimOfNote(note), claim),
    )) {
      this.draft.merge(note, kept, kept.id);
      this.untrack(note);
    }
    return { ids: [kept.id] };
  }

  /** The note that already says one of these statements, if any. */
  twinOf(statements: Statement[]): Note | undefined {
    for (const { body } of statements) {
      const claim = claimOf(body);
      const twin = this.index.near(claim).find((note) => note.author !== 'agent' && this.says(note, claim));
      if (twin) return twin;
    }
    return undefined;
  }

  /** Records that a note was said again. Returns whether that was news. */
  confirm(note: Note, evidence: Evidence[]): boolean {
    return this.restate(note, note.body, evidence, note) !== note;
  }

  /** The notes as the draft leaves them so far. */
  known(): Note[] {
    return [...this.notes];
  }

  /** Adds a note, or a new version of one, with no weighing. */
  put(note: Note, previous?: Note): Note {
    if (previous) this.untrack(previous);
    return this.save(note);
  }

  /** With no successor, the note is forgotten. */
  retire(note: Note, at: string, successor?: Note): void {
    if (successor) this.draft.replace(note, successor, successor.id);
    else this.draft.forget(note, at);
    this.untrack(note);
  }

  wasEverForgotten(statement: Pick<Statement, 'quote' | 'body'>): boolean {
    return this.isForgotten(statement, iso(0));
  }

  isForgotten({ quote, body }: Pick<Statement, 'quote' | 'body'>, at: string): boolean {
    const claim = claimOf(body);
    return (
      [quote, body].some((text) => forgottenUntil(this.store.catalog, this.speaker, text) >= at) ||
      this.retired.near(claim).some((old) => old.until >= at && nearlyRestates(old.claim, claim)) ||
      this.requests.some((request) => request.at >= at && aboutness(request.subject, claim) >= 0.6)
    );
  }

  /** `justKept`: the ids that "forget that" would mean. */
  forget({ about, isCasual }: ForgetRequest, at: string, justKept: string[]): Outcome {
    const candidates = [...this.notes].filter(
      (note) => this.mayWrite(note) && (note.evidence[0]?.at ?? note.saidAt) <= at,
    );
    const targets = about
      ? bestMatches(claimOf(about), candidates, isCasual)
      : candidates.filter((note) => justKept.includes(note.id));
    // What the person said again after this request stays.
    const current = targets.filter((note) => note.saidAt <= at);
    if (current.length === 0) return { reason: 'no memory matches what it asks to forget' };
    if (current.length > MAX_FORGOTTEN_AT_ONCE)
      return { reason: `${current.length} memories match what it asks to forget: name one` };
    for (const note of current) this.retire(note, at);
    return { ids: current.map((note) => note.id) };
  }

  /** A note that was reworded still stands for the quotes that it came from. */
  private says(note: Note, claim: Claim): boolean {
    const isReworded = note.handWritten || !note.learned;
    return (
      restates(claimOfNote(note), claim) ||
      (isReworded && note.evidence.some((item) => restates(claimOf(item.quote), claim)))
    );
  }

  mayWrite(note: Note): boolean {
    return note.subagent === this.speaker.subagent;
  }

  private restate(note: Note, body: string, evidence: Evidence[], scope: Scope): Note {
    const isNew = (item: Evidence): boolean =>
      !item.automated && !note.evidence.some((known) => known.session === item.session && !known.automated);
    const joined = joinEvidence(note.evidence, evidence.filter(isNew));
    const saidAt = latest([note.saidAt, ...evidence.map((item) => (item.automated ? '' : (item.at ?? '')))]);
    // A file that a person wrote from nothing keeps every byte.
    if (!this.mayWrite(note) || (note.handWritten && note.evidence.length === 0)) return note;

    const [ours, theirs] = [claimOfNote(note).all, claimOf(body).all];
    const addsReason =
      note.learned && !isProtected(note) && lacking(ours, theirs).length === 0 && lacking(theirs, ours).length > 1;
    const moves = scope.project === null && note.project !== null && !isProtected(note);
    if (!addsReason && !moves && saidAt === note.saidAt && JSON.stringify(joined) === JSON.stringify(note.evidence))
      return note;
    const updated = {
      ...note,
      saidAt,
      evidence: joined,
      ...(addsReason && { body, evidence: joinEvidence(joined, evidence) }),
    };
    this.untrack(note);
    return moves ? this.track(this.draft.move(updated, scope)) : this.save(updated);
  }

  private save(note: Note): Note {
    return this.track(this.draft.put(note));
  }

  private track(note: Note): Note {
    this.notes.add(note);
    this.index.add(note, claimOfNote(note));
    if (note.handWritten || !note.learned) for (const { quote } of note.evidence) this.index.add(note, claimOf(quote));
    return note;
  }

  private untrack(note: Note): void {
    this.notes.delete(note);
    this.index.remove(note);
  }
}

function bestMatches(subject: Claim, notes: Note[], isCasual: boolean): Note[] {
  if (isCasual && subject.all.size < 2) return [];
  const scores = notes.map((note) => aboutness(subject, claimOfNote(note)));
  const best = scores.reduce((a, b) => Math.max(a, b), 0);
  const matches = notes.filter((_, at) => scores[at] === best);
  // A partial match counts only when it singles out one note.
  return best >= 0.75 || (!isCasual && best >= 0.5 && matches.length === 1) ? matches : [];
}
