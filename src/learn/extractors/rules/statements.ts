import type { NoteType, Revises } from '../../../notes/note.js';
import { fold } from '../../../text/fold.js';
import { maskPasted, PASTED } from '../../../text/pasted.js';
import type { Span } from '../../../text/strings.js';
import { isDirective } from '../../../text/words.js';
import { lastResult } from '../../../util/collections.js';
import type { Proposal } from '../../proposal.js';
import { beginsSomethingElse, type Candidate, candidateAt, type Passage, pointsBack, requestAt } from './candidates.js';
import { type Clause, isQuestion, languageOf, type ParsedSentence, parseSentences, revisesOf } from './clauses.js';
import { dependsOnPrevious, isPlain, MAX_PLAIN_CHARS } from './doubts.js';
import { judgeJapanese, KANA } from './japanese.js';
import { flawOf, objectionTo } from './objections.js';

export interface Kept {
  kind: 'keep';
  /** Whole sentences. */
  quote: string;
  /** The quote, less the words around it that add nothing, such as "remember that" and "please". */
  body: string;
  end: number;
  type: NoteType;
  reach: Proposal['reach'];
  revises: Revises;
  asked: boolean;
  /** False if it is only a suggestion, which waits for review. */
  isPlain: boolean;
}

export type Finding =
  | Kept
  | { kind: 'forget'; quote: string; end: number; about: string }
  | { kind: 'reject'; reason: string; start: number };

const TRAILING_FILLER =
  /(?:[\s,，:：!~]|\*\*|\b(?:please|pls|plz|thanks|thx|ok(?:ay)?|lol|btw|tho|though|fyi)\b|谢谢|[啊哈哦吧呀]|\p{Extended_Pictographic})+$/u;
const BREAK = new RegExp(`${PASTED}|\\n`);
/** How far back a task still counts as the one that a statement belongs to. */
const SENTENCES_BEFORE = 20;

function announcesRules({ text, language, clauses }: ParsedSentence): boolean {
  const last = clauses.at(-1)?.text ?? '';
  const asksToRemember =
    language.remember.test(last) && last.replace(language.remember, '').length <= 'the following:'.length;
  return /[:：]$/.test(text) && (language.ruleHeading.test(text) || asksToRemember);
}

function forgetAt(original: string, { own, sentence }: Passage, at: number): Finding | undefined {
  const { language, clauses } = sentence;
  const { start, end: clauseEnd, text } = clauses[at] as Clause;
  if ((isQuestion(sentence) && at === clauses.length - 1) || language.temporary.test(text)) return undefined;
  if (language.forgetThat.test(text))
    return { kind: 'forget', quote: original.slice(start, clauseEnd), end: clauseEnd, about: '' };
  // Chinese names the subject first, often in a clause of its own.
  for (const end of [clauseEnd, clauses[at + 1]?.end ?? clauseEnd]) {
    for (const pattern of language.forget) {
      const match = pattern.exec(own.slice(start, end));
      const subject = match?.slice(1).find(Boolean);
      if (!match || !subject) continue;
      const from = start + match[0].lastIndexOf(subject);
      return {
        kind: 'forget',
        quote: original.slice(start, end),
        end,
        about: original.slice(from, from + subject.length),
      };
    }
  }
  return undefined;
}

/** "The vendor folder is generated, never edit it" makes sense with the clause before it. */
function antecedentOf({ own, sentence, before, usedUpTo }: Passage, candidate: Candidate): Span | undefined {
  if (!sentence.language.pronoun.test(own.slice(candidate.start, candidate.end))) return undefined;
  const holder = candidate.first > 0 ? sentence : before.at(-1);
  const clause = holder?.clauses.at(candidate.first - 1);
  if (
    !holder ||
    !clause ||
    clause.start < usedUpTo ||
    BREAK.test(own.slice(clause.end, candidate.start)) ||
    isQuestion(holder)
  )
    return undefined;
  const { task, dangling, pronoun } = holder.language;
  const states = /^(?!(?:you|i|it|this|that)\b).+ (?:is|are|lives?|comes?|gets?) |是/.test(clause.text);
  return states && ![task, dangling, pronoun].some((pattern) => pattern.test(clause.text)) ? clause : undefined;
}

/** The next sentence, if all of it gives the reason for this one. */
function reasonAfter({ own, sentence, next }: Passage): ParsedSentence | undefined {
  if (!next || BREAK.test(own.slice(sentence.end, next.start)) || isQuestion(next)) return undefined;
  const movesOn = next.clauses.slice(1).some((clause) => beginsSomethingElse(next, clause));
  return next.language.reason.test(next.text) && !movesOn ? next : undefined;
}

