import { isDeepStrictEqual } from 'node:util';
import type { Logger } from 'pino';
import type { Env, Home } from '../../config/home.js';
import { type EmbeddingSettings, embeddingSettingsIn, loadSettings, type Settings } from '../../config/settings.js';
import type { MemoryReader } from '../../notes/reader.js';
import { DreamdError, explain, messageOf } from '../../util/errors.js';
import { LATE, within } from '../../util/time.js';
import { Indexer } from './indexer.js';
import { LocalModel } from './local-model.js';
import { cacheFolder, modelLocation } from './model-paths.js';
import type { ModelSpec, Nearest, NearestRequest } from './protocol.js';

export interface EmbeddingsDependencies {
  store: MemoryReader;
  home: Home;
  env: Env;
  settings: Settings;
  log: Logger;
}

export interface EmbeddingsStatus {
  model: string | null;
  reranker: string | null;
  loaded: boolean;
  waiting: number;
  indexed: number;
  progress: string | null;
  heldUpBy: string | null;
}

interface Models {
  embedder: LocalModel;
  reranker: LocalModel | undefined;
  indexer: Indexer;
}

const LOOK_EVERY_MS = 2000;
const CALL_TEXTS = 16;
/** Long enough to load a model on a busy machine, and too short to hold up a dream for a download. */
const LOAD_WAIT_MS = 20_000;
/** The reranker starts no passage after this share of the deadline, so that its answer still arrives in time. */
const SCORING_SHARE = 0.7;

/** The local models, as the rest of the daemon sees them. While `embeddings.model` is off it does nothing at all. */
export class Embeddings {
  private settings: EmbeddingSettings;
  private models: Models | undefined;
  private timer: NodeJS.Timeout | undefined;
  private indexing: Promise<void> | undefined;
  private indexFailure: string | undefined;
  private readonly wasLate = { embedder: false, reranker: false };
  private readonly stopping: Promise<unknown>[] = [];
  private isStopped = false;

  constructor(private readonly dependencies: EmbeddingsDependencies) {
    this.settings = embeddingSettingsIn(dependencies.settings);
  }

  /** Whether a model is set. It may still fail to load. */
  get isOn(): boolean {
    return this.settings['embeddings.model'] !== 'off';
  }

  start(): void {
    if (!this.isOn || this.isStopped) return;
    const { 'embeddings.model': name, 'embeddings.reranker': reranker } = this.settings;
    const embedder = this.modelFor('embedder', name, (fingerprint) => indexer.switchToModel(fingerprint));
    const indexer = new Indexer(this.dependencies.store, name, (texts) => embedder.call('embed', texts));
    this.models = { embedder, indexer, reranker: reranker === 'off' ? undefined : this.modelFor('reranker', reranker) };
    this.timer = setInterval(() => this.index(), LOOK_EVERY_MS);
    this.index();
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    this.stopModels();
    await Promise.all([...this.stopping, this.indexing]);
  }

  /** Applies what config.yaml now says. */
  reload(): void {
    let settings: EmbeddingSettings;
    try {
      settings = embeddingSettingsIn(loadSettings(this.dependencies.home, this.dependencies.env));
    } catch {
      // The language model reads the same file, and warns of it.
      return;
    }
    if (isDeepStrictEqual(settings, this.settings)) return;
    this.stopModels();
    this.settings = settings;
    this.start();
  }

  /**
   * A unit vector for each text, of which about the first 250 words count. Unrelated texts have a cosine near 0 in any
   * model. Throws `unavailable` if the model is off, has failed or is still being downloaded.
   */
  async embed(texts: string[], signal?: AbortSignal): Promise<Float32Array[]> {
    const vectors: Float32Array[] = [];
    for (let at = 0; at < texts.length; at += CALL_TEXTS) {
      signal?.throwIfAborted();
      try {
        if (!this.models) throw new Error('embeddings.model is off');
        const { embedder } = this.models;
        if ((await within(LOAD_WAIT_MS, embedder.load())) === LATE) throw new Error('it has not loaded yet');
        vectors.push(...(await embedder.call('embed', texts.slice(at, at + CALL_TEXTS))));
      } catch (error) {
        throw new DreamdError('unavailable', `The embedding model cannot be used: ${messageOf(error)}.`, '');
      }
    }
    return vectors;
  }

