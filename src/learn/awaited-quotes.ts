import type { Draft } from '../notes/draft.js';
import { visibleScopes } from '../notes/layout.js';
import { isSuggestion, type Note } from '../notes/note.js';
import type { MemoryStore } from '../notes/store.js';
import type { Message } from '../storage/messages/types.js';
import { typedMessagesWith } from '../storage/messages/validation.js';
import { getSession } from '../storage/sessions/sessions.js';
import { REDACTED } from '../text/redact.js';
import { isDirective } from '../text/words.js';
import { BY_WORDS, type Verdicts } from './compare/compare.js';
import { wholeSentence } from './extractors/rules/sentences.js';
import { ForgottenStatements } from './forgotten.js';
import { draftChanges } from './note-changes.js';
import { isRefusal, proposalOf } from './proposal.js';
import { reconcile } from './reconcile/reconcile.js';
import { validate } from './validate/validate.js';

/** An agent chose the sentence, and must not decide by that which notes are removed. */
const NEVER_REPLACES: Verdicts = {
  ...BY_WORDS,
  of: (pair) => (BY_WORDS.of(pair) === 'replaces' ? 'unsure' : BY_WORDS.of(pair)),
};

const withoutQuoteMarks = (quote: string): string =>
  quote
    .trim()
    .replace(/^["“「](.*)["”」]$/s, '$1')
    .replace(/[.!。！]+$/, '');

/** The agent's notes that wait for a quote which is in one of these messages. */
export const awaitingAny = (notes: Note[], messages: Message[]): Note[] =>
  notes.filter(
    ({ awaits }) =>
      awaits && messages.some(({ origin, text }) => origin === 'human' && text.includes(withoutQuoteMarks(awaits))),
  );

/**
 * Looks for the sentence that each of an agent's notes gave as the user's. One that a person typed, whole and in
 * that project, becomes a note of the person's, which takes the place of the agent's.
 */
export function confirmQuotes(store: MemoryStore, draft: Draft, observations: Note[]): Note[] {
  return observations.flatMap((observation) => {
    const wanted = withoutQuoteMarks(observation.awaits ?? '');
    if (!wanted || wanted.includes(REDACTED)) return [];
    const [found] = typedMessagesWith(store.db, [observation.project], wanted).flatMap((message) => {
      const quote = wholeSentence(message.text, wanted);
      return quote ? { message, quote } : [];
    });
    if (!found) return [];

    const { message, quote } = found;
    const scopes = visibleScopes(observation);
    const notesNow = (): Note[] =>
      draft
        .applyTo([...store.catalog.notes(scopes), ...store.catalog.pendingNotes(scopes).filter(isSuggestion)])
        .filter(({ id }) => id !== observation.id);
    const sources = new Map([[message.pk, { session: getSession(store.db, message.sessionId), message }]]);
    const memory = { speaker: observation, notes: notesNow(), now: draft.now };
    const statement = validate(
      { ...memory, db: store.db, sources, forgotten: new ForgottenStatements(store, observation) },
      proposalOf({
        body: quote,
        type: isDirective(quote) ? 'feedback' : observation.type,
        reach: 'project',
        evidence: [{ message: message.pk, quote }],
      }),
    );
    if (isRefusal(statement)) return [];
    const { changes, outcomes } = reconcile(memory, [statement], NEVER_REPLACES);
    draftChanges(draft, changes);
    const kept = notesNow().find(({ id }) => outcomes.some((outcome) => 'ids' in outcome && outcome.ids[0] === id));
    if (kept) draft.merge(observation, kept, kept.id);
    return kept ?? [];
  });
}
