import { ASIDE, type Candidate, type Passage } from './candidates.js';
import type { Clause } from './clauses.js';

// What makes a lasting statement a suggestion and not a rule. A rule is served in every session from then on, so it
// must be all of its sentence, and must not depend on anything around it.

const CONDITION =
  /^(?:(?:and|but|so|only) )*(?:if|when(?:ever)?|unless|in case|as long as|while|until|for|in|on|during|as soon as)\b|如果|若是?|的话|的时候|除非/;
/** A report on the work at hand. */
const ABOUT_NOW =
  /^(?:it|this|that|these|those|there|here|i|you)\b|\b(?:fail\w*|broken?|errors?|still|wrong|crash\w*|bug)\b|报错|失败|[这那](?!样$)|问题/;
const STATES =
  /^(?!\S+ (?:the|an?|my|our|all) )(?:\S+ ){1,4}(?:is|are|has|have) |^(?:\S+ ){0,3}we\b|(?:错了|不是这样|说过.{0,6}了|变了|降了|来了.{1,8})$/;
/** Words after which the person goes on to another topic. */
const CHANGES_TOPIC =
  /\b(?:while i (?:think|remember)|before i forget|oh and|btw|by the way|anyway)\b.{8}|(?:另外|对了|顺便|，还有).{4}/;
const CONTINUES =
  /^(?:and|but|so|then|or|otherwise|else|in (?:that|which) case|if (?:so|not))\b|^(?:那就|就|则|否则|然后)/;
/** A line that ends like this goes on in the next one. */
const OPEN_END =
  /(?:[,，、:：(（\\]|\b(?:and|or|but|to|the|an?|of|will|would|should|must|can|not|that|which|then|also))$/;
/** A longer sentence is someone thinking aloud, unless they ask for it to be remembered. */
export const MAX_PLAIN_CHARS = 260;
const LONG_LINE_CHARS = 60;

/** Whether the sentence holds nothing but the candidates, and what explains them. A task in it would be served for ever. */
function coverSentence({ own, sentence }: Passage, candidates: Candidate[]): boolean {
  const { clauses, language } = sentence;
  const isCovered = ({ text }: Clause, at: number): boolean =>
    candidates.some(({ first, last }) => at >= first && at <= last) ||
    language.rememberThat.test(text) ||
    (language.remember.test(`${text}:`) && candidates.some(({ first, asked }) => asked && first === at + 1));
  // A task can have any verb, so a clause must show a sign that it explains. Not looking like a task is not enough.
  const explains = ({ text, whole }: Clause): boolean =>
    [CONDITION, STATES, language.declaresChange, language.hintsAtChange, language.because].some((sign) =>
      sign.test(whole),
    ) &&
    ![language.task, language.question, language.temporary, language.dangling, language.pronoun, ABOUT_NOW].some(
      (veto) => veto.test(text) || veto.test(whole),
    );
  const changesTopic = CHANGES_TOPIC.test(own.slice(clauses[0]?.end, sentence.end));
  const isFirm = candidates.some(
    ({ opener, asked, start, end }) => asked || !opener?.weak || language.lasting.test(own.slice(start, end)),
  );
  return !changesTopic && clauses.every((clause, at) => isCovered(clause, at) || (isFirm && explains(clause)));
}

/** Whether it finishes something that began before it: a wrapped line, a list under a condition, an "and never ...". */
export function dependsOnPrevious({ own, sentence, before }: Passage, isListedRule: boolean): boolean {
  const previous = before.at(-1);
  if (!previous || isListedRule) return false;
  const hasEnded = /[.!?。！？]/.test(previous.ending);
  const gap = own.slice(previous.end, sentence.start);
  if (!hasEnded && !/\n\s*\n/.test(gap) && !previous.isListItem) {
    const isWrapped = previous.text.length > LONG_LINE_CHARS && !sentence.isListItem && !ASIDE.test(sentence.text);
    if (isWrapped || OPEN_END.test(previous.text) || CONDITION.test(previous.text)) return true;
  }
  if (sentence.isListItem) return /[:：]$/.test(before.findLast(({ isListItem }) => !isListItem)?.text ?? '');
  const mayBeItsCondition = CONDITION.test(previous.text) || previous.language.temporary.test(previous.text);
  return (
    mayBeItsCondition &&
    (CONTINUES.test(sentence.text) || previous.clauses.length === 1) &&
    !sentence.language.lasting.test(sentence.text)
  );
}

/** Whether its own words leave open that it is only about the work at hand. */
function mayBeForThisTask({ own, sentence }: Passage, { opener, asked, start, end }: Candidate): boolean {
  return opener?.doubtful === true && !asked && !sentence.language.marker.test(own.slice(start, end));
}

export const isPlain = (passage: Passage, candidates: Candidate[], isListedRule: boolean): boolean =>
  (passage.sentence.text.length <= MAX_PLAIN_CHARS || candidates.some(({ asked }) => asked)) &&
  coverSentence(passage, candidates) &&
  !dependsOnPrevious(passage, isListedRule) &&
  !candidates.every((candidate) => mayBeForThisTask(passage, candidate));
