import { ModelFailure } from '../llm/failure.js';
import type { Model } from '../llm/model.js';
import type { MemoryStore } from '../notes/store.js';
import type { Embeddings } from '../search/vector/embeddings.js';
import { completeJob, resetAttempts } from '../storage/jobs/jobs.js';
import { lastReadMessages } from '../storage/messages/extraction.js';
import { unreadMessages } from '../storage/messages/messages.js';
import type { Message } from '../storage/messages/types.js';
import { advanceWatermark, readPositionsOf } from '../storage/sessions/read-positions.js';
import { getSession, type Session } from '../storage/sessions/sessions.js';
import type { BulkWork } from '../util/bulk-work.js';
import { timeSlicer } from '../util/pace.js';
import { commitRound } from './commit.js';
import { findByMeaning } from './compare/by-meaning.js';
import { compare, type Verdicts } from './compare/compare.js';
import { modelJudge } from './compare/model-judge.js';
import { wordJudge } from './compare/word-judge.js';
import { messagesIn } from './digest.js';
import { embedWith } from './embed.js';
import type { Extraction, Extractor, Proposed } from './extractors/extractor.js';
import { proposeByRules, rulesExtractor } from './extractors/rules/index.js';
import type { Statement } from './proposal.js';
import type { Receipt } from './receipt.js';
import { applyRequests } from './requests.js';
import { unlearnRewound } from './rewound.js';
import { ExtractionRun } from './run.js';
import { summarize } from './summary.js';
import { type Task, tasksOf, withTasks } from './tasks.js';
import type { ValidationBatch } from './validate/batch.js';

// How a session becomes memory:
//
//   messages -> digest -> propose -> validate -> compare -> reconcile -> commit

export interface PipelineDependencies {
  store: MemoryStore;
  model: Model;
  embeddings: Pick<Embeddings, 'isOn' | 'embed'>;
  bulkWork: Pick<BulkWork, 'begin' | 'run'>;
  /** The one that the settings ask for now. */
  extractor(): Extractor;
}

/** A failure among this many messages before the watermark may be mended in the unread ones. */
const LOOK_BACK_MESSAGES = 50;

/** What the next round reads, and with which extractor. */
interface Unread {
  session: Session;
  /** Each call starts again at the first unread message. */
  messages(): Iterable<Message>;
  /** How much of the first of them was read before. */
  offset: number;
  extractor: Extractor;
  byModel: boolean;
}

/** Reads a session from its watermark to its end. Each round commits its notes, the receipt and the watermark as one. */
export function learnFrom(dependencies: PipelineDependencies, id: string, signal: AbortSignal): Promise<Receipt> {
  return new Pipeline(dependencies, id, signal).readToEnd();
}

class Pipeline {
  private readonly store: MemoryStore;
  private readonly run: ExtractionRun;
  /** Lets a cancel and other writes through during a long session. */
  private readonly pace = timeSlicer();
  private readSoFar = 0;

  constructor(
    private readonly dependencies: PipelineDependencies,
    private readonly sessionId: string,
    private readonly signal: AbortSignal,
  ) {
    this.store = dependencies.store;
    this.run = new ExtractionRun(this.store, dependencies.extractor().name);
  }

  async readToEnd(): Promise<Receipt> {
    // 1. Find the unread messages.
    for (let unread = this.nextUnread(); unread; unread = this.nextUnread()) {
      // 2. Digest them, and propose notes and task records.
      const extraction = await this.propose(unread);
      // 3. Validate the proposals.
      const validation = await this.validate(unread, extraction);
      // 4. Compare the valid ones with the notes.
      const verdicts = await this.compare(unread, validation.statements);
      // 5. Reconcile and commit.
      this.commit(unread, extraction, validation, verdicts);
      this.addTaskRecords(unread, validation.tasks);
      this.readSoFar += extraction.messages.length;
      await this.pace();
    }
    // 6. Write the session's summary.
    const session = getSession(this.store.db, this.sessionId);
    summarize(this.store, session);
    completeJob(this.store.db, session);
    return this.run.receipt.current;
  }

