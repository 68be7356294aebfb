import type { Revises } from '../../notes/note.js';
import { inSimplified } from '../../text/fold.js';
import { isCjk } from '../../text/words.js';
import { CHOICES_OF, type Claim, claimTerms } from './claim.js';

// Both tests lean towards "no": two notes that say the same cost a few tokens, a wrong merge or replacement costs a fact.

function has(terms: ReadonlySet<string>, term: string): boolean {
  if (terms.has(term) || !isCjk(term)) return terms.has(term);
  // Bigrams across a word boundary change with word order, while their characters stay.
  const characters = [...terms].join('');
  return [...term].every((char) => characters.includes(char));
}

/** The terms of `a` that `b` lacks. */
export const lacking = (a: Iterable<string>, b: ReadonlySet<string>): string[] =>
  [...a].filter((term) => !has(b, term));

const shareOf = (a: ReadonlySet<string>, b: ReadonlySet<string>): number =>
  a.size === 0 ? 0 : 1 - lacking(a, b).length / a.size;

/** "Copy from A to B" and "copy from B to A" have the same terms. */
function swapsTwo(a: ReadonlySet<string>, b: ReadonlySet<string>): boolean {
  const others = [...b];
  const moved = [...a].filter((term, at) => term !== others[at]);
  return (
    a.size > 2 && a.size === b.size && moved.length === 2 && moved.every((term) => b.has(term) && !PADDING.has(term))
  );
}

/** Words that narrow nothing: "the .env file" and "the main branch" are ".env" and "main". */
const PADDING = new Set(
  claimTerms(`file branch directory command code suite tool package manager library language style
  mostly mainly really strictly simply seriously generally usually full whole entire first time single`),
);

/** What `a` rules out and `b` asks for. */
const flipsOf = (a: Claim, b: Claim): string[] => [...a.rejected].filter((term) => b.wanted.has(term));

const haveSamePolarity = (a: Claim, b: Claim): boolean => flipsOf(a, b).length + flipsOf(b, a).length === 0;

function isSame(a: Claim, b: Claim, tellsApart: (extra: string) => boolean): boolean {
  if (a.core.size === 0 || b.core.size === 0 || !haveSamePolarity(a, b)) return false;
  // "Use pnpm, not npm" restates "use pnpm".
  const compared = (x: Claim, y: Claim): Set<string> =>
    x.wanted.size > 0 && y.wanted.size > 0 && y.rejected.size === 0 ? x.wanted : x.core;
  const [ours, theirs] = [compared(a, b), compared(b, a)];
  const [onlyOurs, onlyTheirs] = [lacking(ours, b.all), lacking(theirs, a.all)];
  const extra = [...onlyOurs, ...onlyTheirs].filter((term) => !PADDING.has(term));
  if ((onlyOurs.length > 0 && onlyTheirs.length > 0) || extra.some(tellsApart) || swapsTwo(ours, theirs)) return false;
  return (
    Math.min(shareOf(ours, theirs), shareOf(theirs, ours)) >= 0.5 &&
    extra.length <= Math.max(ours.size, theirs.size) * 0.3
  );
}

const haveOtherVerbs = (a: Claim, b: Claim): boolean =>
  lacking(a.verbs, b.verbs).length > 0 && lacking(b.verbs, a.verbs).length > 0;

const haveSameLimits = (a: Claim, b: Claim): boolean =>
  a.limits.size === b.limits.size && lacking(a.limits, b.limits).length === 0;

/** One more word makes another rule: "the security check" is not "the check". A Chinese pair may be a mere particle. */
export const restates = (a: Claim, b: Claim): boolean =>
  isSame(a, b, (extra) => !isCjk(extra)) && !haveOtherVerbs(a, b) && haveSameLimits(a, b);

/** Allows a word more, for knowing a forgotten note again. There the costly mistake is to miss it. */
export const nearlyRestates = (a: Claim, b: Claim): boolean =>
  isSame(a, b, (extra) => /\d/.test(extra) || CHOICES_OF.has(extra)) && !haveOtherVerbs(a, b);

