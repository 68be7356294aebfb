import { maskPasted, PASTED } from '../../text/pasted.js';
import type { Span } from '../../text/strings.js';
import { termsOf } from '../../text/words.js';
import { type ParsedSentence, parseSentences } from '../extractors/rules/clauses.js';
import { ERRAND, findRemarks } from '../extractors/rules/corrections.js';
import { findStatements } from '../extractors/rules/statements.js';
import { quotesOverlap } from '../validate/quotes.js';

/** Whole sentences that a person typed together, so that none is cut from its subject or its condition. */
export interface Excerpt {
  text: string;
  /** As `maskPasted` gives it. */
  own: string;
  terms: Set<string>;
  messageChars: number;
  /** What the rules make of it. */
  isStatement: boolean;
  isCorrection: boolean;
}

export const MAX_TYPED_CHARS = 8000;
const JOINED_CHARS = 300;
const MAX_CHARS = 500;
const PARAGRAPH_BREAK = new RegExp(`\\n\\s*\\n|${PASTED}`);

/** Whether it opens with an errand, or with words that only its conversation can explain. */
function isOnlyForNow({ text, clauses, language }: ParsedSentence): boolean {
  const first = clauses[0]?.text ?? text;
  return ERRAND.test(first) || language.dangling.test(first) || language.temporary.test(text);
}

export function excerptsOf(message: string): Excerpt[] {
  const own = maskPasted(message);
  const spans: (Span & { opening: ParsedSentence })[] = [];
  for (const sentence of parseSentences(own)) {
    const { start, end: bare, ending, isListItem } = sentence;
    const end = bare + (/^[.!?。！？]+/.exec(ending)?.[0].length ?? 0);
    const last = spans.at(-1);
    if (last && !isListItem && end - last.start <= JOINED_CHARS && !PARAGRAPH_BREAK.test(own.slice(last.end, start)))
      last.end = end;
    else spans.push({ start, end, opening: sentence });
  }
  const statements = findStatements(message).filter((finding) => finding.kind === 'keep');
  const corrections = findRemarks(message).filter(({ isCorrection }) => isCorrection);
  return spans.flatMap(({ start, end, opening }) => {
    const text = message.slice(start, end);
    const terms = termsOf(text);
    // One that announces what follows is not whole.
    if (text.length > MAX_CHARS || terms.size < 2 || /[:：]$/.test(text)) return [];
    const holds = ({ quote }: { quote: string }): boolean => quotesOverlap(text, quote);
    const isStatement = statements.some(holds);
    if (!isStatement && isOnlyForNow(opening)) return [];
    return {
      text,
      terms,
      own: own.slice(start, end),
      messageChars: message.length,
      isStatement,
      isCorrection: corrections.some(holds),
    };
  });
}
