import type { Note } from '../../notes/note.js';
import type { Page } from '../../notes/page.js';
import type { MemoryReader } from '../../notes/reader.js';
import { deleteMemoryVectors, digestsWithVectors, saveMemoryVectors } from '../../storage/memory-vectors.js';
import { countMessagesWithVectors, deleteMessageVectors, saveMessageVectors } from '../../storage/message-vectors.js';
import type { PassageVector } from '../../storage/passage-vector.js';
import {
  addVectorJobs,
  countProseAfter,
  countVectorJobs,
  finishVectorJob,
  nextVectorJobs,
  restartVectorJobs,
} from '../../storage/vector-jobs.js';
import { yieldToEventLoop } from '../../util/time.js';
import { memoryTexts, pruneMemoryVectors, textOf } from './memory-texts.js';
import { passagesOf } from './passages.js';
import { STORED_MODEL } from './stored-model.js';
import { pack } from './vectors.js';

/** How many texts are stored in one transaction, which is the most work that a crash can lose. */
const BATCH_TEXTS = 32;

/** Gives vectors to the texts that have none. The database says what is left to do, so it resumes after any stop. */
export class Indexer {
  /** The notes, pages and task records that lack vectors, and the result of `memoryTexts` that they were taken from. */
  private memory: { all: unknown; waiting: Map<string, Note | Page> } | undefined;
  private mayHaveStale = false;

  constructor(
    private readonly store: MemoryReader,
    private readonly modelName: string,
    private readonly embed: (texts: string[]) => Promise<Float32Array[]>,
  ) {}

  /** False after a change of the setting, until the new model has loaded. */
  get hasSwitchedModel(): boolean {
    return this.store.db.state(STORED_MODEL.name) === this.modelName;
  }

  /** Call it once the model has loaded. Only then are another model's vectors deleted, so a mistyped name loses nothing. */
  switchToModel(fingerprint: string): void {
    const { db } = this.store;
    const isNew = db.state(STORED_MODEL.fingerprint) !== fingerprint;
    if (this.hasSwitchedModel && !isNew) return;
    db.transaction(() => {
      if (isNew) {
        deleteMessageVectors(db);
        deleteMemoryVectors(db, digestsWithVectors(db));
        restartVectorJobs(db);
      }
      db.setState(STORED_MODEL.name, this.modelName);
      db.setState(STORED_MODEL.fingerprint, fingerprint);
    });
    this.memory = undefined;
  }

  counts(): { waiting: number; indexed: number } {
    const { db } = this.store;
    const inMemory = memoryTexts(this.store).size;
    if (!this.hasSwitchedModel) return { waiting: inMemory + countProseAfter(db, 0), indexed: 0 };
    const { size } = this.waitingInMemory();
    return { waiting: size + countVectorJobs(db), indexed: inMemory - size + countMessagesWithVectors(db) };
  }

  /** Does one batch, and returns whether there was one. Notes go first, since they are few and worth most. */
  async step(): Promise<boolean> {
    while (addVectorJobs(this.store.db)) await yieldToEventLoop();
    return (await this.indexMemory()) || this.indexMessages();
  }

  private waitingInMemory(): Map<string, Note | Page> {
    const all = memoryTexts(this.store);
    if (this.memory?.all !== all) {
      const done = new Set(digestsWithVectors(this.store.db));
      this.memory = { all, waiting: new Map([...all].filter(([digest]) => !done.has(digest))) };
      this.mayHaveStale = true;
    }
    return this.memory.waiting;
  }

  private async vectorsOf(text: string, speaker: string | null = null): Promise<PassageVector[]> {
    const spans = passagesOf(text);
    const label = speaker ? `${speaker}: ` : '';
    const vectors = await this.embed(spans.map(({ start, end }) => label + text.slice(start, end)));
    return spans.map((span, at) => ({ ...span, vector: pack(vectors[at] as Float32Array) }));
  }

  private async indexMemory(): Promise<boolean> {
    const { store } = this;
    const batch = [...this.waitingInMemory()].slice(0, BATCH_TEXTS);
    if (this.mayHaveStale) pruneMemoryVectors(store);
    this.mayHaveStale = false;
    if (batch.length === 0) return false;
    const made = new Map<string, PassageVector[]>();
    for (const [digest, item] of batch) made.set(digest, await this.vectorsOf(textOf(item)));
    store.db.transaction(() => {
      // A text may have been erased while its vectors were being made.
      for (const [digest, passages] of made)
        if (memoryTexts(store).has(digest)) saveMemoryVectors(store.db, digest, passages);
    });
    for (const digest of made.keys()) this.memory?.waiting.delete(digest);
    return true;
  }

  private async indexMessages(): Promise<boolean> {
    const { db } = this.store;
    const batch = nextVectorJobs(db, BATCH_TEXTS);
    if (batch.length === 0) return false;
    const made: PassageVector[][] = [];
    for (const { text, speaker } of batch) made.push(await this.vectorsOf(text, speaker));
    db.transaction(() => {
      for (const [at, message] of batch.entries())
        if (finishVectorJob(db, message)) saveMessageVectors(db, message.pk, made[at] ?? []);
    });
    return true;
  }
}
