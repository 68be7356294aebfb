import { recordRepeats, type SaidAgain } from '../context/repeats.js';
import { ModelFailure } from '../llm/failure.js';
import type { Model } from '../llm/model.js';
import { recordDisowned } from '../notes/forgotten.js';
import { type Scope, visibleScopes } from '../notes/layout.js';
import { isSuggestion, type Note } from '../notes/note.js';
import type { MemoryStore } from '../notes/store.js';
import type { Embeddings } from '../search/vector/embeddings.js';
import { completeJob, resetAttempts } from '../storage/jobs.js';
import type { Message } from '../storage/message.js';
import { lastReadMessages, unappliedRequests } from '../storage/messages/extraction.js';
import { advanceWatermark, markRequestsApplied, readPositionsOf } from '../storage/sessions/read-positions.js';
import { getSession, type Session, unreadMessages } from '../storage/sessions.js';
import { unique } from '../util/collections.js';
import { newId } from '../util/ids.js';
import { pacer } from '../util/pace.js';
import { awaitingAny, confirmQuotes } from './awaited-quotes.js';
import { draftChanges } from './changes.js';
import { findByMeaning } from './compare/by-meaning.js';
import { BY_WORDS, compare, type Verdicts } from './compare/compare.js';
import { modelJudge } from './compare/model.js';
import { wordJudge } from './compare/words.js';
import type { Extractor, Proposed } from './extractors/extractor.js';
import { asksExplicitly, proposeByRules, rulesExtractor } from './extractors/rules/index.js';
import { Forgotten } from './forgotten.js';
import { embedWith } from './meaning.js';
import type { Statement } from './proposal.js';
import { type Receipt, ReceiptWriter, type Rejection } from './receipt.js';
import { type Outcome, reconcile } from './reconcile.js';
import { unlearnRewound } from './rewound.js';
import { summarize } from './summary.js';
import { tasksOf, withTasks } from './tasks.js';
import { Validation } from './validate/validation.js';

// How a session becomes memory:
//
//   messages -> digest -> propose -> validate -> compare -> reconcile -> commit

export interface PipelineParts {
  store: MemoryStore;
  model: Model;
  embeddings: Embeddings;
  /** The one that the settings ask for now. */
  extractor(): Extractor;
}

/** One pass over a session. */
interface Run extends PipelineParts {
  id: string;
  job: string;
  receipt: ReceiptWriter;
}

const startRun = (parts: PipelineParts, id: string): Run => ({
  ...parts,
  id,
  job: newId('x'),
  receipt: new ReceiptWriter(parts.extractor().name, parts.store.draft().now),
});

/** The notes and suggestions that a speaker can see. */
function notesFor({ catalog }: MemoryStore, speaker: Scope): Note[] {
  const scopes = visibleScopes(speaker);
  return [...catalog.notes(scopes), ...catalog.pendingNotes(scopes).filter(isSuggestion)];
}

function validationOf(store: MemoryStore, session: Session, messages: Message[]): Validation {
  return new Validation(() => ({
    db: store.db,
    sources: new Map(messages.map((message) => [message.pk, { session, message }])),
    speaker: session,
    notes: notesFor(store, session),
    forgotten: new Forgotten(store, session),
  }));
}

