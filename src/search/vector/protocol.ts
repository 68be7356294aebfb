// What the daemon and a model's process say to each other.

export interface ModelSpec {
  role: 'embedder' | 'reranker';
  /** A name on Hugging Face, or an absolute path. */
  model: string;
  cache: string;
  database: string;
}

export interface NearestRequest {
  q: string;
  /** Null is the sessions of no project. Undefined is all sessions. */
  project: string | null | undefined;
  since: string | undefined;
  until: string | undefined;
  /** How many messages. */
  count: number;
}

export interface Nearest {
  query: Float32Array;
  /** The pks of the nearest messages, nearest first. */
  messages: number[];
}

/** A method that answers null cannot read the query's language. */
export interface Methods {
  /** Fetches what is missing and loads the model. Returns a hash of all that its vectors depend on. */
  load(spec: ModelSpec): Promise<string>;
  embed(texts: string[]): Promise<Float32Array[]>;
  nearest(request: NearestRequest): Promise<Nearest | null>;
  /** How well each passage answers the query. It stops at the time `until`, so the last ones may have no score. */
  score(request: { q: string; passages: string[]; until: number }): Promise<number[] | null>;
}

export type Input<Name extends keyof Methods> = Parameters<Methods[Name]>[0];
export type Output<Name extends keyof Methods> = Awaited<ReturnType<Methods[Name]>>;

export type Call = { [Name in keyof Methods]: { id: number; method: Name; input: Input<Name> } }[keyof Methods];

export type Reply = { id: number; output: unknown } | { id: number; error: string } | { progress: string };
