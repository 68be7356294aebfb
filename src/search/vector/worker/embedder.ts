import { asObject, asText } from '../../../util/json.js';
import { FILES } from '../model-files.js';
import { meanOf, normalized } from '../vectors.js';
import { BACKGROUND } from './background.js';
import { type Encoder, readConfig } from './encoder.js';

type Kind = 'query' | 'passage';

/** The E5 models were trained with these, and their files do not say so. */
const E5 = { name: /(?:^|[/\\-])e5-[^/\\]*$/i, prefixes: { query: 'query: ', passage: 'passage: ' } };

function prefixesOf(folder: string): Record<Kind, string> {
  if (E5.name.test(folder)) return E5.prefixes;
  const { query, passage, document } = asObject(readConfig(folder, FILES.prompts).prompts);
  return { query: asText(query) ?? '', passage: asText(passage) ?? asText(document) ?? '' };
}

/**
 * Turns text into unit vectors. Unrelated texts have a cosine of 0.05 in one model and of 0.7 in another, so the mean
 * vector of some unrelated sentences is subtracted. Then 0 means "unrelated" in every model, and one fusion serves them all.
 */
export class Embedder {
  private center: Float32Array | undefined;
  private readonly prefixes: Record<Kind, string>;
  private readonly takesFirstToken: boolean;

  constructor(
    private readonly encoder: Encoder,
    folder: string,
  ) {
    this.prefixes = prefixesOf(folder);
    this.takesFirstToken = readConfig(folder, FILES.pooling).pooling_mode_cls_token === true;
  }

  async findCenter(): Promise<void> {
    // A model that cannot read a sentence gives much the same vector as for any other that it cannot read.
    const readable = BACKGROUND.filter((sentence) => this.encoder.canRead(sentence));
    const vectors: Float32Array[] = [];
    for (const sentence of readable) vectors.push(await this.embed(sentence, 'passage'));
    this.center = meanOf(vectors);
  }

  async embed(text: string, kind: Kind): Promise<Float32Array> {
    const { data, dims } = await this.encoder.run(this.prefixes[kind] + text);
    const width = dims.at(-1) ?? 0;
    if (width < 8) throw new Error('it is not an embedding model');
    const tokens = Array.from({ length: this.takesFirstToken ? 1 : data.length / width }, (_, token) =>
      (data as Float32Array).subarray(token * width, (token + 1) * width),
    );
    return normalized(normalized(meanOf(tokens)).map((value, at) => value - (this.center?.[at] ?? 0)));
  }
}
