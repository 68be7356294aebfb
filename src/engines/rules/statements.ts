import type { NoteType } from '../../memory/note.js';
import { fold } from '../../text/fold.js';
import { ownWords, PASTED } from '../../text/own-words.js';
import { REDACTED } from '../../text/redact.js';
import type { Span } from '../../text/strings.js';
import { isDirective } from '../../text/words.js';
import type { Statement } from '../engine.js';
import { claimOf } from './claim.js';
import { type Clause, languageOf, type ParsedSentence, parseSentences } from './clauses.js';
import type { Language, Opener } from './language.js';

export type Finding =
  | { kind: 'keep'; quote: string; type: NoteType; reach: Statement['reach']; revises: boolean; asked: boolean }
  | { kind: 'forget'; quote: string; about: string }
  | { kind: 'reject'; reason: string };

/** A run of clauses that opens like a lasting statement. */
interface Candidate {
  first: number;
  last: number;
  start: number;
  opener: Opener | undefined;
  /** The person asked for it to be remembered. */
  asked: boolean;
}

const MAX_STATEMENT_CHARS = 600;
const TRAILING_FILLER =
  /(?:[\s,，:：*_!~]|\b(?:please|pls|plz|thanks|thx|ok(?:ay)?|lol|btw|tho|though|fyi)\b|谢谢|[啊哈哦吧呀]|\p{Extended_Pictographic})+$/u;

export const isQuestion = ({ ending, text }: ParsedSentence): boolean =>
  /[?？]/.test(ending) &&
  !/(?:, ?(?:ok(?:ay)?|got it|understood|please|pls)|好吗|知道吗|明白吗)$|^(?:can|could|would) (?:you|u) (?:please |pls )?(?:always|never|stop \w+ing|remember that)/.test(
    text,
  );

/** Reads one typed message. */
class MessageReader {
  private readonly own: string;
  private readonly sentences: ParsedSentence[];
  private readonly findings: Finding[] = [];
  /** Where the last statement ended, so that no words are kept twice. */
  private usedUpTo = 0;

  constructor(private readonly original: string) {
    this.own = ownWords(original);
    this.sentences = parseSentences(this.own);
  }

  read(): Finding[] {
    let inRuleList = false;
    for (const [index, sentence] of this.sentences.entries()) {
      const previous = this.sentences[index - 1];
      const isNewLine = previous !== undefined && this.own.slice(previous.end, sentence.start).includes('\n');
      if (previous && isNewLine) inRuleList = this.announcesRules(previous) || (inRuleList && sentence.isListItem);
      if (!this.announcesRules(sentence)) this.readSentence(index, sentence, inRuleList && isNewLine);
    }
    return this.findings;
  }

  private announcesRules({ text, language, clauses }: ParsedSentence): boolean {
    const last = clauses.at(-1)?.text ?? '';
    const asksToRemember =
      language.remember.test(last) && last.replace(language.remember, '').length <= 'the following:'.length;
    return /[:：]$/.test(text) && (language.ruleHeading.test(text) || asksToRemember);
  }

  private readSentence(index: number, sentence: ParsedSentence, isListedRule: boolean): void {
    for (let at = 0; at < sentence.clauses.length; at++) {
      const clause = sentence.clauses[at] as Clause;
      if (clause.start < this.usedUpTo || this.readForget(sentence, at)) continue;
      const candidate =
        this.askedFor(index, sentence, at) ??
        (isListedRule && at === 0 ? this.candidateAt(sentence, at, clause.start, true) : undefined) ??
        this.candidateAt(sentence, at, clause.start, false);
      if (!candidate) continue;
      this.judge(index, sentence, candidate);
      at = Math.max(at, candidate.last);
    }
  }

  private readForget(sentence: ParsedSentence, at: number): boolean {
    const { language, clauses } = sentence;
    const clause = clauses[at] as Clause;
    if (isQuestion(sentence) || language.temporary.test(clause.text)) return false;
    if (language.forgetThat.test(clause.text)) {
      this.findings.push({ kind: 'forget', quote: this.original.slice(clause.start, clause.end), about: '' });
      return true;
    }
    // Chinese names the subject first, often in a clause of its own.
    for (const end of [clause.end, clauses[at + 1]?.end ?? clause.end]) {
      for (const pattern of language.forget) {
        const match = pattern.exec(this.own.slice(clause.start, end));
        const subject = match?.slice(1).find(Boolean);
        if (!match || !subject) continue;
        const from = clause.start + match[0].lastIndexOf(subject);
        this.findings.push({
          kind: 'forget',
          quote: this.original.slice(clause.start, end),
          about: this.original.slice(from, from + subject.length),
        });
        this.usedUpTo = end;
        return true;
      }
    }
    return false;
  }

