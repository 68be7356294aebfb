import type { NoteType, Revises } from '../../memory/note.js';
import { fold } from '../../text/fold.js';
import { ownWords, PASTED } from '../../text/own-words.js';
import type { Span } from '../../text/strings.js';
import { isDirective } from '../../text/words.js';
import type { Statement } from '../engine.js';
import {
  beginsSomethingElse,
  type Candidate,
  candidateAt,
  lastClause,
  type Passage,
  pointsBack,
  requestAt,
} from './candidates.js';
import { type Clause, isQuestion, languageOf, type ParsedSentence, parseSentences, revisesOf } from './clauses.js';
import { flawOf, objectionTo } from './objections.js';

export type Finding =
  | {
      kind: 'keep';
      quote: string;
      end: number;
      type: NoteType;
      reach: Statement['reach'];
      revises: Revises;
      asked: boolean;
    }
  | { kind: 'forget'; quote: string; end: number; about: string }
  | { kind: 'reject'; reason: string };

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

/** Takes in a following sentence that gives the reason, and drops a closing "please". */
function endOf({ own, sentence, next }: Passage, candidate: Candidate): number {
  const endsSentence = candidate.last === sentence.clauses.length - 1;
  const hasReason =
    endsSentence &&
    next &&
    !BREAK.test(own.slice(sentence.end, next.start)) &&
    next.language.reason.test(next.text) &&
    !isQuestion(next);
  const end = (hasReason && next.clauses[lastClause(next, 0)]?.end) || candidate.end;
  const trimmed = end - (TRAILING_FILLER.exec(own.slice(Math.max(candidate.start, end - 40), end))?.[0].length ?? 0);
  return /^[^(（]*[)）]$/.test(own.slice(candidate.start, trimmed)) ? trimmed - 1 : trimmed;
}

function judge(original: string, passage: Passage, candidate: Candidate): Finding {
  const { own, sentence, before, next, usedUpTo } = passage;
  const { language } = sentence;
  const antecedent = antecedentOf(passage, candidate);
  const [start, end] = [antecedent?.start ?? candidate.start, endOf(passage, candidate)];
  const quote = original.slice(start, end);
  const reason = objectionTo(passage, candidate, antecedent !== undefined) ?? flawOf(quote, candidate);
  if (reason) return { kind: 'reject', reason };

  const text = own.slice(start, end);
  const type =
    candidate.opener?.type ??
    (isDirective(text) || before.some((heading) => language.ruleHeading.test(heading.text))
      ? 'feedback'
      : /^(?:i|my)\b|^我(?!们)/.test(text)
        ? 'user'
        : 'project');
  const afterword = next && language.reachesFurther.test(next.text) ? next.end : sentence.end;
  const narrowest = language.thisProject.test(text) ? 'project' : type === 'user' ? 'everywhere' : 'unsaid';
  const reach = language.everywhere.test(own.slice(Math.max(sentence.start, usedUpTo), afterword))
    ? 'everywhere'
    : narrowest;
  const lead = own.slice(Math.max(usedUpTo, before.at(-1)?.start ?? 0), start);
  return {
    kind: 'keep',
    quote,
    end,
    type,
    reach,
    revises: revisesOf(`${lead} ${text}`, language),
    asked: candidate.asked,
  };
}

/** "X, remember that", or "X. Remember that." */
function judgeWhatCameBefore(original: string, passage: Passage, at: number): Finding | undefined {
  const sentence = at > 0 ? passage.sentence : passage.before.at(-1);
  const clauses = (at > 0 ? sentence?.clauses.slice(0, at) : sentence?.clauses) ?? [];
  // The fact begins where the sentence last turned to something new.
  const from = Math.max(
    0,
    clauses.findLastIndex((clause) => sentence && beginsSomethingElse(sentence, clause)),
  );
  const [first, last] = [clauses[from], clauses.at(-1)];
  if (!sentence || !first || !last || first.start < passage.usedUpTo) return undefined;
  const candidate = {
    first: from,
    last: clauses.length - 1,
    start: first.start,
    end: last.end,
    opener: undefined,
    asked: true,
  };
  return judge(original, { ...passage, sentence, next: undefined }, candidate);
}

function readSentence(original: string, passage: Passage, isListedRule: boolean): Finding[] {
  const findings: Finding[] = [];
  const { clauses } = passage.sentence;
  for (let at = 0; at < clauses.length; at++) {
    const { start } = clauses[at] as Clause;
    if (start < passage.usedUpTo) continue;
    let finding = pointsBack(passage.sentence, at)
      ? judgeWhatCameBefore(original, passage, at)
      : forgetAt(original, passage, at);
    const candidate = finding
      ? undefined
      : (requestAt(passage, at) ?? candidateAt(passage, at, start, isListedRule && at === 0));
    if (candidate) {
      finding = judge(original, passage, candidate);
      at = Math.max(at, candidate.last);
    }
    if (finding) findings.push(finding);
    if (finding && finding.kind !== 'reject') passage.usedUpTo = finding.end;
  }
  return findings;
}

/** What a typed message says that should last, what it asks to forget, and what looked lasting but is not. */
export function findStatements(original: string): Finding[] {
  const own = ownWords(original);
  const sentences = parseSentences(own);
  const findings: Finding[] = [];
  let [usedUpTo, inRuleList] = [0, false];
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
}

/** Whether a note's own words announce a change of mind. */
export const revisesIn = (body: string): Revises => revisesOf(fold(body), languageOf(fold(body)));