  private nextUnread(): Unread | undefined {
    const { store, model } = this.dependencies;
    this.signal.throwIfAborted();
    // Before any call, so that nothing is paid for that could not be kept.
    store.assertWritable();
    const session = getSession(store.db, this.sessionId);
    unlearnRewound(store, session);
    const { historyUpTo, partlyRead } = readPositionsOf(store.db, session);
    const isHistory = historyUpTo > session.watermark;
    const messages = (): Iterable<Message> => unreadMessages(store.db, session, isHistory ? historyUpTo : undefined);
    const [first] = messages();
    if (!first) return undefined;
    // Rules read imported history even when a model is set.
    const extractor = isHistory && model.isOn ? rulesExtractor : this.dependencies.extractor();
    return { session, messages, offset: partlyRead, extractor, byModel: extractor.name === 'model' };
  }

  private async propose({ session, messages, offset, extractor, byModel }: Unread): Promise<Extraction> {
    const { store, run, signal } = this;
    if (byModel) applyRequests(run, session, this.dependencies.bulkWork);
    const extraction = await extractor.extract({
      session,
      unread: messages,
      justRead: () => lastReadMessages(store.db, session, LOOK_BACK_MESSAGES),
      offset,
      readSoFar: this.readSoFar,
      notes: byModel ? run.notesFor(session) : [],
      job: run.job,
      signal,
    });
    signal.throwIfAborted();
    return extraction;
  }

  /** What is rejected goes back to the extractor once, with its reason. */
  private async validate({ session, byModel }: Unread, extraction: Extraction): Promise<ValidationBatch> {
    const validation = this.run.validationOf(session, [...extraction.earlier, ...messagesIn(extraction)]);
    await validation.checkAll(extraction, this.pace);
    if (extraction.revise && validation.sentBack.length > 0) {
      const revised = await extraction.revise(validation.sentBack).catch(nothingAfterFailure);
      await validation.checkAll(revised, this.pace);
    }
    if (byModel) {
      // Rules applied each "forget that" before the model had learned what it points to, so it is applied again.
      const { proposals } = proposeByRules(extraction.messages);
      validation.check(proposals.filter(({ op, body }) => op === 'forget' && !body));
    }
    return validation;
  }

  private async compare({ session, byModel }: Unread, statements: Statement[]): Promise<Verdicts> {
    const { run, signal } = this;
    const { store, model, embeddings } = this.dependencies;
    const judge = byModel ? modelJudge(model, { job: run.job, purpose: 'extract', signal }) : wordJudge;
    // A judge that goes by words could say nothing of notes that share none.
    const byMeaning = byModel ? findByMeaning(store.db, embedWith(embeddings, signal)) : undefined;
    const verdicts = await compare(statements, () => run.notesFor(session), judge, byMeaning);
    signal.throwIfAborted();
    return verdicts;
  }

  private commit(unread: Unread, extraction: Extraction, validation: ValidationBatch, verdicts: Verdicts): void {
    const { run, store } = this;
    const { session, extractor, byModel } = unread;
    const { messages, partial, passedOver } = extraction;
    const saveProgress = (): void => {
      advanceWatermark(store.db, session, {
        watermark: messages.at(-1)?.pk,
        partlyRead: partial?.offset ?? 0,
        byModel,
      });
      resetAttempts(store.db, session);
    };
    run.receipt.addRound(
      extractor.name,
      messages,
      byModel ? this.dependencies.model.spend.usageOfJob(run.job) : undefined,
    );
    commitRound(run, { session, read: messagesIn(extraction), passedOver, validation, verdicts, saveProgress });
  }

  /** A session that is read from its start loses its earlier task records. */
  private addTaskRecords({ session, offset }: Unread, tasks: Task[]): void {
    if (tasks.length === 0) return;
    const known = session.watermark > 0 || offset > 0 ? tasksOf(this.store, session) : [];
    summarize(this.store, session, withTasks(known, tasks));
  }
}

/** The first answer was paid for, so a second try that fails must not undo it. */
function nothingAfterFailure(error: unknown): Proposed {
  if (error instanceof ModelFailure) return { proposals: [], tasks: [] };
  throw error;
}
