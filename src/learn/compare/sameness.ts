import { inSimplified } from '../../text/fold.js';
import { isCjk } from '../../text/words.js';
import { CHOICES_OF, type Claim, claimTerms } from './claim.js';
import {
  hasDigit,
  haveOtherVerbs,
  haveSameLimits,
  missingTerms,
  negatedBetween,
  rivalsBetween,
  shareOf,
} from './differences.js';

// Whether two claims say the same. When in doubt the answer is "no": two notes that say the same cost a few tokens,
// while a wrong merge costs a fact.

/** Words that narrow nothing: "the .env file" and "the main branch" are ".env" and "main". */
const PADDING = new Set(
  claimTerms(`file branch directory command code suite tool package manager library language style
  mostly mainly really strictly simply seriously generally usually full whole entire first time single`),
);

/** "Copy from A to B" and "copy from B to A" have the same terms. */
function swapsTwo(a: ReadonlySet<string>, b: ReadonlySet<string>): boolean {
  const others = [...b];
  const moved = [...a].filter((term, at) => term !== others[at]);
  return (
    a.size > 2 && a.size === b.size && moved.length === 2 && moved.every((term) => b.has(term) && !PADDING.has(term))
  );
}

/** What a claim rules out is ignored if the other rules out nothing, so that "use pnpm, not npm" restates "use pnpm". */
function termsToCompare(claim: Claim, other: Claim): Set<string> {
  const ignoresRejected = claim.wanted.size > 0 && other.wanted.size > 0 && other.rejected.size === 0;
  return ignoresRejected ? claim.wanted : claim.core;
}

/** One of the two may have a few terms more, unless `changesMeaning` holds for one of those. */
function saysTheSame(a: Claim, b: Claim, changesMeaning: (extra: string) => boolean): boolean {
  if (a.core.size === 0 || b.core.size === 0 || negatedBetween(a, b).length > 0) return false;
  const termsA = termsToCompare(a, b);
  const termsB = termsToCompare(b, a);
  const onlyA = missingTerms(termsA, b.all);
  const onlyB = missingTerms(termsB, a.all);
  const extra = [...onlyA, ...onlyB].filter((term) => !PADDING.has(term));
  const eachAddsSomething = onlyA.length > 0 && onlyB.length > 0;
  if (eachAddsSomething || extra.some(changesMeaning) || swapsTwo(termsA, termsB)) return false;
  const shareHalf = Math.min(shareOf(termsA, termsB), shareOf(termsB, termsA)) >= 0.5;
  const hasFewExtras = extra.length <= Math.max(termsA.size, termsB.size) * 0.3;
  return shareHalf && hasFewExtras && !haveOtherVerbs(a, b);
}

/** One more word makes another rule: "the security check" is not "the check". A Chinese bigram may be a mere particle. */
export const restates = (a: Claim, b: Claim): boolean =>
  saysTheSame(a, b, (extra) => !isCjk(extra)) && haveSameLimits(a, b);

/** Allows an extra word, to recognise a forgotten note. There the costly mistake is to miss it. */
export const nearlyRestates = (a: Claim, b: Claim): boolean =>
  saysTheSame(a, b, (extra) => hasDigit(extra) || CHOICES_OF.has(extra));

/** Looser still, for one correction typed again from memory. */
export function resembles(a: Claim, b: Claim): boolean {
  if (negatedBetween(a, b).length > 0 || rivalsBetween(a, b).length > 0 || haveOtherVerbs(a, b)) return false;
  const differing = [...missingTerms(a.core, b.all), ...missingTerms(b.core, a.all)];
  return !differing.some(hasDigit) && Math.min(shareOf(a.core, b.all), shareOf(b.core, a.all)) >= 0.6;
}

/** Words with which a request to forget refers to memory itself, and not to its topic. */
const WORDS_FOR_MEMORY = new Set(
  claimTerms(
    inSimplified(
      'note memory said told earlier true apply applies old bit part 那件事 这件事 那条 关于 规则 规矩 约定 事情',
    ),
  ),
);

/** How much of the topic in "forget what I said about ..." a note covers, from 0 to 1. */
export const topicOverlap = (topic: Claim, note: Claim): number =>
  shareOf(new Set([...topic.all].filter((term) => !WORDS_FOR_MEMORY.has(term))), note.all);
