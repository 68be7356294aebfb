import { z } from 'zod';
import { verdictByWords } from '../../learn/compare/word-judge.js';
import { promptSection } from '../../learn/extractors/model.js';
import { ForgottenStatements } from '../../learn/forgotten.js';
import { MAX_BODY_CHARS } from '../../learn/validate/body.js';
import { missingFrom, namesIn } from '../../learn/validate/names.js';
import { locateQuote } from '../../learn/validate/quotes.js';
import { followsFrom, isRelatedTo, readsAsOrder, secretIn } from '../../learn/validate/wording.js';
import { Conversation } from '../../llm/conversation.js';
import { loadPrompt } from '../../llm/load-prompt.js';
import { type Evidence, isReplaceable, type Note, newNote } from '../../notes/note.js';
import { renderNotesForModel } from '../../notes/note-prompt.js';
import { UnreadableError } from '../../projects/checkout.js';
import { addMessage } from '../../storage/messages/insert.js';
import { saveSession } from '../../storage/sessions/sessions.js';
import { clip, oneLine, truncateMiddle } from '../../text/strings.js';
import { isDirective } from '../../text/words.js';
import { unique } from '../../util/collections.js';
import { digest } from '../../util/ids.js';
import { warnOfConflict } from '../records.js';
import { editableNote } from './merge-and-retire.js';
import { countStep, type ScopeContext } from './scope-context.js';

// A dream may look into the repository once, to check a note or to add a fact that notes lack.

const MAX_LOOKUPS = 8;
const MAX_FACTS = 5;
const RESULT_CHARS = 6000;
const OVERVIEW_BYTES = 3000;
const NOTES_BYTES = 12_000;
const MAX_QUOTE_CHARS = 1000;
const MAX_TOKENS = 2048;

export const lookups = z
  .array(z.object({ op: z.enum(['read', 'grep']), for: z.string() }))
  .default([])
  .catch([]);

const fact = z.object({
  note: z.string().nullable().default(null),
  path: z.string(),
  quote: z.string(),
  body: z.string(),
});
const answer = z.object({ facts: z.array(fact).default([]) });

function describeUnreadable(error: unknown): string {
  if (error instanceof UnreadableError) return `(${error.message})`;
  throw error;
}

/** The upper levels of the repository, and what its instruction files already say. */
export async function repositoryOverview({ work, scope }: ScopeContext, maxBytes: number): Promise<string[]> {
  const checkout = work.checkoutOf(scope.project);
  if (!checkout.exists) return ['There is no repository to look into.'];
  const files = await checkout.files().catch(() => new Set<string>());
  const upper = unique([...files].map((path) => path.replace(/^([^/]*\/[^/]*\/).*/, '$1')));
  const bytes = Math.min(OVERVIEW_BYTES, maxBytes);
  return [
    ...promptSection('repository', truncateMiddle(upper.join(' '), bytes)),
    ...promptSection('instruction-files', await checkout.instructions(bytes)),
  ];
}

/** Stores lines of a file as a message, so that a note from the code has a quote that can be checked like any other. */
function citeFile({ work: { store, draft }, scope }: ScopeContext, path: string, quote: string): Evidence {
  const id = `repository-${digest(scope.project ?? '', 8)}`;
  const text = `${path}\n${quote}`;
  const message = { id: digest(text, 12), role: 'tool', origin: 'tool', line: 0, text } as const;
  store.db.transaction(() => {
    const facts = { id, ...scope, subagent: null, agent: 'dreamd', format: 'dreamd', scripted: 1, learn: 0 } as const;
    addMessage(store.db, saveSession(store.db, facts, draft.now), message, draft.now);
  });
  return { session: id, message: message.id, quote, at: draft.now };
}

/** A file can correct a fact, but not a person's rule or preference. */
const mayBeCorrectedByCode = (note: Note): boolean =>
  note.type !== 'user' && note.type !== 'feedback' && !isDirective(note.body) && isReplaceable(note);

/** Returns why the fact was refused, or nothing. */
async function draftFact(
  context: ScopeContext,
  { path, ...given }: z.output<typeof fact>,
): Promise<string | undefined> {
  const { work, scope } = context;
  const { draft, dream, store } = work;
  const note = editableNote(context, given.note ?? '');
  const body = oneLine(given.body);
  if (given.note && !note) return 'it names no note of this scope that a dream may change';
  const file = await work
    .checkoutOf(scope.project)
    .read(path)
    .catch((error: unknown) => void describeUnreadable(error));
  const quote = given.quote.length <= MAX_QUOTE_CHARS ? locateQuote(file ?? '', given.quote) : undefined;
  if (file === undefined || quote === undefined) return 'its quote is not in a tracked file';
  if (note && !(isRelatedTo(`${path} ${quote}`, note) && isRelatedTo(body, note))) return 'it is not about that note';
  if (note && !mayBeCorrectedByCode(note)) {
    warnOfConflict(dream, `Memory ${note.id} seems to disagree with ${clip(path, 200)}. It is still served.`);
    return undefined;
  }
  const cited = `${note?.body ?? ''}\n${path}\n${quote}`;
  if (readsAsOrder(body) || readsAsOrder(quote)) return 'a file cannot ground an instruction';
  if (body.length > MAX_BODY_CHARS.fact || !followsFrom(body, cited) || missingFrom(cited, namesIn(body)))
    return 'its body does not follow from its quote';
  if (secretIn(body) || new ForgottenStatements(store, scope).covers(body))
    return 'it holds a secret, or was forgotten';
  if (work.visibleFrom(scope).some((older) => verdictByWords({ newer: { body, revises: null }, older }) === 'same'))
    return 'a note says that already';
  const fields = { author: 'agent', type: 'project', learned: true, basis: 'lesson', cues: note?.cues ?? [] } as const;
  const found = draft.put(newNote(scope, body, draft.now, { ...fields, evidence: [citeFile(context, path, quote)] }));
  if (note) draft.replace(note, found, found.id);
  return undefined;
}

export async function lookInRepository(
  context: ScopeContext,
  wanted: z.output<typeof lookups>,
  room: number,
): Promise<void> {
  const { work, model, call, scope, counts } = context;
  const checkout = work.checkoutOf(scope.project);
  if (wanted.length === 0 || !checkout.exists) return;
  const results: string[] = [];
  for (const { op, for: subject } of wanted.slice(0, MAX_LOOKUPS)) {
    const found = await (op === 'read' ? checkout.read(subject) : checkout.grep(subject)).catch(describeUnreadable);
    const chars = Math.floor(Math.min(RESULT_CHARS, room / 2 / MAX_LOOKUPS));
    results.push(
      ...promptSection('result', `${op} ${clip(subject, 200)}\n${truncateMiddle(found, chars) || 'Nothing found.'}`),
    );
  }
  const question = [
    renderNotesForModel(work.visibleFrom(scope), results.join('\n'), Math.min(NOTES_BYTES, room / 4)),
    ...results,
  ];
  const conversation = new Conversation(model, call, { system: loadPrompt('repository', 'dream') });
  const { facts } = await conversation.askFor(answer, question.join('\n\n'), MAX_TOKENS);
  counts.modelCalls++;
  for (const item of facts.slice(0, MAX_FACTS))
    countStep(context, 'a fact from the repository', await draftFact(context, item));
}