/** Looser still, for one correction typed again from memory. */
export function resembles(a: Claim, b: Claim): boolean {
  if (!haveSamePolarity(a, b) || rivalsBetween(a, b).length > 0 || haveOtherVerbs(a, b)) return false;
  const differing = [...lacking(a.core, b.all), ...lacking(b.core, a.all)];
  return !differing.some((term) => /\d/.test(term)) && Math.min(shareOf(a.core, b.all), shareOf(b.core, a.all)) >= 0.6;
}

/** The terms by which the two want different alternatives of one choice, or different amounts. */
function rivalsBetween(a: Claim, b: Claim): string[] {
  const [ours, theirs] = [lacking(a.wanted, b.wanted), lacking(b.wanted, a.wanted)];
  const areRivals = (x: string, y: string): boolean =>
    (a.amounts.has(x) && b.amounts.has(y)) ||
    (CHOICES_OF.get(x) ?? []).some((choice) => CHOICES_OF.get(y)?.includes(choice));
  return ours.flatMap((x) => theirs.flatMap((y) => (areRivals(x, y) ? [x, y] : [])));
}

const gistOf = (claim: Claim): string[] =>
  [...(claim.wanted.size > 0 ? claim.wanted : claim.core)].filter((term) => !claim.aside.has(term));

const hasDigit = (term: string): boolean => /\d/.test(term);

/** With nothing in plain dispute, only a declared change of mind on the same subject counts. */
function isSameSubject(newer: Claim, older: Claim): boolean {
  const shared = older.core.size - lacking(older.core, newer.all).length;
  const opensAlike = [...older.core].slice(0, 2).join() === [...newer.core].slice(0, 2).join();
  const overlaps = shared >= older.core.size / 2 && shared >= (newer.core.size - 1) / 2;
  return shared >= 2 && (overlaps || (opensAlike && shared >= older.core.size / 3));
}

/** Where two claims disagree, and what each says besides. */
interface Difference {
  /** Other alternatives of one choice, or other amounts. */
  rivals: string[];
  /** `rivals`, and what one asks for and the other rules out. */
  disputed: string[];
  onlyNewer: string[];
  onlyOlder: string[];
  /** The newer names a setting that the older does not, and the other way round. */
  isNarrower: boolean;
  wasNarrower: boolean;
  /** The newer has the form "this, not that", and "that" is what the older asked for. */
  namesTheOld: boolean;
}

function differenceOf(newer: Claim, older: Claim): Difference {
  const rivals = rivalsBetween(newer, older);
  const disputed = [...rivals, ...flipsOf(newer, older), ...flipsOf(older, newer)];
  const beyond = (terms: Iterable<string>, other: Claim): string[] =>
    lacking(terms, other.all).filter(
      (term) => !disputed.includes(term) && !newer.amounts.has(term) && !older.amounts.has(term),
    );
  // In "host on A" and "host on B instead of A", the phrase that looks like a setting is the choice itself.
  const disputesSetting = older.setting.size > 0 && lacking(older.setting, newer.rejected).length === 0;
  return {
    rivals,
    disputed,
    onlyNewer: beyond(gistOf(newer), older),
    onlyOlder: beyond(gistOf(older), newer),
    isNarrower: !disputesSetting && beyond(newer.setting, older).length > 0,
    wasNarrower: beyond(older.setting, newer).length > 0,
    namesTheOld: newer.wanted.size > 0 && newer.rejected.size > 0 && lacking(newer.rejected, older.wanted).length === 0,
  };
}

/** "Tabs in Go" and "spaces in Python", rules for "service 1" and "service 2", or "write tests" and "never change tests". */
function areAboutOtherThings(newer: Claim, older: Claim, difference: Difference): boolean {
  const { isNarrower, wasNarrower, onlyNewer, onlyOlder, rivals, namesTheOld } = difference;
  return (
    (isNarrower && wasNarrower) ||
    (onlyNewer.some(hasDigit) && onlyOlder.some(hasDigit)) ||
    (haveOtherVerbs(newer, older) && rivals.length === 0 && !namesTheOld)
  );
}

