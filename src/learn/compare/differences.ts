import { isCjk } from '../../text/words.js';
import { CHOICES_OF, type Claim } from './claim.js';

// The basic ways in which two claims can differ.

function has(terms: ReadonlySet<string>, term: string): boolean {
  if (terms.has(term)) return true;
  if (!isCjk(term)) return false;
  // Bigrams across a word boundary change with word order, while their characters stay.
  const characters = [...terms].join('');
  return [...term].every((char) => characters.includes(char));
}

/** The terms of `a` that `b` lacks. */
export const missingTerms = (a: Iterable<string>, b: ReadonlySet<string>): string[] =>
  [...a].filter((term) => !has(b, term));

/** The share of the terms of `a` that `b` has too, from 0 to 1. */
export const shareOf = (a: ReadonlySet<string>, b: ReadonlySet<string>): number =>
  a.size === 0 ? 0 : 1 - missingTerms(a, b).length / a.size;

export const hasDigit = (term: string): boolean => /\d/.test(term);

/** The terms that one claim rules out and the other asks for. */
export const negatedBetween = (a: Claim, b: Claim): string[] => [
  ...[...a.rejected].filter((term) => b.wanted.has(term)),
  ...[...b.rejected].filter((term) => a.wanted.has(term)),
];

/** The terms by which the two want different alternatives of one choice (npm and pnpm), or different amounts. */
export function rivalsBetween(a: Claim, b: Claim): string[] {
  const onlyA = missingTerms(a.wanted, b.wanted);
  const onlyB = missingTerms(b.wanted, a.wanted);
  const areRivals = (x: string, y: string): boolean =>
    (a.amounts.has(x) && b.amounts.has(y)) ||
    (CHOICES_OF.get(x) ?? []).some((choice) => CHOICES_OF.get(y)?.includes(choice));
  return onlyA.flatMap((x) => onlyB.flatMap((y) => (areRivals(x, y) ? [x, y] : [])));
}

/** Each has a common verb that the other lacks: "write tests" and "change tests". */
export const haveOtherVerbs = (a: Claim, b: Claim): boolean =>
  missingTerms(a.verbs, b.verbs).length > 0 && missingTerms(b.verbs, a.verbs).length > 0;

export const haveSameLimits = (a: Claim, b: Claim): boolean =>
  a.limits.size === b.limits.size && missingTerms(a.limits, b.limits).length === 0;
