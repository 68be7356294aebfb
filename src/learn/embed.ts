import type { Embeddings } from '../search/vector/embeddings.js';
import { DreamdError } from '../util/errors.js';

/** Unit vectors for some texts, or undefined if there is no model to give them. */
export type Embed = (texts: string[]) => Promise<Float32Array[] | undefined>;

/** Learning goes by words alone while the embedding model is off or has failed. The status warns of a failure. */
export const embedWith =
  (embeddings: Pick<Embeddings, 'isOn' | 'embed'>, signal: AbortSignal): Embed =>
  async (texts) => {
    try {
      return embeddings.isOn ? await embeddings.embed(texts, signal) : undefined;
    } catch (error) {
      if (error instanceof DreamdError && error.code === 'unavailable') return undefined;
      throw error;
    }
  };
