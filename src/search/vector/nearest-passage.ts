import { clip, oneLine } from '../../text/strings.js';
import { PASSAGE_CHARS, type Passage, passageOf } from '../passage.js';
import type { Likeness } from './likeness.js';

/** Words choose a passage better than vectors do, if they have at least this share of the query to go by. */
const ENOUGH_WORDS = 0.15;

/** The part of a text that a hit shows. */
export function passageToShow(text: string, weights: Map<string, number>, likeness: Likeness | undefined): Passage {
  const byWords = passageOf(text, weights);
  if (!likeness || text.length <= PASSAGE_CHARS || byWords.held >= ENOUGH_WORDS) return byWords;
  // What follows the nearest passage fills the room that it leaves.
  const from = `${likeness.start > 0 ? '…' : ''}${text.slice(likeness.start, likeness.start + 2 * PASSAGE_CHARS)}`;
  return passageOf(clip(oneLine(from), PASSAGE_CHARS), weights);
}
