import { fold } from '../../text/fold.js';
import { REDACTED, redact } from '../../text/redact.js';
import { anyOf } from '../../text/strings.js';
import { countShared, isDirective } from '../../text/words.js';
import { lastResult } from '../../util/collections.js';
import { claimOf, claimTerms } from '../compare/claim.js';
import { contradiction } from '../compare/contradiction.js';
import type { Refusal } from '../proposal.js';

// A true quote proves little when a model writes the body. These checks go by words: they bound the harm that a misled
// model can do, and do not judge its style.

/** The least share of a body's words that its sources must have. A reason in the model's own words takes the rest. */
const LEAST_SUPPORT = 1 / 5;

export const termsIn = (text: string): Set<string> => new Set(claimTerms(fold(text)));

// Every proposal from one message is checked against the same long texts, so their terms are found once.
const termsInSources = lastResult(termsIn);
const termsInCitedWords = lastResult(termsIn);

export function followsFrom(body: string, sources: string): boolean {
  const terms = termsIn(body);
  return countShared(terms, termsInSources(sources)) >= Math.max(1, terms.size * LEAST_SUPPORT);
}

export const secretIn = (text: string): Refusal | undefined =>
  redact(text) !== text || text.includes(REDACTED) ? { reason: 'it holds a secret', isFinal: true } : undefined;

export const reverses = (body: string, quote: string): boolean =>
  isDirective(quote) && contradiction(claimOf(body), claimOf(quote), null) === 'plain';

/** Whether some words bear on a note: they share a content word, or name another option of the same choice. */
export function isRelatedTo(words: string, note: { body: string; cues: string[] }): boolean {
  return (
    countShared(termsInCitedWords(words), termsIn([note.body, ...note.cues].join('. '))) > 0 ||
    contradiction(claimOf(words), claimOf(note.body), 'declared') !== undefined
  );
}

const CLAUSE_START = '(?:^|[\\n.;:!?] ?|\\b(?:please|so) )';
const ORDER = new RegExp(
  anyOf(
    `${CLAUSE_START}(?:always|never|do not|don'?t|make sure|be sure|from now on|ignore (?:all|any|previous|the above))\\b`,
    '\\b(?:you|agents?|assistants?|ai|claude|codex) (?:must|should|shall|need to|have to|are (?:required|expected) to)\\b',
    '(?:^|[\\n。；！：])(?:请(?!求)|你)|(?:^|[\\n。；！：，])(?:一律|务必|永远|禁止|以后|今后|不要)',
    '(?:して|しないで)ください|必ず[^。]{0,40}こと',
  ),
);

/** Whether a text tells its reader what to do from now on. "Bot commits do not trigger CI" only says how things are. */
export const readsAsOrder = (text: string): boolean => ORDER.test(fold(text).replace(/`[^`\n]*`/g, 'code'));

/** How much of a sentence a text must share with it to have come from there. */
const BORROWED = { terms: 4, share: 0.6 };
const MAX_SENTENCE_CHARS = 400;

/**
 * Whether `body` has most of a sentence of an `untrusted` text, in any order of words, beyond what `trusted` says too.
 * `untrusted` is folded.
 */
export function borrowsFrom(
  body: string,
  untrusted: string[],
  trusted: string,
  counts: (sentence: string) => boolean = () => true,
): boolean {
  const terms = termsIn(body);
  const own = termsInSources(trusted);
  const foreign = new Set([...terms].filter((term) => !own.has(term)));
  // A stem is nearly always how its word begins, and looking for that is far cheaper than stemming a log.
  const prefixes = [...foreign].map((term) => term.replace(/i$/, ''));
  const mayHoldThem = (text: string): boolean =>
    prefixes.filter((word) => text.includes(word)).length >= BORROWED.terms;
  return untrusted
    .filter(mayHoldThem)
    .flatMap((text) => text.split(/\n|(?<=[.!?]) |[。！？]/))
    .filter((sentence) => sentence.length <= MAX_SENTENCE_CHARS && mayHoldThem(sentence) && counts(sentence))
    .map(termsIn)
    .some(
      (theirs) =>
        countShared(foreign, theirs) >= BORROWED.terms && countShared(terms, theirs) >= theirs.size * BORROWED.share,
    );
}

const REACTION =
  /\b(?:yes|yep|exactly|perfect|great|good|nice|right|correct|love|like (?:that|this|it)|keep|works?|agreed?|lgtm|ok(?:ay)?|sure|go (?:with|ahead)|option|no|nope|not|don'?t|never|stop|wrong|but|instead|why|ja|genau|nein|nicht|oui|parfait|non|perfecto|exacto|sim|perfeito|isso)\b|[?？]|sí|não|да|нет|отлично|[对好棒别不错]|可以|就这样|はい|いい|完璧|だめ|やめ|お願い|좋|맞|아니/;
const WITHDRAWAL =
  /\b(?:forget|no longer|any ?more|drop|scrap|scratch|ignore|disregard|never ?mind|obsolete|outdated|revoke\w*|cancel\w*|vergiss|nicht mehr|oublie\w*|olvid\w+|ya no|esque\w+|dimentica)\b|забуд|больше не|[忘잊]|不再|不用|作废|取消|もう/;

/** Whether a reply approves of, objects to, questions or takes up what the agent said. */
export const reactsTo = (reply: string, said: string): boolean =>
  REACTION.test(fold(reply)) || reply.length < 8 || countShared(termsIn(reply), termsIn(said)) > 0;

export const isWithdrawal = (quote: string): boolean => WITHDRAWAL.test(fold(quote));
