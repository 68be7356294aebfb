import { clip, oneLine } from '../../text/strings.js';
import { PASSAGE_CHARS, type Passage, passageOf } from '../passage.js';
import type { PassageSimilarity } from './similarity.js';

/** A passage that holds this share of the query's terms is a better choice than the nearest one by its vector. */
const ENOUGH_WORDS = 0.15;

/** The part of a text that a hit shows. */
export function passageToShow(
  text: string,
  weights: Map<string, number>,
  nearest: PassageSimilarity | undefined,
): Passage {
  const byWords = passageOf(text, weights);
  if (!nearest || text.length <= PASSAGE_CHARS || byWords.held >= ENOUGH_WORDS) return byWords;
  // If the nearest passage is short, the text after it fills the rest of the room.
  const from = `${nearest.start > 0 ? '…' : ''}${text.slice(nearest.start, nearest.start + 2 * PASSAGE_CHARS)}`;
  return passageOf(clip(oneLine(from), PASSAGE_CHARS), weights);
}