  /** Null if the model is off, has failed, is late, or cannot read the query. */
  async nearest(request: NearestRequest): Promise<Nearest | null> {
    if (!this.models) return null;
    const { embedder, reranker } = this.models;
    // The two load side by side, once the first has installed the runtime.
    if (this.models.indexer.hasSwitchedModel) reranker?.load().catch(() => undefined);
    return this.inTime('embedder', embedder, embedder.call('nearest', request));
  }

  /** How long a search waits for each model. */
  get deadlineMs(): number {
    return this.settings['embeddings.deadline'];
  }

  get hasReranker(): boolean {
    return this.models?.reranker !== undefined;
  }

  /** The reranker's scores, for as many of the first passages as it had time for. */
  async score(q: string, passages: string[]): Promise<number[] | null> {
    const reranker = this.models?.reranker;
    if (!reranker) return null;
    const until = Date.now() + this.settings['embeddings.deadline'] * SCORING_SHARE;
    return this.inTime('reranker', reranker, reranker.call('score', { q, passages, until }));
  }

  status(): EmbeddingsStatus {
    const { embedder, reranker, indexer } = this.models ?? {};
    const counts = indexer?.counts() ?? { waiting: 0, indexed: 0 };
    if (counts.waiting > 0) this.index();
    return {
      model: embedder ? this.settings['embeddings.model'] : null,
      reranker: reranker ? this.settings['embeddings.reranker'] : null,
      loaded: embedder?.isLoaded ?? false,
      ...counts,
      progress: embedder?.progress ?? reranker?.progress ?? null,
      heldUpBy: embedder?.failure ?? this.indexFailure ?? null,
    };
  }

  warnings(): string[] {
    const { embedder, reranker } = this.models ?? {};
    const [model, second] = [this.settings['embeddings.model'], this.settings['embeddings.reranker']];
    const late = `did not answer within embeddings.deadline (${this.settings['embeddings.deadline']} ms)`;
    return [
      embedder?.failure &&
        `Search goes by words alone, since the embedding model ${model} failed: ${embedder.failure}.`,
      reranker?.failure && `Search is not reranked, since the reranker ${second} failed: ${reranker.failure}.`,
      this.wasLate.embedder && `The last search went by words alone, since the embedding model ${late}.`,
      this.wasLate.reranker && `The last search was not reranked, since the reranker ${late}.`,
      this.indexFailure && `New text gets no embeddings: ${this.indexFailure}`,
    ].filter((warning) => typeof warning === 'string');
  }

  private modelFor(role: ModelSpec['role'], name: string, onLoad?: (fingerprint: string) => void): LocalModel {
    const { home, env, log } = this.dependencies;
    const spec = {
      role,
      model: modelLocation(name, home, env),
      cache: cacheFolder(this.settings, home, env),
      database: home.database,
    };
    return new LocalModel({ spec, env, log, idleMs: this.settings['embeddings.idle'], ...(onLoad && { onLoad }) });
  }

  private stopModels(): void {
    clearInterval(this.timer);
    this.stopping.push(Promise.all([this.models?.embedder.stop(), this.models?.reranker?.stop()]));
    this.models = undefined;
    this.indexFailure = undefined;
    Object.assign(this.wasLate, { embedder: false, reranker: false });
  }

  private async inTime<Result>(
    role: ModelSpec['role'],
    model: LocalModel,
    work: Promise<Result>,
  ): Promise<Result | null> {
    // A download takes minutes, so nothing is gained by waiting for it.
    const isFetching = (model.progress ?? 'loading') !== 'loading';
    const result = await within(
      isFetching ? 0 : this.settings['embeddings.deadline'],
      work.catch(() => null),
    );
    this.wasLate[role] = result === LATE && !isFetching;
    return result === LATE ? null : result;
  }

  private index(): void {
    const { models } = this;
    if (!models || models.embedder.isBackingOff) return;
    this.indexing ??= this.indexAll(models).finally(() => {
      this.indexing = undefined;
    });
  }

  private async indexAll(models: Models): Promise<void> {
    const { embedder, indexer } = models;
    try {
      // With nothing to index too, so that a model is fetched when it is set, and a warning ends when its cause has.
      if (!indexer.hasSwitchedModel || embedder.failure) await embedder.load();
      while (this.models === models && (await indexer.step()));
      this.indexFailure = undefined;
    } catch (error) {
      if (this.models !== models || embedder.failure) return;
      if (!this.indexFailure) this.dependencies.log.error({ err: error }, 'cannot store embeddings');
      this.indexFailure = explain(error).message;
    }
  }
}