function objectionOrFlaw(original: string, passage: Passage, candidate: Candidate): string | undefined {
  const antecedent = antecedentOf(passage, candidate);
  const words = original.slice(antecedent?.start ?? candidate.start, candidate.end);
  return objectionTo(passage, candidate, antecedent !== undefined) ?? flawOf(words, candidate);
}

function typeOf({ before, sentence }: Passage, { opener }: Candidate, text: string): NoteType {
  if (opener) return opener.type;
  if (isDirective(text) || before.some((heading) => sentence.language.ruleHeading.test(heading.text)))
    return 'feedback';
  return /^(?:i|my)\b|^我(?!们)/.test(text) ? 'user' : 'project';
}

function reachOf({ own, sentence, next }: Passage, type: NoteType): Proposal['reach'] {
  const { language } = sentence;
  const end = next && language.reachesFurther.test(next.text) ? next.end : sentence.end;
  if (language.everywhere.test(own.slice(sentence.start, end))) return 'everywhere';
  if (language.thisProject.test(sentence.text)) return 'project';
  return type === 'user' ? 'everywhere' : 'unsaid';
}

/** Where a rule's body starts: after the opening filler words, or after a request to remember. */
function startOfRule(sentence: ParsedSentence, first: Candidate): number {
  const { language, clauses } = sentence;
  const followsRequest =
    first.asked && clauses.slice(0, first.first).every(({ text }) => language.remember.test(`${text}:`));
  return followsRequest ? first.start : (clauses[0]?.start ?? sentence.start);
}

/** Where a body ends: before a closing "remember that", and before filler such as "thanks". */
function endOfBody({ own, sentence }: Passage, start: number, quoteEnd: number): number {
  const { language, clauses } = sentence;
  const endsInRequest = quoteEnd === sentence.end && language.rememberThat.test(clauses.at(-1)?.text ?? '');
  const end = endsInRequest ? (clauses.at(-2)?.end ?? quoteEnd) : quoteEnd;
  const filler = TRAILING_FILLER.exec(own.slice(Math.max(start, end - 40), end))?.[0] ?? '';
  return end - filler.length;
}

const ENDS_IN_UNOPENED_BRACKET = /^[^(（]*[)）]$/;

/** A suggestion that is long, or a doubtful one that starts late in its sentence, is not worth offering. */
const isUnlikelyRule = (quote: string, { asked, opener, first }: Candidate): boolean =>
  !asked && (quote.length > MAX_PLAIN_CHARS || (opener?.doubtful === true && first > 1));

/** The whole sentence in which these candidates stand. No clause is ever cut from it. */
function keepSentence(
  original: string,
  passage: Passage,
  candidates: [Candidate, ...Candidate[]],
  isListedRule: boolean,
): Finding {
  const { own, sentence, before, usedUpTo } = passage;
  const [first] = candidates;
  const previousStart = before.at(-1)?.start ?? 0;

  // 1. The quote takes in the sentence before if that holds its subject, and the one after if that gives its reason.
  const antecedent = antecedentOf(passage, first);
  const needsPrevious = antecedent !== undefined && antecedent.start < sentence.start;
  const quoteStart = needsPrevious ? previousStart : sentence.start;
  const quoteEnd = (reasonAfter(passage) ?? sentence).end;
  const quote = original.slice(quoteStart, quoteEnd);

  // 2. It is a rule, a suggestion, or neither.
  const firstClause = antecedent && !needsPrevious ? first.first - 1 : first.first;
  const plain = isPlain(passage, candidates.with(0, { ...first, first: firstClause }), isListedRule);
  const reason = !plain && isUnlikelyRule(quote, first) ? 'a detail of the task at hand' : flawOf(quote, first);
  if (reason) return { kind: 'reject', reason, start: sentence.start };

  // 3. The body is the quote without the words around it. A suggestion starts as it was typed.
  const start = plain && !needsPrevious ? startOfRule(sentence, first) : quoteStart;
  const end = endOfBody(passage, start, quoteEnd);
  const body = original.slice(start, ENDS_IN_UNOPENED_BRACKET.test(own.slice(start, end)) ? end - 1 : end);

  const type = typeOf(passage, first, own.slice(first.start, first.end));
  // A change of mind may be announced in the sentence before, unless another statement has used that.
  const withLead = own.slice(Math.max(Math.min(usedUpTo, start), previousStart), end);
  return {
    kind: 'keep',
    quote,
    body,
    end: quoteEnd,
    type,
    reach: reachOf(passage, type),
    revises: revisesOf(withLead, sentence.language),
    asked: candidates.some(({ asked }) => asked),
    isPlain: plain,
  };
}

