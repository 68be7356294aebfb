import { isCjk } from '../../text/words.js';
import { CHOICES_OF, type Claim, claimTerms } from './claim.js';

// Both tests lean towards "no": two notes that say the same cost a few tokens, a wrong merge or replacement costs a fact.

/** One letter added, dropped, changed or swapped, in a word long enough for that to be a typo. */
function isTypo(a: string, b: string): boolean {
  if (Math.min(a.length, b.length) < 5 || Math.abs(a.length - b.length) > 1 || a[0] !== b[0] || /[^a-z]/.test(a + b))
    return false;
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  const swapped = a[at] === b[at + 1] && a[at + 1] === b[at] && a.slice(at + 2) === b.slice(at + 2);
  // A changed last letter more often tells two names apart: "modulea", "moduleb".
  const inside = at < Math.min(a.length, b.length) - 1;
  return swapped || (inside && (a.slice(at + 1) === b.slice(at) || a.slice(at) === b.slice(at + 1)));
}

function has(terms: ReadonlySet<string>, term: string): boolean {
  if (terms.has(term)) return true;
  if (!isCjk(term)) return [...terms].some((other) => isTypo(term, other));
  // Bigrams across a word boundary change with word order, while their characters stay.
  const characters = [...terms].join('');
  return [...term].every((char) => characters.includes(char));
}

/** The terms of `a` that `b` lacks. */
export const lacking = (a: Iterable<string>, b: ReadonlySet<string>): string[] =>
  [...a].filter((term) => !has(b, term));

const shareOf = (a: ReadonlySet<string>, b: ReadonlySet<string>): number =>
  a.size === 0 ? 0 : 1 - lacking(a, b).length / a.size;
const tellsApart = (term: string): boolean =>
  /\d/.test(term) || CHOICES_OF.has(term) || /^(?:before|after|befor|unless|except|without)$/.test(term);

function haveSamePolarity(a: Claim, b: Claim): boolean {
  const flips = (x: Claim, y: Claim): boolean => [...x.rejected].some((term) => y.wanted.has(term));
  return !flips(a, b) && !flips(b, a);
}

/** Whether two statements say the same, one perhaps with a word more. */
export function restates(a: Claim, b: Claim): boolean {
  if (a.core.size === 0 || b.core.size === 0 || !haveSamePolarity(a, b)) return false;
  // "Use pnpm, not npm" restates "use pnpm".
  const compared = (x: Claim, y: Claim): Set<string> =>
    x.wanted.size > 0 && y.wanted.size > 0 && y.rejected.size === 0 ? x.wanted : x.core;
  const [ours, theirs] = [compared(a, b), compared(b, a)];
  const [onlyOurs, onlyTheirs] = [lacking(ours, b.all), lacking(theirs, a.all)];
  const extra = [...onlyOurs, ...onlyTheirs];
  if ((onlyOurs.length > 0 && onlyTheirs.length > 0) || extra.some(tellsApart)) return false;
  return (
    Math.min(shareOf(ours, theirs), shareOf(theirs, ours)) >= 0.5 &&
    extra.length <= Math.max(ours.size, theirs.size) * 0.3
  );
}

/** Looser than `restates`, for one correction typed again from memory. */
export function resembles(a: Claim, b: Claim): boolean {
  if (!haveSamePolarity(a, b) || rivalsBetween(a, b).length > 0) return false;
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

/** Whether `newer` takes the place of `older`. `revises`: it was said as a change of mind. */
export function overrides(newer: Claim, older: Claim, revises: boolean): boolean {
  const rivals = rivalsBetween(newer, older);
  const flipped = [
    ...[...newer.rejected].filter((term) => older.wanted.has(term)),
    ...[...older.rejected].filter((term) => newer.wanted.has(term)),
  ];
  const isDisputed = (term: string): boolean => rivals.includes(term) || flipped.includes(term);
  const rest = (a: Iterable<string>, b: Claim): string[] =>
    lacking(a, b.all).filter((term) => !isDisputed(term) && !newer.amounts.has(term) && !older.amounts.has(term));
  const [onlyNewer, onlyOlder] = [
    rest(newer.wanted.size > 0 ? newer.wanted : newer.core, older),
    rest(older.wanted.size > 0 ? older.wanted : older.core, newer),
  ];
  const [newSetting, oldSetting] = [rest(newer.setting, older), rest(older.setting, newer)];

  // "Tabs in Go" and "spaces in Python" both hold.
  if (newSetting.length > 0 && oldSetting.length > 0) return false;
  if (onlyNewer.some((term) => /\d/.test(term)) && onlyOlder.some((term) => /\d/.test(term))) return false;
  const isException = newSetting.length > 0;

  if (rivals.length > 0 || flipped.length > 0) {
    const namesTheOld =
      newer.wanted.size > 0 && newer.rejected.size > 0 && lacking(newer.rejected, older.wanted).length === 0;
    if (onlyNewer.length === 0 && onlyOlder.length === 0) return true;
    if (revises)
      return (
        onlyOlder.length <= older.core.size * 0.67 &&
        (rivals.length > 0 || namesTheOld || shareOf(older.core, newer.all) >= 0.5)
      );
    if (namesTheOld) return !isException && onlyOlder.length <= 1 && (onlyOlder.length === 0 || onlyNewer.length <= 1);
    return (
      rivals.length > 0 &&
      !isException &&
      oldSetting.length === 0 &&
      onlyNewer.length === 0 &&
      onlyOlder.length <= 1 &&
      shareOf(older.core, newer.all) > 0
    );
  }
  // Nothing is in plain dispute, so only a declared change on the same subject counts.
  const shared = older.core.size - lacking(older.core, newer.all).length;
  return (
    revises &&
    onlyOlder.length > 0 &&
    shared >= 2 &&
    shared >= older.core.size / 2 &&
    shared >= newer.core.size / 2 - 0.5
  );
}

const TALK_OF_MEMORY = new Set(
  claimTerms(
    'note memory said told earlier true apply applies old bit part 那件事 这件事 那条 关于 规则 规矩 约定 事情',
  ),
);

/** How well a note answers to "forget what I said about ...", from 0 to 1. */
export const aboutness = (subject: Claim, note: Claim): number =>
  shareOf(new Set([...subject.all].filter((term) => !TALK_OF_MEMORY.has(term))), note.all);
