import type { Span } from '../../../text/strings.js';
import { type Clause, isQuestion, type ParsedSentence } from './clauses.js';
import type { Opener } from './language.js';

/** One sentence of a message, with what stands around it. */
export interface Passage {
  /** The whole message, as `maskPasted` returns it. */
  own: string;
  sentence: ParsedSentence;
  before: ParsedSentence[];
  next: ParsedSentence | undefined;
  /** Where the last statement ended, so that no words are kept twice. */
  usedUpTo: number;
}

/** A run of clauses, from `first` to `last`, that opens like a lasting statement. */
export interface Candidate extends Span {
  first: number;
  last: number;
  opener: Opener | undefined;
  /** The person asked for it to be remembered. */
  asked: boolean;
}

export const ASIDE = /^(?:and also|also|btw|oh|anyway|plus|fyi|另外|还有|对了|顺便)/;

/** "Don't forget to ..." may be about today, or about every time. */
const REMINDER: Opener = { type: 'feedback', pattern: /^/, doubtful: true };
/** "..., so we don't forget" gives a reason, and forbids nothing. */
const PURPOSE = /^so (?:that )?(?:we|you|i) (?:don'?t|do not|never)\b/;
const HAS_A_VERB =
  /^(?:i|we|you|always|never|no)\b|\b(?:is|are|was|were|has|have|must|should|can|cannot|will|need|go|do|\w+n'?t)\b|\w+ \w+[^s\W]s (?!and\b|of\b)\w/;

const fits = ({ pattern, needs, unless }: Opener, opening: string, whole: string): boolean =>
  pattern.test(opening) && (needs?.test(whole) ?? true) && !unless?.test(whole);

export function beginsSomethingElse(sentence: ParsedSentence, clause: Clause): boolean {
  const { language } = sentence;
  const { text, whole } = clause;
  const isRule = (): boolean =>
    language.openers.some((opener) => opener.type === 'feedback' && fits(opener, text, text));
  return (
    [language.question, ASIDE].some((pattern) => pattern.test(whole)) ||
    (language.dangling.test(text) && !language.because.test(whole)) ||
    [language.rememberThat, language.remember].some((pattern) => pattern.test(text)) ||
    ((language.task.test(whole) || language.task.test(text)) && !language.sequel.test(whole)) ||
    (language.task.test(text) && clause === sentence.clauses.at(-1) && isQuestion(sentence)) ||
    (whole.startsWith('and ') && isRule() && !language.pronoun.test(text)) ||
    // A short "for now" qualifies the statement. A longer clause about today is another matter.
    (language.temporary.test(text) && !language.because.test(whole) && text.length > 16)
  );
}

/** A statement runs on until a task, a question or another statement begins. */
function lastClause(sentence: ParsedSentence, head: number): number {
  const next = sentence.clauses.findIndex((clause, at) => at > head && beginsSomethingElse(sentence, clause));
  return (next === -1 ? sentence.clauses.length : next) - 1;
}

/** The statement that opens at `start`, in clause `at`. With `asked`, any wording will do. */
export function candidateAt(
  { own, sentence, usedUpTo }: Passage,
  at: number,
  start: number,
  asked: boolean,
): Candidate | undefined {
  const { language, clauses } = sentence;
  const clause = clauses[at] as Clause;
  const text = own.slice(start, clause.end);
  // "From now on," or "when you commit," says nothing without the clause after it.
  const standsAlone = !language.marker.test(text) && language.openers.some((opener) => fits(opener, text, text));
  const movesOn = /^(?:now|anyway|现在|然后|顺便)/.test(clauses[at + 1]?.text ?? '');
  const isIncomplete = (language.leadIn.test(text) && !standsAlone && !movesOn) || /[:：]/.test(own[clause.end] ?? '');
  const head = isIncomplete ? Math.min(at + 1, clauses.length - 1) : at;
  const last = lastClause(sentence, head);
  const { end } = clauses[last] as Clause;
  const isReminder = language.reminder.test(clause.whole);
  const opener =
    language.openers.find((opener) => fits(opener, own.slice(start, clauses[head]?.end), own.slice(start, end))) ??
    (isReminder ? REMINDER : undefined);
  if (asked) return { first: at, last, start, end, opener, asked };
  if (
    !opener ||
    PURPOSE.test(clause.whole) ||
    (opener.type === 'project' && language.task.test(text) && !text.startsWith('let'))
  )
    return undefined;

  const lead = clauses[at - 1];
  const hasLeadIn =
    lead &&
    lead.start >= usedUpTo &&
    language.leadIn.test(lead.text) &&
    !/^(?:and|but) /.test(clause.whole) &&
    !language.task.test(lead.text);
  return { first: hasLeadIn ? at - 1 : at, last, start: hasLeadIn ? lead.start : start, end, opener, asked };
}

/** "Remember that X". */
export function requestAt(passage: Passage, at: number): Candidate | undefined {
  const { own, sentence } = passage;
  const clause = sentence.clauses[at] as Clause;
  const words = sentence.language.remember.exec(own.slice(clause.start, sentence.end))?.[0];
  const first = words ? sentence.clauses.findIndex(({ end }) => end > clause.start + words.length) : -1;
  if (!words || first === -1) return undefined;
  // "Remember the setup" names something, and does not say what it is.
  const rest = own.slice(clause.start + words.length, sentence.clauses[first]?.end);
  const runsIntoObject = /\w $/.test(words) && !/ that $/.test(words);
  const statesFact = /\brem|mind|future|later/.test(words) && HAS_A_VERB.test(rest);
  if (runsIntoObject && !statesFact) return undefined;
  return candidateAt(passage, first, Math.max(clause.start + words.length, sentence.clauses[first]?.start ?? 0), true);
}

/** Whether clause `at` is a "remember that" which points back, with no fact of its own after it. */
export function pointsBack(sentence: ParsedSentence, at: number): boolean {
  const clause = sentence.clauses[at] as Clause;
  const following = sentence.clauses[at + 1];
  const isValueOfLabel = /: *$/.test(sentence.text.slice(0, clause.start - sentence.start));
  return (
    sentence.language.rememberThat.test(clause.text) &&
    !isValueOfLabel &&
    !isQuestion(sentence) &&
    (!following || (at > 0 && beginsSomethingElse(sentence, following)))
  );
}
