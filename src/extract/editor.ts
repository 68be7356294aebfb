import { unique } from '../base/collections.js';
import type { Database } from '../base/database.js';
import { latest } from '../base/time.js';
import type { Operation } from '../engines/model/operations.js';
import { claimOf } from '../engines/rules/claim.js';
import { claimOfNote } from '../engines/rules/claim-index.js';
import { restates } from '../engines/rules/relation.js';
import { findStatements } from '../engines/rules/statements.js';
import { type Scope, sameScope } from '../memory/layout.js';
import { type Evidence, isProtected, joinEvidence, type Note, newNote } from '../memory/note.js';
import { absoluteDates } from '../text/dates.js';
import { REDACTED, redact } from '../text/redact.js';
import { clip, oneLine } from '../text/strings.js';
import { countShared, termsOf } from '../text/words.js';
import { type Cited, citedBy, cites, evidenceOf, overlap, type Sources } from './citations.js';
import { bearsOn, isAnswered, isWithdrawal, objectionToLesson, objectionToRule, typedIn } from './grounds.js';
import { isReplaceable, type Learner, type Outcome } from './learner.js';

const MAX_BODY_CHARS = 600;
const MAX_CUES = 8;
const PROTECTED = { reason: 'that note is pinned, hand-written or long, so only a person changes it' };

const cleanCues = (cues: string[]): string[] =>
  unique(cues.map((cue) => clip(redact(cue), 40)).filter((cue) => cue && !cue.includes(REDACTED))).slice(0, MAX_CUES);

/** Why a model's text cannot be the body of a note. */
export function flawOfBody(body: string): string | undefined {
  if (!body) return 'its body is empty';
  if (body.length > MAX_BODY_CHARS) return `its body is over ${MAX_BODY_CHARS} characters, too long for one fact`;
  return redact(body) !== body || body.includes(REDACTED) ? 'it holds a secret' : undefined;
}

/** Checks what a model proposes for one speaker's notes, and drafts what holds. It trusts none of it. */
export class Editor {
  /** How many of the notes that it found it has forgotten, replaced or reworded. */
  overwritten = 0;
  private readonly found: Set<string>;

  constructor(
    private readonly db: Database,
    private readonly learner: Learner,
    private readonly speaker: Scope,
    private readonly sources: Sources,
    private readonly now: string,
  ) {
    this.found = new Set(learner.known().map((note) => note.id));
  }

  apply(operation: Operation): Outcome {
    const cited = citedBy(operation, this.sources);
    if ('reason' in cited) return cited;
    const target = operation.op === 'add' ? undefined : this.learner.known().find(({ id }) => id === operation.note);
    if (operation.op !== 'add' && (!target || target.file || !this.learner.mayWrite(target)))
      return { reason: 'it names no note that it may change' };
    const typed = cited.filter(({ message }) => message.origin === 'human');
    if (target && operation.op === 'confirm') return this.confirm(target, typed);
    if (target && operation.op === 'forget') return this.forget(target, typed);

    const isLesson = typed.length === 0 || cited.some(({ message }) => message.origin === 'tool');
    // The agent's words count towards a rule only where the person answers them.
    const grounds = isLesson || isAnswered(this.db, cited) ? cited : typed;
    const evidence = grounds.map((item) => evidenceOf(this.db, item));
    const body = absoluteDates(oneLine(operation.body), new Date(saidAt(evidence)));
    const flaw = flawOfBody(body);
    if (flaw) return { reason: flaw };
    if (this.isForgotten(body, grounds, saidAt(evidence)))
      return { reason: 'it was forgotten or replaced after it was said' };
    const reason = isLesson
      ? objectionToLesson(body, operation.type, cited)
      : objectionToRule(body, grounds, this.sources.untrusted, target);
    if (reason) return { reason };
    const clean = { ...operation, body, cues: cleanCues(operation.cues) };
    return isLesson ? this.keepLesson(clean, evidence, target) : this.keepRule(clean, typed, evidence, target);
  }

