import { type Scope, sameScope } from '../../notes/layout.js';
import { isProtected, isReplaceable, type Note } from '../../notes/note.js';
import { countShared } from '../../text/words.js';
import type { Refusal, Statement } from '../proposal.js';
import { type Cited, isFromPerson, personsWords } from './citations.js';
import { isRelatedTo, isWithdrawal, reverses, termsIn } from './wording.js';

// The checks of a proposal against its target: the note that it would confirm, replace or forget.

function objectionToConfirming(target: Note, body: string, cited: Cited[]): Refusal | undefined {
  const quotes = cited.map(({ quote }) => quote);
  const targetQuotes = target.evidence.map(({ quote }) => quote);
  if (!isRelatedTo(quotes.join('\n'), { body: target.body, cues: [...target.cues, ...targetQuotes] }))
    return { reason: 'no quote says that note again' };
  if (quotes.some((quote) => reverses(target.body, quote))) return { reason: 'its quote says the opposite' };
  if (!body) return undefined;
  const before = termsIn(target.body);
  if (countShared(before, termsIn(body)) < before.size / 2 || reverses(body, target.body))
    return {
      reason: 'its body leaves out most of the note that it confirms: give no body, or add it as a note of its own',
    };
  return undefined;
}

/** The quotes from messages that the note did not itself come from. */
const newQuotes = (target: Note, cited: Cited[]): Cited[] =>
  cited.filter(
    ({ session, message }) =>
      !target.evidence.some((item) => item.session === session.id && item.message === message.id),
  );

function objectionToForgetting(target: Note, cited: Cited[]): Refusal | undefined {
  if (isProtected(target)) return { reason: 'that note is pinned or hand-written', isFinal: true };
  const isWithdrawn = newQuotes(target, cited).some(
    (item) => isFromPerson(item) && isWithdrawal(item.quote) && isRelatedTo(item.quote, target),
  );
  return isWithdrawn ? undefined : { reason: "no later quote of the person's withdraws that note" };
}

function objectionToReplacing(target: Note, { body, certainty }: Statement, cited: Cited[]): Refusal | undefined {
  if (certainty === 'observation')
    return isReplaceable(target) && isRelatedTo(body, target)
      ? undefined
      : { reason: 'that note is on another subject' };
  return isRelatedTo(personsWords(newQuotes(target, cited)), target)
    ? undefined
    : { reason: "no later words of the person's are about that note: add this one beside it" };
}

export function objectionToTarget(speaker: Scope, statement: Statement, cited: Cited[]): Refusal | undefined {
  const { op, body, certainty, at, target } = statement;
  if (!target) return undefined;
  const isAgentsOwn = target.author === 'agent' && sameScope(target, speaker);
  if (certainty === 'observation' && !isAgentsOwn)
    return { reason: "only the person's own words change a note of theirs", isFinal: true };
  if (op === 'confirm') return objectionToConfirming(target, body, cited);
  if (target.saidAt > at) return { reason: 'that note was said later', isFinal: true };
  return op === 'forget' ? objectionToForgetting(target, cited) : objectionToReplacing(target, statement, cited);
}
