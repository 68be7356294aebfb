import type { Revises } from '../../notes/note.js';
import type { Claim } from './claim.js';
import {
  hasDigit,
  haveOtherVerbs,
  haveSameLimits,
  missingTerms,
  negatedBetween,
  rivalsBetween,
  shareOf,
} from './differences.js';

// Whether a newer claim contradicts an older one. Only a plain contradiction removes the older note. After a possible
// one both are kept, and the person or a model is asked.

/** Where two claims disagree, and what each says besides. */
interface Comparison {
  newer: Claim;
  older: Claim;
  /** How plainly the newer was said as a change of mind. */
  revises: Revises;
  /** The two want different alternatives of one choice, or different amounts. */
  hasRivals: boolean;
  /** The rival terms, and those that one asks for and the other rules out. */
  disputed: string[];
  /** The undisputed terms that only one of them has. */
  onlyNewer: string[];
  onlyOlder: string[];
  /** It names a setting, such as "in Rust files", that the other does not. */
  newerIsNarrower: boolean;
  olderIsNarrower: boolean;
  /** The newer has the form "this, not that", and "that" is what the older asked for. */
  rejectsTheOlder: boolean;
}

/** What a claim asks for, or else what it rules out, without trailing remarks. */
const mainTermsOf = (claim: Claim): string[] =>
  [...(claim.wanted.size > 0 ? claim.wanted : claim.core)].filter((term) => !claim.aside.has(term));

function compareClaims(newer: Claim, older: Claim, revises: Revises): Comparison {
  const rivals = rivalsBetween(newer, older);
  const disputed = [...rivals, ...negatedBetween(newer, older)];
  const undisputedAndNotIn = (other: Claim, terms: Iterable<string>): string[] =>
    missingTerms(terms, other.all).filter(
      (term) => !disputed.includes(term) && !newer.amounts.has(term) && !older.amounts.has(term),
    );
  // In "host on A" and "host on B instead of A", the phrase that looks like a setting is the choice itself.
  const disputesSetting = older.setting.size > 0 && missingTerms(older.setting, newer.rejected).length === 0;
  return {
    newer,
    older,
    revises,
    hasRivals: rivals.length > 0,
    disputed,
    onlyNewer: undisputedAndNotIn(older, mainTermsOf(newer)),
    onlyOlder: undisputedAndNotIn(newer, mainTermsOf(older)),
    newerIsNarrower: !disputesSetting && undisputedAndNotIn(older, newer.setting).length > 0,
    olderIsNarrower: undisputedAndNotIn(newer, older.setting).length > 0,
    rejectsTheOlder:
      newer.wanted.size > 0 && newer.rejected.size > 0 && missingTerms(newer.rejected, older.wanted).length === 0,
  };
}

// Step 1: claims about different things never contradict each other.

/** "Tabs in Rust" and "spaces in Python". */
const applyInOtherSettings = (pair: Comparison): boolean => pair.newerIsNarrower && pair.olderIsNarrower;

/** Rules for "service 1" and for "service 2". */
const nameOtherNumbers = (pair: Comparison): boolean => pair.onlyNewer.some(hasDigit) && pair.onlyOlder.some(hasDigit);

/** "Write tests" and "never change tests". */
const concernOtherActions = (pair: Comparison): boolean =>
  haveOtherVerbs(pair.newer, pair.older) && !pair.hasRivals && !pair.rejectsTheOlder;

const areAboutOtherThings = (pair: Comparison): boolean =>
  applyInOtherSettings(pair) || nameOtherNumbers(pair) || concernOtherActions(pair);

// Step 2: a plain reversal disputes a term, covers all of the older claim, is no exception to it, and wants the opposite.

/** Removing the older loses nothing, since the newer repeats or disputes all of its terms. */
function coversAllOfOlder({ onlyOlder, hasRivals, revises }: Comparison): boolean {
  // In a declared change from "4 spaces" to "tabs", the 4 goes with the spaces.
  const mayDropCount = hasRivals && revises === 'declared';
  return onlyOlder.every((term) => mayDropCount && /^\d$/.test(term));
}

/** "Use npm for publishing" is an exception to "use pnpm", unless it is a declared change that rules the older out. */
const isException = (pair: Comparison): boolean =>
  pair.newerIsNarrower && !(pair.revises === 'declared' && pair.rejectsTheOlder);

/** "Use pnpm" after "use yarn". One that says more than the older must also be said as a change of mind. */
const picksAnotherAlternative = (pair: Comparison): boolean => pair.onlyNewer.length === 0 || pair.revises !== null;

/** "Always use semicolons" after "never use semicolons". One that says more must be a declared change. */
const negatesTheSameSentence = ({ newer, older, onlyNewer, revises }: Comparison): boolean =>
  (onlyNewer.length === 0 || revises === 'declared') &&
  newer.verbs.size === older.verbs.size &&
  haveSameLimits(newer, older);

