import { sentencesOf } from '../../text/sentences.js';
import { claimOfNote } from './claim-index.js';
import { contradiction, differsInValue } from './contradiction.js';
import { missingTerms } from './differences.js';
import type { Judge, Pair, Verdict } from './judge.js';
import { restates } from './sameness.js';

const hasSeveralSentences = ({ body }: Pair['older']): boolean => sentencesOf(body).length > 1;

/** Says "same" or "replaces" only when the words leave no doubt. */
export function verdictByWords({ newer, older }: Pair): Verdict {
  const ours = claimOfNote(newer);
  const theirs = claimOfNote(older);
  // A claim is drawn from the first sentence, and a further one may hold a fact of its own.
  const mayHoldMore = hasSeveralSentences(older);
  if (restates(ours, theirs)) {
    const eachAdds = missingTerms(ours.all, theirs.all).length > 0 && missingTerms(theirs.all, ours.all).length > 0;
    return eachAdds && (mayHoldMore || hasSeveralSentences(newer)) ? 'both' : 'same';
  }
  const found = contradiction(ours, theirs, newer.revises);
  if (found === 'plain' && !mayHoldMore) return 'replaces';
  return found || differsInValue(ours, theirs) ? 'unsure' : 'both';
}

export const wordJudge: Judge = { compare: async (pairs) => pairs.map(verdictByWords) };
