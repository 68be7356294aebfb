import type { Revises } from '../../../notes/note.js';
import { HAN } from '../../../text/fold.js';
import { type Sentence, sentencesOf } from '../../../text/sentences.js';
import type { Span } from '../../../text/strings.js';
import { chinese } from './chinese.js';
import { english } from './english/index.js';
import { compiled, type Language } from './language.js';

/** Its span and text leave out the filler words before it. */
export interface Clause extends Span {
  text: string;
  /** With the filler. */
  whole: string;
}

export interface ParsedSentence extends Sentence {
  text: string;
  language: Language;
  clauses: Clause[];
}

/** No one types a longer sentence that is worth keeping, and patterns stay cheap below it. */
const MAX_SENTENCE_CHARS = 1000;

export function languageOf(text: string): Language {
  const han = HAN.test(text) ? [...text].filter((char) => HAN.test(char)).length : 0;
  return compiled(han > 0 && han >= (text.match(/[a-z]+/g)?.length ?? 0) / 2 ? chinese : english);
}

function clausesOf(text: string, offset: number, language: Language): Clause[] {
  const clauses: Clause[] = [];
  let from = 0;
  const close = (to: number): void => {
    const whole = text.slice(from, to).trimEnd();
    // Some fillers are known by the punctuation after them.
    const filler = Math.min(whole.length, language.filler.exec(text.slice(from))?.[0].length ?? 0);
    if (whole.length > filler)
      clauses.push({
        start: offset + from + filler,
        end: offset + from + whole.length,
        text: whole.slice(filler),
        whole,
      });
  };
  for (const match of text.matchAll(language.clauseBreak)) {
    close(match.index);
    from = match.index + match[0].length;
  }
  close(text.length);
  return clauses;
}

/** What follows a semicolon may stand under a condition before it. */
function joinedAtSemicolons(parts: Sentence[], own: string): Sentence[] {
  const sentences: Sentence[] = [];
  for (const part of parts) {
    const last = sentences.at(-1);
    if (last && /^[;；] *$/.test(own.slice(last.end, part.start)))
      Object.assign(last, { end: part.end, ending: part.ending });
    else sentences.push(part);
  }
  return sentences;
}

/** `own` is a message as `maskPasted` returns it. */
export function parseSentences(own: string): ParsedSentence[] {
  return joinedAtSemicolons(sentencesOf(own), own)
    .filter(({ start, end }) => end - start <= MAX_SENTENCE_CHARS)
    .map((sentence) => {
      const text = own.slice(sentence.start, sentence.end);
      const language = languageOf(text);
      return { ...sentence, text, language, clauses: clausesOf(text, sentence.start, language) };
    });
}

/** "Could you always ...?" and "..., ok?" are instructions, though they end in a question mark. */
export const ASKS_POLITELY =
  /(?:, ?(?:ok(?:ay)?|got it|understood|please|pls)|好吗|知道吗|明白吗)$|(?:^|, )(?:can|could|would) (?:you|u) (?:please |pls )?(?:always|never|stop \w+ing|remember that|forget)|^(?:from now on|going forward),? (?:can|could|would) (?:you|u)/;

export const isQuestion = ({ ending, text }: ParsedSentence): boolean =>
  /[?？]/.test(ending) && !ASKS_POLITELY.test(text);

const SHORTEST_CORE = 8;

export function withoutReason(text: string, language: Language): string {
  const at = text.slice(SHORTEST_CORE).search(language.because);
  return at === -1 ? text : text.slice(0, at + SHORTEST_CORE);
}

export function revisesOf(text: string, { declaresChange, hintsAtChange }: Language): Revises {
  if (declaresChange.test(text)) return 'declared';
  return hintsAtChange.test(text) ? 'hinted' : null;
}