function wantsTheOpposite(pair: Comparison): boolean {
  if (pair.rejectsTheOlder) return true;
  return pair.hasRivals ? picksAnotherAlternative(pair) : negatesTheSameSentence(pair);
}

const isPlainReversal = (pair: Comparison): boolean =>
  pair.disputed.length > 0 && coversAllOfOlder(pair) && !isException(pair) && wantsTheOpposite(pair);

// Step 3: any one of these signs makes a reversal possible. The more plainly the newer was said as a change of mind,
// the less alike the two must be.

function haveSameSubject({ newer, older }: Comparison): boolean {
  const shared = older.core.size - missingTerms(older.core, newer.all).length;
  const opensAlike = [...older.core].slice(0, 2).join() === [...newer.core].slice(0, 2).join();
  const overlaps = shared >= older.core.size / 2 && shared >= (newer.core.size - 1) / 2;
  return shared >= 2 && (overlaps || (opensAlike && shared >= older.core.size / 3));
}

/** The only sign when no term is disputed. A change that rules out what the older never asked for is not about it. */
const isDeclaredChangeOfSameSubject = (pair: Comparison): boolean =>
  pair.revises === 'declared' && pair.newer.rejected.size === 0 && pair.onlyOlder.length > 0 && haveSameSubject(pair);

const differOnlyInDisputedTerms = (pair: Comparison): boolean =>
  pair.onlyNewer.length === 0 && pair.onlyOlder.length === 0;

/** Another alternative that applies as widely, and is said as a change of mind or repeats most of the older. */
const isBroadRival = ({ newer, older, hasRivals, newerIsNarrower, revises }: Comparison): boolean =>
  hasRivals && !newerIsNarrower && (revises !== null || shareOf(older.core, newer.all) >= 0.6);

const announcesChange = ({ revises, newerIsNarrower }: Comparison): boolean =>
  revises === 'declared' || (revises === 'hinted' && !newerIsNarrower);

/** An announced change needs only to be on the older's subject, and to deal with a third of it. */
function isAnnouncedReversal({ newer, older, hasRivals, rejectsTheOlder, onlyOlder }: Comparison): boolean {
  const isOnItsSubject = hasRivals || rejectsTheOlder || shareOf(older.core, newer.all) >= 0.5;
  return isOnItsSubject && onlyOlder.length <= older.core.size * 0.67;
}

/** Apart from the disputed terms, the newer only adds a few words to the older, or only drops a word from it. */
function isNearlyTheSameSentence({ older, disputed, onlyNewer, onlyOlder, olderIsNarrower }: Comparison): boolean {
  const shared = mainTermsOf(older).filter((term) => !disputed.includes(term)).length - onlyOlder.length;
  if (onlyOlder.length === 0) return shared > Math.max(1, onlyNewer.length);
  return shared > 0 && onlyNewer.length === 0 && !olderIsNarrower;
}

/** Unannounced, a narrower statement is an exception to the rule, and the newer may leave out one term at most. */
function isUnannouncedReversal(pair: Comparison): boolean {
  if (pair.newerIsNarrower || pair.onlyOlder.length > 1) return false;
  if (pair.rejectsTheOlder) return pair.onlyOlder.length === 0 || pair.onlyNewer.length <= 1;
  return pair.hasRivals && isNearlyTheSameSentence(pair);
}

function isPossibleReversal(pair: Comparison): boolean {
  if (pair.disputed.length === 0) return isDeclaredChangeOfSameSubject(pair);
  if (differOnlyInDisputedTerms(pair) || isBroadRival(pair)) return true;
  return announcesChange(pair) ? isAnnouncedReversal(pair) : isUnannouncedReversal(pair);
}

/** Whether `newer` plainly takes the place of `older`, may do so, or has nothing against it. */
export function contradiction(newer: Claim, older: Claim, revises: Revises): 'plain' | 'possible' | undefined {
  const pair = compareClaims(newer, older, revises);
  if (areAboutOtherThings(pair)) return undefined;
  if (isPlainReversal(pair)) return 'plain';
  return isPossibleReversal(pair) ? 'possible' : undefined;
}

/** One sentence with another last word: "staging is in Frankfurt" and "staging is in Dublin". Both may be true. */
export function differsInValue(a: Claim, b: Claim): boolean {
  const termsA = [...a.wanted];
  const termsB = [...b.wanted];
  const areSimpleDescriptions =
    a.isDescription &&
    b.isDescription &&
    a.rejected.size + b.rejected.size === 0 &&
    a.setting.size + b.setting.size <= 2;
  const differInLastTerm =
    termsA.length > 1 && termsA.slice(0, -1).join() === termsB.slice(0, -1).join() && termsA.at(-1) !== termsB.at(-1);
  return areSimpleDescriptions && differInLastTerm && !haveOtherVerbs(a, b);
}
