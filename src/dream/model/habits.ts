import { z } from 'zod';
import { proposalSchema, toProposal } from '../../learn/extractors/answer.js';
import { promptSection } from '../../learn/extractors/model.js';
import { isRefusal } from '../../learn/proposal.js';
import { Conversation } from '../../llm/conversation.js';
import { loadPrompt } from '../../llm/load-prompt.js';
import { sameScope, scopeFolder } from '../../notes/layout.js';
import { renderNotesForModel } from '../../notes/note-prompt.js';
import { refusedSuggestions } from '../../storage/journal/learning.js';
import { dayAt } from '../../text/dates.js';
import { byteLength, clip } from '../../text/strings.js';
import { draftStatements, validationIn } from '../proposals.js';
import { mergeNotes, retireNote } from './merge-and-retire.js';
import { lookInRepository, lookups, repositoryOverview } from './repository-facts.js';
import { countStep, dreamInstructions, type ScopeContext } from './scope-context.js';
import { type TranscriptInput, transcriptInput } from './transcript-input.js';

/** These bound what one dream over one scope can cost. What is left over waits for the next. */
const MAX_CALLS = 3;
const TYPED_BYTES = 48_000;
const NOTES_BYTES = 24_000;
const MAX_STEPS = 40;
const MAX_TOKENS = 8192;
const REFUSED_SHOWN = 20;
/** Past this, what a model removes or rewords in one scope waits for review, however well each step is grounded. */
const OVERWRITES = { min: 3, share: 1 / 4 };

const answer = z.object({
  operations: z.array(proposalSchema).default([]),
  merge: z
    .array(z.object({ note: z.string(), into: z.string() }))
    .default([])
    .catch([]),
  retire: z.array(z.string()).default([]).catch([]),
  look: lookups,
});

async function draftAnswer(
  context: ScopeContext,
  typed: TranscriptInput,
  given: z.output<typeof answer>,
): Promise<void> {
  const { work, scope } = context;
  const validation = validationIn(work, scope, typed.sources);
  await validation.checkAll({ proposals: given.operations.slice(0, MAX_STEPS).map(toProposal), tasks: [] }, () =>
    work.pace(),
  );
  for (const { reason } of validation.rejections) countStep(context, 'a proposal', reason);
  for (const outcome of draftStatements(work, scope, validation.statements).outcomes)
    countStep(context, 'a proposal', isRefusal(outcome) ? outcome.reason : undefined);
  for (const { note, into } of given.merge.slice(0, MAX_STEPS))
    countStep(context, 'a merge', mergeNotes(context, note, into));
  for (const id of given.retire.slice(0, MAX_STEPS)) countStep(context, 'a removal', retireNote(context, id));
}

/** Has the model read what the person typed beside the notes. Returns the pks of the messages that were new to it. */
export async function findHabitsByModel(context: ScopeContext): Promise<number[]> {
  const { work, model, call, scope, counts } = context;
  const system = `${loadPrompt('habits', 'dream')}\n\n${loadPrompt('operations', 'learn')}`;
  const room = Math.max(4000, model.promptBytes - byteLength(system));
  const served = work.snapshot.filter((note) => sameScope(note, scope) && !note.pending);
  const mayOverwrite = Math.floor(Math.max(OVERWRITES.min, served.length * OVERWRITES.share));
  const overwritten = (): number => {
    const bodies = new Map(work.allNotes().map(({ id, body }) => [id, body]));
    return served.filter(({ id, body }) => bodies.get(id) !== body).length;
  };
  const read = new Set<number>();
  for (let calls = 0, hasMore = true; hasMore && calls < MAX_CALLS; calls++) {
    const typed = transcriptInput(context, Math.min(TYPED_BYTES, room / 2), read);
    const notes = work.visibleFrom(scope);
    if (!typed.text && notes.length === 0) break;
    const question = [
      `Today is ${dayAt(work.draft.now)}. This is the memory of ${scope.project === null ? 'the person, across projects' : `the project ${scope.project}`}.`,
      renderNotesForModel(notes, `${work.dream.instructions ?? ''}\n${typed.text}`, Math.min(NOTES_BYTES, room / 4)),
      ...promptSection(
        'turned-down',
        refusedSuggestions(work.store.db, scope.project)
          .slice(0, REFUSED_SHOWN)
          .map((body) => `- ${clip(body, 120)}`)
          .join('\n'),
      ),
      ...promptSection('typed', typed.text),
      ...promptSection('rejected', typed.rejected),
      ...(calls === 0 ? await repositoryOverview(context, room / 10) : []),
      `Reword, replace, merge or retire at most ${Math.max(0, mayOverwrite - overwritten())} notes in all. Suggestions do not count.`,
      ...dreamInstructions(context),
    ];
    const given = await new Conversation(model, call, { system }).askFor(answer, question.join('\n\n'), MAX_TOKENS);
    counts.modelCalls++;
    await draftAnswer(context, typed, given);
    for (const pk of typed.unread) read.add(pk);
    if (calls === 0) await lookInRepository(context, given.look, room);
    hasMore = typed.hasMore;
  }
  if (overwritten() > mayOverwrite)
    work.reviewReasons.push(
      `The model would overwrite ${overwritten()} of the ${served.length} notes in memory/${scopeFolder(scope)}.`,
    );
  return [...read];
}
