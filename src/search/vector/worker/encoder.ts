import { join } from 'node:path';
import * as tokenizers from '@huggingface/tokenizers';
import type { InferenceSession, Tensor } from 'onnxruntime-common';
import { readText } from '../../../util/files.js';
import { asObject, type JsonObject } from '../../../util/json.js';
import { FILES } from '../model-files.js';
import type { Runtime } from './runtime.js';

/** What is used of the package's class. Its own declarations do not resolve under NodeNext. */
interface Tokenizer {
  model: { unk_token_id?: number; vocab: string[] } | null;
  encode(
    text: string,
    options: { text_pair?: string | null; add_special_tokens?: boolean; return_token_type_ids?: boolean },
  ): { ids: number[]; tokens: string[]; token_type_ids?: number[] };
}

const Tokenizer: new (tokenizer: JsonObject, config: JsonObject) => Tokenizer = tokenizers.Tokenizer;

const MAX_TOKENS = 384;
/** More text than `MAX_TOKENS` tokens can hold, so cutting here only saves work. */
const MAX_CHARS = 4000;
/** A model cannot read a text if more than this share of the tokens are unknown, or lone letters. */
const MOST_UNREAD = 0.3;
/** A vocabulary of this size covers many languages. English ones have 30,000 to 50,000 tokens. */
const MULTILINGUAL_TOKENS = 100_000;
const LONE_LETTER = /^(?:##|▁)?(?!\p{sc=Latin})\p{L}$/u;

/** An empty object if the model has no such file. */
export const readConfig = (folder: string, name: string): JsonObject =>
  asObject(JSON.parse(readText(join(folder, name)) ?? '{}'));

/** The last token marks the end of the text, so it is kept. */
const truncated = (tokens: number[]): number[] =>
  tokens.length > MAX_TOKENS ? [...tokens.slice(0, MAX_TOKENS - 1), ...tokens.slice(-1)] : tokens;

/** A transformer with its tokenizer. */
export class Encoder {
  private constructor(
    private readonly runtime: Runtime,
    private readonly session: InferenceSession,
    private readonly tokenizer: Tokenizer,
  ) {}

  static async load(runtime: Runtime, folder: string, weights: string): Promise<Encoder> {
    const tokenizer = new Tokenizer(readConfig(folder, FILES.tokenizer), readConfig(folder, FILES.tokenizerConfig));
    // One thread leaves the other cores to the person's own work.
    const options = { intraOpNumThreads: 1, interOpNumThreads: 1, logSeverityLevel: 4 } as const;
    return new Encoder(runtime, await runtime.InferenceSession.create(join(folder, weights), options), tokenizer);
  }

  /** An English model has no tokens for most Chinese characters, and spells out Russian or kana letter by letter. */
  canRead(text: string): boolean {
    const { model } = this.tokenizer;
    if (!model || model.vocab.length >= MULTILINGUAL_TOKENS || this.isForChinese) return true;
    const { ids, tokens } = this.tokenizer.encode(text.slice(0, MAX_CHARS), { add_special_tokens: false });
    const unread = tokens.filter((token, at) => ids[at] === model.unk_token_id || LONE_LETTER.test(token));
    return unread.length <= MOST_UNREAD * tokens.length;
  }

  /** Such a model has a small vocabulary too, and one token for each character, rare ones included. */
  private get isForChinese(): boolean {
    const { ids } = this.tokenizer.encode('饺', { add_special_tokens: false });
    return ids.length === 1 && ids[0] !== this.tokenizer.model?.unk_token_id;
  }

  /**
   * One text at a time. On one thread a batch is no faster, and with eight-bit weights a text's result would depend on
   * the others in its batch.
   */
  async run(text: string, pair?: string): Promise<Tensor> {
    const { ids, token_type_ids: types } = this.tokenizer.encode(text.slice(0, MAX_CHARS), {
      text_pair: pair?.slice(0, MAX_CHARS) ?? null,
      return_token_type_ids: true,
    });
    const inputs: Record<string, number[]> = {
      input_ids: ids,
      attention_mask: ids.map(() => 1),
      token_type_ids: types ?? ids.map(() => 0),
    };
    const { inputNames, outputNames } = this.session;
    const feeds = inputNames.map((name) => {
      if (!inputs[name]) throw new Error(`it takes the input "${name}", which dreamd does not give`);
      const values = BigInt64Array.from(truncated(inputs[name]), BigInt);
      return [name, new this.runtime.Tensor('int64', values, [1, values.length])];
    });
    const name = outputNames.find((output) => output === 'sentence_embedding') ?? outputNames[0] ?? '';
    const output = (await this.session.run(Object.fromEntries(feeds), [name]))[name];
    if (!(output?.data instanceof Float32Array) || !output.data.every(Number.isFinite))
      throw new Error('its output is not numbers');
    return output;
  }
}
