import type { Statement } from '../engines/engine.js';
import { claimOf } from '../engines/rules/claim.js';
import { lacking } from '../engines/rules/relation.js';
import { wholeSentence } from '../engines/rules/whole-sentence.js';
import type { Draft } from '../memory/draft.js';
import { visibleScopes } from '../memory/layout.js';
import type { Note } from '../memory/note.js';
import type { MemoryStore } from '../memory/store.js';
import { absoluteDates } from '../text/dates.js';
import { REDACTED } from '../text/redact.js';
import { isDirective } from '../text/words.js';
import type { Message } from '../transcripts/message.js';
import { Learner } from './learner.js';
import { typedMessagesWith } from './verify.js';

const bare = (quote: string): string =>
  quote
    .trim()
    .replace(/^["“「](.*)["”」]$/s, '$1')
    .replace(/[.!。！]+$/, '');

/** Notes of an agent whose quote is in one of these messages. */
export const awaitingAny = (notes: Note[], messages: Message[]): Note[] =>
  notes.filter(
    ({ awaits }) => awaits && messages.some(({ origin, text }) => origin === 'human' && text.includes(bare(awaits))),
  );

/**
 * Looks for the sentence that each of an agent's notes gave as the user's. One that a person typed, whole and in
 * that project, becomes a note of the person's. The agent's wording stays its own, unless it adds nothing.
 */
export function confirmQuotes(store: MemoryStore, draft: Draft, observations: Note[]): Note[] {
  return observations.flatMap((observation) => {
    const wanted = bare(observation.awaits ?? '');
    if (!wanted || wanted.includes(REDACTED)) return [];
    const [found] = typedMessagesWith(store.db, [observation.project], wanted).flatMap((message) => {
      const quote = wholeSentence(message.text, wanted);
      return quote ? { message, quote } : [];
    });
    if (!found) return [];

    const { message, quote } = found;
    const body = absoluteDates(quote, new Date(message.timestamp));
    // The agent chooses neither the scope nor what is replaced.
    const type = isDirective(quote) ? 'feedback' : observation.type;
    const statement: Statement = {
      op: 'keep',
      message: message.id,
      quote,
      body,
      type,
      reach: 'project',
      revises: null,
      replacesNothing: true,
    };
    const notes = (): Note[] => draft.applyTo(store.catalog.notes(visibleScopes(observation)));
    const learner = new Learner(
      store,
      draft,
      observation,
      notes().filter(({ id }) => id !== observation.id),
    );
    const outcome = learner.keep(statement, [
      { session: message.sessionId, message: message.id, quote, at: message.timestamp },
    ]);
    const kept = 'ids' in outcome ? notes().find(({ id }) => id === outcome.ids[0]) : undefined;
    if (!kept) return [];
    if (lacking(claimOf(observation.body).all, claimOf(quote).all).length === 0)
      draft.merge(observation, kept, kept.id);
    else draft.put({ ...observation, awaits: null }, kept.id);
    return kept;
  });
}
