import type { NoteType } from '../../../notes/note.js';
import { anyOf } from '../../../text/strings.js';
import { memoize } from '../../../util/collections.js';

/** A way in which a lasting statement opens. Patterns run on folded text, from the start of a clause. */
export interface Opener {
  type: NoteType;
  pattern: RegExp;
  /** Must also match the whole statement. */
  needs?: RegExp;
  unless?: RegExp;
  /** Too like a detail of a task: it counts only in a message that gives no task, or with a word like "here". */
  weak?: boolean;
  /** Also how features are described: it is weak unless it is about the craft, or is set apart as an aside. */
  likeFeature?: boolean;
  /** People say this about the task at hand as often as for good, so it only makes a suggestion. */
  doubtful?: boolean;
}

/** What the rule engine knows of one language. */
export interface Language {
  /** Where a sentence may be cut into clauses. */
  clauseBreak: RegExp;
  /** Words before a clause that add nothing: "ok", "btw". */
  filler: RegExp;
  /** "Remember that", up to where the fact starts. */
  remember: RegExp;
  /** "Remember that" on its own, after the fact. */
  rememberThat: RegExp;
  /** "Don't forget to". */
  reminder: RegExp;
  /** "Forget what I said about", with the subject as its first group. */
  forget: RegExp[];
  /** "Forget that", about what was said just before. */
  forgetThat: RegExp;
  /** A line that announces a list of rules. */
  ruleHeading: RegExp;
  openers: Opener[];
  /** "From now on": it makes a rule of whatever follows it. */
  marker: RegExp;
  /** A clause that only says when or where the next one applies. */
  leadIn: RegExp;
  task: RegExp;
  question: RegExp;
  /** A clause that completes the rule before it: "..., use const instead". */
  sequel: RegExp;
  /** A sentence that gives the reason for the one before it. */
  reason: RegExp;
  /** Where the reason starts within a statement. */
  because: RegExp;
  hypothetical: RegExp;
  /** Takes back the sentence before it: "just thinking out loud". */
  retraction: RegExp;
  hearsay: RegExp;
  temporary: RegExp;
  /** Points at something outside the sentence. */
  dangling: RegExp;
  /** Points at something that the clause before it may name: "never edit it". */
  pronoun: RegExp;
  /** Says that it holds beyond today's task. */
  lasting: RegExp;
  thisProject: RegExp;
  everywhere: RegExp;
  /** A sentence that only widens the one before it: "That goes for every project." */
  reachesFurther: RegExp;
  declaresChange: RegExp;
  hintsAtChange: RegExp;
}

export type Untyped = Omit<Opener, 'type'>;

export const typed = (type: NoteType, openers: Untyped[]): Opener[] => openers.map((opener) => ({ ...opener, type }));

export const pattern = (...alternatives: string[]): RegExp => new RegExp(anyOf(...alternatives));

/** Matches at the start only. */
export const opening = (...alternatives: string[]): RegExp => new RegExp(`^${anyOf(...alternatives)}`);

const LONG_TEXT = '\n'.repeat(1000);

/**
 * V8 first compiles a pattern to bytecode, which for these holds up the daemon for a fifth of a second. For a text of
 * 1,000 characters it goes straight to machine code, which takes a tenth as long.
 */
export function compile(pattern: RegExp): void {
  LONG_TEXT.search(pattern);
}

export const patternsOf = (language: Language): RegExp[] =>
  [...Object.values(language).flat(), ...language.openers.flatMap((opener) => Object.values(opener))].filter(
    (part) => part instanceof RegExp,
  );

export const compiled = memoize((language: Language): Language => {
  patternsOf(language).forEach(compile);
  return language;
});
