import { readdirSync } from 'node:fs';
import type { Call } from '../../api/invoke.js';
import type { ContextWriter } from '../../context/assembler.js';
import type { Recall, UsageCounter } from '../../context/usage.js';
import type { Bytes } from '../../ingest/compression.js';
import type { Scope } from '../../notes/layout.js';
import type { Nearest, NearestRequest } from '../../search/vector/protocol.js';
import type { SearchModels } from '../../search/vector/search.js';
import type { Database } from '../../storage/database.js';
import { hasUnreadMessages } from '../../storage/sessions/context.js';
import { explain } from '../../util/errors.js';
import { isAbsent } from '../../util/files.js';
import { LATE, within } from '../../util/time.js';
import type { Channel } from '../channel.js';
import type { WriterFunctions, WriterState } from '../protocol.js';
import type { Outbox } from './outbox.js';

/** How long a hook waits for work that then goes on without it. */
const PATIENCE_MS = 600;
/** The writer keeps a model's deadline itself, and reports a miss. This much more allows for its answer. */
const ANSWER_MS = 50;

const AT_START: WriterState = {
  hasBulkWork: false,
  hasChangedTranscripts: false,
  hasUnwrittenSummaries: false,
  chooseDeadlineMs: null,
  embeddings: null,
};

/** The writer as the serving thread uses it. Only `invoke` waits for it without a limit. */
export class WriterClient implements ContextWriter, SearchModels, UsageCounter {
  private state = AT_START;
  /** Each ends a wait that bulk work would prolong. */
  private readonly waits = new Set<() => void>();
  private readonly uploads = new Map<number, AsyncIterator<Uint8Array>>();
  private uploadCount = 0;

  constructor(
    private readonly writer: Channel<WriterFunctions, object>,
    private readonly outbox: Outbox,
    private readonly db: Database,
    private readonly spool: string,
  ) {}

  setState(state: WriterState): void {
    this.state = state;
    if (state.hasBulkWork) for (const end of this.waits) end();
  }

  async invoke(call: Call, body?: Bytes): Promise<unknown> {
    void this.outbox.flush();
    if (!body) return this.writer.invoke(call, undefined);
    const upload = ++this.uploadCount;
    const chunks = body[Symbol.asyncIterator]();
    this.uploads.set(upload, chunks);
    try {
      return await this.writer.invoke(call, upload);
    } finally {
      this.uploads.delete(upload);
      // Not awaited, since it follows the chunks that were asked for ahead, which a slow client may never send.
      chunks.return?.().catch(() => undefined);
    }
  }

  async nextChunk(upload: number): Promise<Uint8Array | undefined> {
    return (await this.uploads.get(upload)?.next())?.value;
  }

  drainSpool(): Promise<void> {
    void this.outbox.flush();
    return this.waitBriefly(this.writer.drainSpool());
  }

  async learnLatest(project: string | null): Promise<void> {
    // In the order in which a transcript passes through them, so that one which moves on meanwhile is still seen.
    const hasNews = this.hasHandOvers() || this.state.hasChangedTranscripts || hasUnreadMessages(this.db, project);
    if (!hasNews || this.state.hasBulkWork) return;
    void this.outbox.flush();
    await this.waitBriefly(this.writer.learnLatest(project));
  }

  async flushSummaries(): Promise<void> {
    if (this.state.hasUnwrittenSummaries) await this.waitBriefly(this.writer.flushSummaries());
  }

  async chooseNotes(goal: string, scopes: Scope[], patienceMs = Infinity): Promise<string[] | undefined> {
    const { chooseDeadlineMs } = this.state;
    if (chooseDeadlineMs === null || !goal.trim()) return undefined;
    const ids = await within(Math.min(patienceMs, chooseDeadlineMs), this.writer.chooseNotes(goal, scopes));
    return ids === LATE ? undefined : ids;
  }

  get isOn(): boolean {
    return this.state.embeddings !== null;
  }

  get hasReranker(): boolean {
    return this.state.embeddings?.hasReranker ?? false;
  }

  nearest(request: NearestRequest): Promise<Nearest | null> {
    return this.fromModel(this.writer.nearest(request));
  }

  score(q: string, passages: string[]): Promise<number[] | null> {
    return this.fromModel(this.writer.score(q, passages));
  }

  rewatchTranscripts(): void {
    this.outbox.next.hasSessionStarted = true;
  }

  countRead(project: string | null | undefined): void {
    this.outbox.next.reads.push(project);
  }

  countRecalls(recalls: Recall[]): void {
    if (recalls.length > 0) this.outbox.next.recalls.push(...recalls);
  }

  private hasHandOvers(): boolean {
    try {
      return readdirSync(this.spool).length > 0;
    } catch (error) {
      return !isAbsent(error);
    }
  }

  private async fromModel<Result>(work: Promise<Result | null>): Promise<Result | null> {
    const result = await within((this.state.embeddings?.deadlineMs ?? 0) + ANSWER_MS, work);
    return result === LATE ? null : result;
  }

  /** Waits until the work is done, patience runs out, or the writer takes up bulk work. */
  private async waitBriefly(work: Promise<void>): Promise<void> {
    // Work that a full disk stops is done later, and the hook gets its answer all the same.
    const done = work.catch((error: unknown) => {
      if (explain(error).code !== 'storage_failed') throw error;
    });
    let end = (): void => undefined;
    const interrupted = new Promise<void>((resolve) => {
      end = resolve;
    });
    if (this.state.hasBulkWork) end();
    this.waits.add(end);
    await within(PATIENCE_MS, Promise.race([done, interrupted])).finally(() => this.waits.delete(end));
  }
}