  /** "Remember that X", or "X, remember that". */
  private askedFor(index: number, sentence: ParsedSentence, at: number): Candidate | undefined {
    const { language, clauses } = sentence;
    const clause = clauses[at] as Clause;
    if (language.rememberThat.test(clause.text) && !/^[:：]/.test(this.own.slice(clause.end))) {
      const target = at > 0 ? sentence : this.sentences[index - 1];
      const first = target?.clauses[0];
      if (!target || !first || first.start < this.usedUpTo || isQuestion(sentence)) return undefined;
      const last = at > 0 ? at - 1 : target.clauses.length - 1;
      this.judge(at > 0 ? index : index - 1, target, {
        first: 0,
        last,
        start: first.start,
        opener: undefined,
        asked: true,
      });
      return undefined;
    }
    const words = language.remember.exec(this.own.slice(clause.start, sentence.end))?.[0];
    if (!words) return undefined;
    const start = clause.start + words.length;
    const first = clauses.findIndex(({ end }) => end > start);
    return first === -1
      ? undefined
      : this.candidateAt(sentence, first, Math.max(start, clauses[first]?.start ?? 0), true);
  }

  private candidateAt(sentence: ParsedSentence, at: number, start: number, asked: boolean): Candidate | undefined {
    const { language, clauses } = sentence;
    const clause = clauses[at] as Clause;
    const text = this.own.slice(start, clause.end);
    // "From now on," or "when you commit," says nothing without the clause after it.
    const head =
      language.leadIn.test(text) || /^[:：]/.test(this.own.slice(clause.end))
        ? Math.min(at + 1, clauses.length - 1)
        : at;
    const last = this.lastClause(sentence, head);
    const opening = this.own.slice(start, clauses[head]?.end);
    const whole = this.own.slice(start, clauses[last]?.end);
    const opener = language.openers.find((opener) => fits(opener, opening, whole));
    if (!asked && (!opener || (language.task.test(text) && opener.type !== 'feedback' && opener.type !== 'reference')))
      return undefined;
    const before = clauses[at - 1];
    const hasLeadIn =
      !asked &&
      before &&
      before.start >= this.usedUpTo &&
      language.leadIn.test(before.text) &&
      !language.task.test(before.text);
    return { first: hasLeadIn ? at - 1 : at, last, start: hasLeadIn ? before.start : start, opener, asked };
  }

  /** A statement runs on until a task, a question or another statement begins. */
  private lastClause(sentence: ParsedSentence, head: number): number {
    const { language, clauses } = sentence;
    let last = head;
    for (const clause of clauses.slice(head + 1)) {
      const isAside = /^(?:and also|also|btw|oh|anyway|plus|fyi|另外|还有|对了|顺便)/.test(clause.whole);
      const isFinalQuestion = clause === clauses.at(-1) && isQuestion(sentence) && language.task.test(clause.text);
      const isTask = language.task.test(clause.whole) && !language.sequel.test(clause.whole);
      const isRequest = language.rememberThat.test(clause.text) || language.remember.test(clause.text);
      const isAnother =
        /^and /.test(clause.whole) &&
        language.openers.some((opener) => opener.type === 'feedback' && fits(opener, clause.text, clause.text)) &&
        !language.pronoun.test(clause.text);
      const isPassing =
        language.temporary.test(clause.text) && !language.because.test(clause.whole) && clause.text.length > 16;
      if (
        isAside ||
        isFinalQuestion ||
        isTask ||
        isRequest ||
        isAnother ||
        isPassing ||
        language.question.test(clause.whole)
      )
        break;
      last++;
    }
    return last;
  }

  private judge(index: number, sentence: ParsedSentence, candidate: Candidate): void {
    const { language, clauses } = sentence;
    const endsSentence = candidate.last === clauses.length - 1;
    const span = { start: candidate.start, end: (clauses[candidate.last] as Clause).end };
    const next = this.sentences[index + 1];
    const hasAntecedent =
      language.pronoun.test(this.own.slice(span.start, span.end)) && this.takeInAntecedent(span, index, candidate);
    const reason = this.objection(index, sentence, candidate, hasAntecedent);
    if (reason) return void this.findings.push({ kind: 'reject', reason });

    if (
      endsSentence &&
      next &&
      this.adjoins(sentence, next) &&
      next.language.reason.test(next.text) &&
      !isQuestion(next)
    ) {
      span.end = next.clauses[this.lastClause(next, 0)]?.end ?? span.end;
    }
    span.end -= TRAILING_FILLER.exec(this.own.slice(Math.max(span.start, span.end - 40), span.end))?.[0].length ?? 0;
    const quote = balanced(this.original.slice(span.start, span.end));
    const flaw = flawOf(quote, candidate);
    if (flaw) return void this.findings.push({ kind: 'reject', reason: flaw });

    const text = this.own.slice(span.start, span.end);
    const lead = this.own.slice(Math.max(this.usedUpTo, this.sentences[index - 1]?.start ?? 0), span.start);
    const around = this.own.slice(sentence.start, endsSentence && next && next.text.length < 60 ? next.end : span.end);
    const type =
      candidate.opener?.type ??
      (isDirective(text) ? 'feedback' : /^(?:i|my)\b|^我(?!们)/.test(text) ? 'user' : 'project');
    const narrowest = language.thisProject.test(text) ? 'project' : type === 'user' ? 'everywhere' : 'unsaid';
    const reach = language.everywhere.test(around) ? 'everywhere' : narrowest;
    this.findings.push({
      kind: 'keep',
      quote,
      type,
      reach,
      revises: language.change.test(lead) || language.change.test(text),
      asked: candidate.asked,
    });
    this.usedUpTo = span.end;
  }