  /** A model may quote only part of a forgotten sentence, or put it in other words. */
  private isForgotten(body: string, cited: Cited[], at: string): boolean {
    const sentences = cited.flatMap(({ message, quote }) => [
      quote,
      ...(message.origin === 'human' ? findStatements(message.text.slice(0, 100_000)) : []).flatMap((finding) =>
        finding.kind === 'keep' && overlap(finding.quote, quote) ? finding.quote : [],
      ),
    ]);
    return [body, ...sentences].some((text) => this.learner.isForgotten({ quote: text, body: text }, at));
  }

  private confirm(note: Note, typed: Cited[]): Outcome {
    if (note.author === 'agent' || !typed.some(({ quote }) => bearsOn(quote, note)))
      return { reason: "no quote of the person's says that note again" };
    this.learner.confirm(
      note,
      typed.map((item) => evidenceOf(this.db, item)),
    );
    return { ids: [note.id] };
  }

  private forget(note: Note, typed: Cited[]): Outcome {
    if (isProtected(note)) return PROTECTED;
    const request = typed.find(
      (item) =>
        item.message.timestamp >= note.saidAt &&
        !cites(note, item) &&
        isWithdrawal(item.quote) &&
        bearsOn(item.quote, note),
    );
    if (!request) return { reason: "no later quote of the person's withdraws that note" };
    this.learner.retire(note, request.message.timestamp);
    this.overwritten++;
    return { ids: [note.id] };
  }

  private keepRule(
    { body, type, cues, everywhere }: Operation,
    typed: Cited[],
    evidence: Evidence[],
    target?: Note,
  ): Outcome {
    const last = typed.at(-1) as Cited;
    const { message, quote } = last;
    if (target && cites(target, last)) return this.reword(target, body, cues, quote);
    // Rules take a "remember" before the model sees it, and a dream reads what extraction has read.
    const taken = this.learner
      .known()
      .find((note) => this.found.has(note.id) && typed.some((item) => cites(note, item)));
    if (taken && !target) {
      if (taken.cues.length === 0 && cues.length > 0 && !isProtected(taken) && this.learner.mayWrite(taken))
        this.learner.put({ ...taken, cues }, taken);
      return { ids: [taken.id] };
    }
    if (target && target.saidAt > saidAt(evidence)) return { reason: 'the note that it would replace was said later' };
    // Where the person's words do not show that the old note is meant, both stay, each with its date.
    const replaces = target && bearsOn(typedIn(typed), target) ? target : undefined;
    const reach = everywhere ? 'everywhere' : 'unsaid';
    const outcome = this.learner.keep(
      { op: 'keep', message: message.id, quote, body, type, reach, revises: null, cues, replaces },
      evidence,
    );
    if (replaces && !this.learner.known().some(({ id }) => id === replaces.id)) this.overwritten++;
    return outcome;
  }

  /** For a note that misread, or left out the reason of, the very message that it came from. */
  private reword(note: Note, body: string, cues: string[], quote: string): Outcome {
    if (!isReplaceable(note) || !note.learned) return PROTECTED;
    const said = termsOf(quote);
    if (countShared(said, termsOf(body)) < said.size / 2) return { reason: 'its body leaves out most of its quote' };
    if (body !== note.body) {
      this.learner.put({ ...note, body, cues: unique([...note.cues, ...cues]) }, note);
      this.overwritten++;
    }
    return { ids: [note.id] };
  }

  private keepLesson({ body, cues }: Operation, evidence: Evidence[], target?: Note): Outcome {
    const isObservation = (note: Note): boolean => note.author === 'agent' && sameScope(note, this.speaker);
    if (target && !(isObservation(target) && isReplaceable(target) && bearsOn(body, target)))
      return { reason: 'an observation can replace only another on the same subject' };
    const twin = this.learner.known().find((note) => restates(claimOfNote(note), claimOf(body)));
    if (twin) return { ids: [twin.id] };
    const fields = { author: 'agent', type: 'project', learned: true, cues, saidAt: saidAt(evidence) } as const;
    const lesson = this.learner.put(
      newNote(this.speaker, body, this.now, { ...fields, evidence: joinEvidence(evidence) }),
    );
    if (target) {
      this.learner.retire(target, lesson.saidAt, lesson);
      this.overwritten++;
    }
    return { ids: [lesson.id] };
  }
}

const saidAt = (evidence: Evidence[]): string => latest(evidence.map((item) => item.at ?? ''));