/** The two differ in what is disputed, and in nothing that the newer does not account for. */
function isPlainReversal(newer: Claim, older: Claim, difference: Difference, revises: Revises): boolean {
  const { rivals, disputed, onlyNewer, onlyOlder, isNarrower, namesTheOld } = difference;
  // The 4 of "4 spaces" goes with the spaces.
  const leftOver =
    rivals.length > 0 && revises === 'declared' ? onlyOlder.filter((term) => !/^\d$/.test(term)) : onlyOlder;
  if (disputed.length === 0 || leftOver.length > 0 || (isNarrower && !(revises === 'declared' && namesTheOld)))
    return false;
  if (rivals.length > 0 || namesTheOld) return onlyNewer.length === 0 || namesTheOld || revises !== null;
  const hasSameVerbs = newer.verbs.size === older.verbs.size;
  return (onlyNewer.length === 0 || revises === 'declared') && hasSameVerbs && haveSameLimits(newer, older);
}

/** The more plainly the newer was said as a change of mind, the less alike the two must be. */
function mayBeReversal(newer: Claim, older: Claim, difference: Difference, revises: Revises): boolean {
  const { rivals, disputed, onlyNewer, onlyOlder, isNarrower, wasNarrower, namesTheOld } = difference;
  // A change that only rules something out has nothing to say about a note that never asked for it.
  if (disputed.length === 0)
    return newer.rejected.size === 0 && revises === 'declared' && onlyOlder.length > 0 && isSameSubject(newer, older);
  if (onlyNewer.length === 0 && onlyOlder.length === 0) return true;
  if (rivals.length > 0 && !isNarrower && (revises !== null || shareOf(older.core, newer.all) >= 0.6)) return true;
  if (revises === 'declared' || (revises === 'hinted' && !isNarrower)) {
    const isOnItsSubject = rivals.length > 0 || namesTheOld || shareOf(older.core, newer.all) >= 0.5;
    return isOnItsSubject && onlyOlder.length <= older.core.size * 0.67;
  }
  // Unannounced, a narrower statement is an exception to the rule, not its end.
  if (isNarrower || onlyOlder.length > 1) return false;
  if (namesTheOld) return onlyOlder.length === 0 || onlyNewer.length <= 1;
  const undisputed = gistOf(older).filter((term) => !disputed.includes(term)).length - onlyOlder.length;
  const isSameSentence =
    onlyOlder.length === 0 ? undisputed > Math.max(1, onlyNewer.length) : onlyNewer.length === 0 && !wasNarrower;
  return rivals.length > 0 && undisputed > 0 && isSameSentence;
}

/** Whether `newer` plainly takes the place of `older`, may do so, or has nothing against it. */
export function contradiction(newer: Claim, older: Claim, revises: Revises): 'plain' | 'possible' | undefined {
  const difference = differenceOf(newer, older);
  if (areAboutOtherThings(newer, older, difference)) return undefined;
  if (isPlainReversal(newer, older, difference, revises)) return 'plain';
  return mayBeReversal(newer, older, difference, revises) ? 'possible' : undefined;
}

/** One sentence with another last word: "staging is in Frankfurt" and "staging is in Dublin". Both may be true. */
export function differsInValue(a: Claim, b: Claim): boolean {
  const [ours, theirs] = [[...a.wanted], [...b.wanted]];
  return (
    a.rejected.size + b.rejected.size === 0 &&
    a.setting.size + b.setting.size <= 2 &&
    ours.length > 1 &&
    !haveOtherVerbs(a, b) &&
    ours.slice(0, -1).join() === theirs.slice(0, -1).join() &&
    ours.at(-1) !== theirs.at(-1) &&
    a.isDescription &&
    b.isDescription
  );
}

const TALK_OF_MEMORY = new Set(
  claimTerms(
    inSimplified(
      'note memory said told earlier true apply applies old bit part 那件事 这件事 那条 关于 规则 规矩 约定 事情',
    ),
  ),
);

/** How well a note answers to "forget what I said about ...", from 0 to 1. */
export const aboutness = (subject: Claim, note: Claim): number =>
  shareOf(new Set([...subject.all].filter((term) => !TALK_OF_MEMORY.has(term))), note.all);