/** Reads a session from its watermark to its end. Each round commits its notes, the receipt and the watermark as one. */
export async function learnFrom(parts: PipelineParts, id: string, signal: AbortSignal): Promise<Receipt> {
  const run = startRun(parts, id);
  const { store, model, job } = run;
  for (const pace = pacer(); ; await pace()) {
    signal.throwIfAborted();
    // Before any call, so that nothing is paid for that could not be kept.
    store.assertWritable();

    // 1. The messages. Rules read imported history even when a model is set.
    const session = getSession(store.db, id);
    unlearnRewound(store, session);
    const { historyUpTo, partlyRead } = readPositionsOf(store.db, session);
    const isHistory = historyUpTo > session.watermark;
    const unread = (): Iterable<Message> => unreadMessages(store.db, session, isHistory ? historyUpTo : undefined);
    const [first] = unread();
    if (!first) break;
    const extractor = isHistory && model.isOn ? rulesExtractor : run.extractor();
    const byModel = extractor.name === 'model';
    if (byModel) takeRequestsIn(run);

    // 2. Digest and propose.
    const notes = byModel ? notesFor(store, session) : [];
    const justRead = (): Message[] => lastReadMessages(store.db, session, 50);
    const extraction = await extractor.extract({ session, unread, justRead, offset: partlyRead, notes, job, signal });
    const { messages, partial, earlier } = extraction;
    const read = partial ? [...messages, partial.message] : messages;
    signal.throwIfAborted();

    // 3. Validate. What is rejected goes back once, with its reason.
    const validation = validationOf(store, session, [...earlier, ...read]);
    await validation.checkAll(extraction, pace);
    if (extraction.revise && validation.sentBack.length > 0) {
      const revised = await extraction.revise(validation.sentBack).catch(nothingAfterFailure);
      await validation.checkAll(revised, pace);
    }
    // When rules took a "forget that", the model had not yet learned what it points to.
    if (byModel)
      validation.check(proposeByRules(messages).proposals.filter(({ op, body }) => op === 'forget' && !body));

    // 4. Compare with the notes, where the words leave doubt.
    const judge = byModel ? modelJudge(model, { job, purpose: 'extract', signal }) : wordJudge;
    // A judge that goes by words could say nothing of notes that share none.
    const byMeaning = byModel ? findByMeaning(store.db, embedWith(run.embeddings, signal)) : undefined;
    const verdicts = await compare(validation.statements, () => notesFor(store, session), judge, byMeaning);
    signal.throwIfAborted();

    // 5. Reconcile and commit.
    run.receipt.addRound(extractor.name, messages, byModel ? model.spend.ofJob(job) : undefined);
    commit(run, session, { validation, verdicts, read, passedOver: extraction.passedOver }, () => {
      advanceWatermark(store.db, session, {
        watermark: messages.at(-1)?.pk,
        partlyRead: partial?.offset ?? 0,
        byModel,
      });
      resetAttempts(store.db, session);
    });
    const known = session.watermark > 0 || partlyRead > 0 ? tasksOf(store, session) : [];
    if (validation.tasks.length > 0) summarize(store, session, withTasks(known, validation.tasks));
  }
  const session = getSession(store.db, id);
  summarize(store, session);
  completeJob(store.db, session);
  return run.receipt.current;
}

/** The first answer was paid for, so a second try that fails must not undo it. */
function nothingAfterFailure(error: unknown): Proposed {
  if (error instanceof ModelFailure) return { proposals: [], tasks: [] };
  throw error;
}

interface Round {
  validation: Validation;
  verdicts: Verdicts;
  read: Message[];
  passedOver: Rejection[];
}

/** It never waits, so the notes that it reconciles with are those that it changes. */
function commit({ store, receipt }: Run, session: Session, round: Round, mark: () => void): void {
  const draft = store.draft();
  const statements = round.validation.stillStanding(() => new Forgotten(store, session));
  const memory = { speaker: session, notes: statements.length > 0 ? notesFor(store, session) : [], now: draft.now };
  const { changes, outcomes, disowned } = reconcile(memory, statements, round.verdicts);
  draftChanges(draft, changes);

  // An agent's `remember` may be waiting for words that the person typed in these messages.
  const inProject = store.catalog.scopes().filter(({ project }) => project === session.project);
  const confirmed = confirmQuotes(store, draft, awaitingAny(draft.applyTo(store.catalog.notes(inProject)), round.read));

  receipt.addRejections([...round.passedOver, ...round.validation.rejections]);
  receipt.addOutcomes(statements, outcomes, confirmed, round.read);
  receipt.settle((ids) => draft.applyTo(unique(ids).flatMap((id) => store.catalog.note(id) ?? [])));
  store.commit(draft.edits(), {
    cause: 'extract',
    source: session.id,
    alongside: (change) => {
      for (const item of disowned) recordDisowned(store.db, session, item);
      receipt.save(store.db, session, change?.id);
      mark();
    },
  });
  recordRepeats(store, saidAgain(memory.notes, statements, outcomes));
}

/** The notes, of those that were there before, that a person's statements came down to. */
function saidAgain(notes: Note[], statements: Statement[], outcomes: Outcome[]): SaidAgain[] {
  const known = new Map(notes.map((note) => [note.id, note]));
  return statements.flatMap(({ op, certainty, evidence }, at) => {
    const outcome = outcomes[at];
    const note = outcome && 'ids' in outcome ? known.get(outcome.ids[0] ?? '') : undefined;
    return note && op !== 'forget' && certainty !== 'observation' ? { note, evidence } : [];
  });
}

function takeRequestsIn(run: Run): void {
  const { db } = run.store;
  const session = getSession(db, run.id);
  const requests = unappliedRequests(db, session, asksExplicitly);
  if (requests.length === 0) return;
  const { proposals, passedOver } = proposeByRules(requests);
  const validation = validationOf(run.store, session, requests);
  // What is doubtful is left to the model.
  validation.check(proposals.filter(({ basis }) => basis !== 'possible'));
  run.receipt.addRound(rulesExtractor.name, []);
  commit(run, session, { validation, verdicts: BY_WORDS, read: requests, passedOver }, () =>
    markRequestsApplied(db, session, requests.at(-1)?.pk ?? 0),
  );
}

/** Rules take each "remember" and "forget" ahead of the model, which may be slow, down or at its cap. */
export const takeRequests = (parts: PipelineParts, id: string): void => takeRequestsIn(startRun(parts, id));
