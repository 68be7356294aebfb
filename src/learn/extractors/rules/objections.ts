import { PASTED } from '../../../text/pasted.js';
import { REDACTED } from '../../../text/redact.js';
import { isDirective } from '../../../text/words.js';
import { claimOf } from '../../compare/claim.js';
import type { Candidate, Passage } from './candidates.js';
import { ASKS_POLITELY, isQuestion, withoutReason } from './clauses.js';
import { VERB } from './english/words.js';
import { pattern } from './language.js';
import { CRAFT, TOOL } from './vocabulary.js';

const MAX_STATEMENT_CHARS = 600;
const NOT_ALONE = 'it does not make sense alone';
const FOR_THIS_TASK = 'only for the task at hand';
const HEARSAY = "someone else's words";

/** After one of these, the person has moved on from what they were reporting or limiting. */
const MOVES_ON = /\b(?:but|anyway|btw|also)\b|但|不过|另外/;
const ASIDE =
  /\b(?:btw|by the way|oh and|while i think of it|before i forget|fyi|reminder|in general|p\.?s)\b|对了|顺便说|提醒/;
/** "It should print the list and ..." goes on about the program, not about the agent. */
const DESCRIBES_PRODUCT =
  /(?<!\b(?:you|we|i)) (?:should|must|will|would|can|may|might|needs? to|has to|tends? to) [^,]*\b(?:and|but|then|so) $/;
const ABOUT_WORK = pattern(
  CRAFT,
  TOOL,
  '"|\\b(?:use|run|ask|edit|touch|install|write|prefer|me)\\b|\\w[/._]\\w|用|跑|问我',
);
const SOFT_REQUEST = /(?:keep|bear) in mind[^.]*$/;

/** Whether a task was given before the statement, which could then be one of its details. */
function followsTask({ before, sentence }: Passage, { start }: Candidate): boolean {
  return [...before, sentence].some(({ clauses, language }) =>
    clauses.some((clause) => clause.end <= start && language.task.test(clause.text)),
  );
}

/** Why something that opens like a lasting statement is not one. `hasAntecedent`: its pronoun has been given a subject. */
export function objectionTo(passage: Passage, candidate: Candidate, hasAntecedent: boolean): string | undefined {
  const { own, sentence, next, usedUpTo } = passage;
  const { language, clauses } = sentence;
  const text = own.slice(candidate.start, candidate.end);
  const core = withoutReason(text, language);
  const lead = own.slice(Math.max(sentence.start, usedUpTo), candidate.start);
  const opening = clauses[candidate.first]?.whole ?? '';
  const endsSentence = candidate.last === clauses.length - 1;

  // These hold even if the person asked for it to be remembered.
  if (
    (endsSentence && isQuestion(sentence)) ||
    (!candidate.asked && language.question.test(opening) && !ASKS_POLITELY.test(opening))
  )
    return 'a question';
  if (language.dangling.test(core) || (language.pronoun.test(core) && !hasAntecedent)) return NOT_ALONE;
  if (/[:：]$/.test(text) || (endsSentence && sentence.ending.startsWith(PASTED))) return NOT_ALONE;
  if (language.hearsay.test(lead) && !MOVES_ON.test(lead)) return HEARSAY;
  const isAside = ASIDE.test(lead);
  const couldBeFeature = candidate.opener?.likeFeature && !isAside && !ABOUT_WORK.test(text);
  if (!candidate.asked && DESCRIBES_PRODUCT.test(lead)) return 'a detail of the task at hand';
  const isWeak = candidate.asked
    ? SOFT_REQUEST.test(lead) && !isDirective(text)
    : (candidate.opener?.weak && !isAside) || couldBeFeature;
  if (isWeak && !language.lasting.test(text) && followsTask(passage, candidate)) return 'a detail of the task at hand';
  if (candidate.asked) return /\b(?:for now|this time|this session)\b|这次|暂时/.test(core) ? FOR_THIS_TASK : undefined;

  // These hold only for a statement that nobody asked to have remembered.
  if (language.hypothetical.test(lead + core)) return 'a hypothetical';
  if (language.retraction.test(own.slice(sentence.start, next?.end ?? sentence.end))) return 'a hypothetical';
  if (language.hearsay.test(core.slice(0, 40)) && !isDirective(core.slice(0, 16))) return HEARSAY;
  const hasPassingLead =
    language.temporary.test(lead) && !language.lasting.test(core) && !MOVES_ON.test(lead) && !/\band\b/.test(lead);
  return language.temporary.test(core) || hasPassingLead ? FOR_THIS_TASK : undefined;
}

const BARE_VERB = new RegExp(`^${VERB}$`);

/** Why a finished quote cannot be a note. */
export function flawOf(quote: string, { opener }: Candidate): string | undefined {
  if (quote.includes(REDACTED)) return 'it holds a secret';
  if (quote.length > MAX_STATEMENT_CHARS) return 'too long for one fact';
  const terms = [...claimOf(quote).all];
  const saysEnough =
    terms.length > 1 ||
    ((opener || isDirective(quote) || /^no /i.test(quote)) &&
      terms[0] &&
      (!BARE_VERB.test(terms[0]) || /always|never/i.test(quote)));
  return saysEnough ? undefined : NOT_ALONE;
}
