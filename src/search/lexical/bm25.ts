const K1 = 0.9;
const B = 0.5;
/** Imaginary texts that hold no term. Without them no word would look rare among two or three texts. */
const UNSEEN_TEXTS = 20;

/** The inverse document frequency of a term that occurs in `count` of `total` texts. Always above zero. */
export const rarity = (count: number, total: number): number =>
  Math.log(1 + (Math.max(0, total - count) + UNSEEN_TEXTS) / (count + 0.5));

/** BM25's factor for term frequency, which says how strongly a text is about a term: 1 for one mention in a text of average length. */
export const strength = (repeats: number, relativeLength: number): number =>
  (repeats * (K1 + 1)) / (repeats + K1 * (1 - B + B * relativeLength));
