import { isDirective } from './words.js';

const SAMPLE_CHARS = 600;

const TIME =
  /\b(?:yesterday|today|tonight|tomorrow|ago|recently|(?:last|next|this|past) (?:night|morning|week|weekend|month|year|summer|winter|spring|fall)|(?:mon|tues|wednes|thurs|fri|satur|sun)day|january|february|march|april|june|july|august|september|october|november|december|(?:19|20)\d\d|weeks|months|years)\b|[昨今明前后]天|[上下这本]个?[周月]|[去今明]年|\d[年月日号点]/i;

const TESTS = {
  endsAsking: (text: string) => /[?？]\s*(?:\[[^\]]*\]\s*)?$/.test(text),
  aboutSelf: (text: string) =>
    (text.match(/\b(?:i|my|we|our)\b|我/gi)?.length ?? 0) > (text.match(/\byour?\b|你/gi)?.length ?? 0),
  tellsTime: (text: string) => TIME.test(text),
  hasName: (text: string) => /[a-z] ["“]?[A-Z][a-z]{2}/.test(text),
  instructs: isDirective,
};

export type Trait = keyof typeof TESTS;

const BITS = Object.fromEntries(Object.keys(TESTS).map((trait, bit) => [trait, 1 << bit])) as Record<Trait, number>;

/** What kind of thing the opening of a message says, whatever its subject, as a set of bits. */
export function traitsOf(text: string): number {
  const opening = text.slice(0, SAMPLE_CHARS);
  return Object.values(TESTS).reduce((traits, test, bit) => traits | (Number(test(opening)) << bit), 0);
}

export const hasTrait = (traits: number, trait: Trait): boolean => (traits & BITS[trait]) !== 0;
