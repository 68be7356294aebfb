import type { Span } from '../text/strings.js';

/** A passage of some text, with its vector in the packed form of search/vector/vectors.ts. */
export interface PassageVector extends Span {
  vector: Buffer;
}