  private adjoins(first: Span, second: Span): boolean {
    return !new RegExp(`${PASTED}|\\n`).test(this.own.slice(first.end, second.start));
  }

  /** "The vendor folder is generated, never edit it" makes sense with the clause before it. */
  private takeInAntecedent(span: Span, index: number, { first }: Candidate): boolean {
    const holder = first > 0 ? this.sentences[index] : this.sentences[index - 1];
    const clause = first > 0 ? holder?.clauses[first - 1] : holder?.clauses.at(-1);
    if (!holder || !clause || clause.start < this.usedUpTo || !this.adjoins(clause, span) || isQuestion(holder))
      return false;
    const { task, dangling, pronoun } = holder.language;
    const states = /^(?!(?:you|i|it|this|that)\b).+ (?:is|are|lives?|comes?|gets?) |是/.test(clause.text);
    if (!states || task.test(clause.text) || dangling.test(clause.text) || pronoun.test(clause.text)) return false;
    span.start = clause.start;
    return true;
  }

  private objection(
    index: number,
    sentence: ParsedSentence,
    candidate: Candidate,
    hasAntecedent: boolean,
  ): string | undefined {
    const { language, clauses } = sentence;
    const text = this.own.slice(candidate.start, clauses[candidate.last]?.end);
    const core = coreOf(text, language);
    const lead = this.own.slice(Math.max(sentence.start, this.usedUpTo), candidate.start);
    const after = this.own.slice(candidate.start, this.sentences[index + 1]?.end ?? sentence.end);
    const endsSentence = candidate.last === clauses.length - 1;
    if ((endsSentence && isQuestion(sentence)) || language.question.test(clauses[candidate.first]?.whole ?? ''))
      return 'a question';
    if (language.dangling.test(core) || (language.pronoun.test(core) && !hasAntecedent))
      return 'it does not make sense alone';
    if (language.hearsay.test(lead) && !/\b(?:but|anyway|btw)\b|但是?|不过/.test(lead)) return "someone else's words";
    if (candidate.asked)
      return /\b(?:for now|this time|this session)\b|这次|暂时/.test(core) ? 'only for the task at hand' : undefined;
    if (language.hypothetical.test(lead + core) || language.retraction.test(after)) return 'a hypothetical';
    if (language.hearsay.test(core.slice(0, 40)) && !isDirective(core.slice(0, 16))) return "someone else's words";
    const isScopedToTask =
      language.temporary.test(lead) && !language.lasting.test(core) && !/\b(?:and|but|btw|also)\b|另外/.test(lead);
    if (language.temporary.test(core) || isScopedToTask) return 'only for the task at hand';
    if (/[:：]$/.test(text)) return 'it does not make sense alone';
    if (candidate.opener?.weak && !language.lasting.test(text) && this.givesTask(candidate.start))
      return 'a detail of the task at hand';
    return undefined;
  }

  /** Whether a task was given before this point, of which the words here could be a detail. */
  private givesTask(before: number): boolean {
    return this.sentences.some(({ clauses, language }) =>
      clauses.some((clause) => clause.end <= before && language.task.test(clause.text)),
    );
  }
}

function fits({ pattern, needs, unless }: Opener, opening: string, whole: string): boolean {
  return pattern.test(opening) && (needs?.test(whole) ?? true) && !unless?.test(whole);
}

function coreOf(text: string, language: Language): string {
  const at = text.slice(8).search(language.because);
  return at === -1 ? text : text.slice(0, at + 8);
}

function balanced(quote: string): string {
  return /[)）]$/.test(quote) && !/[(（]/.test(quote) ? quote.slice(0, -1) : quote;
}

function flawOf(quote: string, { opener }: Candidate): string | undefined {
  if (quote.includes(REDACTED)) return 'it holds a secret';
  if (quote.length > MAX_STATEMENT_CHARS) return 'too long for one fact';
  if (claimOf(quote).all.size < (opener ? 1 : 2)) return 'it does not make sense alone';
  return undefined;
}

/** What a typed message says that should last, what it asks to forget, and what looked lasting but is not. */
export const findStatements = (text: string): Finding[] => new MessageReader(text).read();

/** Whether a note's own words announce a change of mind. */
export const soundsRevised = (body: string): boolean => languageOf(fold(body)).change.test(fold(body));