/** "X, remember that": all of the sentence up to clause `at` is what is asked for. */
function pointedAt({ clauses }: ParsedSentence, at: number): Candidate | undefined {
  const first = clauses[0];
  const last = clauses[at - 1];
  return first && last && { first: 0, last: at - 1, start: first.start, end: last.end, opener: undefined, asked: true };
}

function readJapanese(original: string, passage: Passage): Finding[] {
  const { start, end, text } = passage.sentence;
  const verdict = isQuestion(passage.sentence) ? undefined : judgeJapanese(text);
  const quote = original.slice(start, end);
  if (!verdict || quote.length > MAX_PLAIN_CHARS) return [];
  const plain = verdict === 'plain' && !dependsOnPrevious(passage, false);
  return [
    {
      kind: 'keep',
      quote,
      body: quote,
      end,
      type: 'feedback',
      reach: 'unsaid',
      revises: null,
      asked: text.includes('覚えて'),
      isPlain: plain,
    },
  ];
}

function readSentence(original: string, passage: Passage, isListedRule: boolean): Finding[] {
  const { sentence, next } = passage;
  const { clauses } = sentence;
  if (sentence.start < passage.usedUpTo) return [];
  if (KANA.test(sentence.text)) return readJapanese(original, passage);
  const findings: Finding[] = [];
  const kept: Candidate[] = [];
  const consider = (candidate: Candidate | undefined): void => {
    const reason = candidate && objectionOrFlaw(original, passage, candidate);
    if (reason) findings.push({ kind: 'reject', reason, start: sentence.start });
    else if (candidate) kept.push(candidate);
  };
  // "X. Remember that."
  if (next?.clauses.length === 1 && pointsBack(next, 0)) consider(pointedAt(sentence, clauses.length));
  for (let at = kept.length > 0 ? clauses.length : 0; at < clauses.length; at++) {
    const clause = clauses[at] as Clause;
    const request = forgetAt(original, passage, at);
    if (pointsBack(sentence, at)) consider(pointedAt(sentence, at));
    else if (request?.kind === 'forget') {
      findings.push(request);
      at = clauses.findLastIndex(({ start }) => start < request.end);
    } else {
      const candidate = requestAt(passage, at) ?? candidateAt(passage, at, clause.start, isListedRule && at === 0);
      consider(candidate);
      at = Math.max(at, candidate?.last ?? at);
    }
  }
  const [first, ...others] = kept.toSorted((a, b) => a.start - b.start);
  if (first) findings.push(keepSentence(original, passage, [first, ...others], isListedRule));
  for (const finding of findings)
    if (finding.kind !== 'reject') passage.usedUpTo = Math.max(passage.usedUpTo, finding.end);
  return findings;
}

/** Past this length a message is a paste. The receipt says that the rest was not read. */
export const MAX_MESSAGE_CHARS = 100_000;

export const readPartOf = (text: string): string =>
  text.length > MAX_MESSAGE_CHARS ? text.slice(0, text.lastIndexOf('\n', MAX_MESSAGE_CHARS) + 1) : text;

/** What a typed message says that should last, what it asks to forget, and what looked lasting but is not. */
export const findStatements = lastResult((original: string): Finding[] => {
  const own = maskPasted(original);
  const sentences = parseSentences(own);
  const findings: Finding[] = [];
  let usedUpTo = 0;
  let inRuleList = false;
  for (const [index, sentence] of sentences.entries()) {
    const before = sentences.slice(Math.max(0, index - SENTENCES_BEFORE), index);
    const previous = before.at(-1);
    const opensLine = previous !== undefined && own.slice(previous.end, sentence.start).includes('\n');
    if (opensLine) inRuleList = announcesRules(previous) || (inRuleList && sentence.isListItem);
    if (announcesRules(sentence)) continue;
    const passage = { own, sentence, before, next: sentences[index + 1], usedUpTo };
    findings.push(...readSentence(original, passage, inRuleList && opensLine));
    usedUpTo = passage.usedUpTo;
  }
  return findings;
});

/** Whether a note's own words announce a change of mind. */
export const revisesIn = (body: string): Revises => revisesOf(fold(body), languageOf(fold(body)));
