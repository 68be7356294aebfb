import { existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { Database } from '../../../storage/database.js';
import { connect } from '../../../storage/sqlite.js';
import { truncateMiddle } from '../../../text/strings.js';
import { digest } from '../../../util/ids.js';
import { yieldToEventLoop } from '../../../util/time.js';
import { filesToUse } from '../model-files.js';
import type { Methods, ModelSpec } from '../protocol.js';
import { BACKGROUND } from './background.js';
import { fetchModel, hashFile } from './download.js';
import { Embedder } from './embedder.js';
import { Encoder } from './encoder.js';
import { loadRuntime } from './runtime.js';
import { SignIndex } from './sign-index.js';

/** A longer query would leave a reranker no room for the passage. */
const QUERY_CHARS = 400;

async function loadEncoder({ model, cache }: ModelSpec, report: (progress: string) => void) {
  // The model comes first, so that a mistyped name does not cost the download of the runtime.
  const folder = isAbsolute(model) ? model : await fetchModel(model, cache, report);
  if (!existsSync(folder)) throw new Error('there is no such folder');
  const files = filesToUse((path) => existsSync(join(folder, path)));
  const runtime = await loadRuntime(cache, report);
  report('loading');
  const encoder = await Encoder.load(runtime, folder, files[0]);
  const hashes = await Promise.all(files.map((path) => hashFile(join(folder, path))));
  return { encoder, folder, fingerprint: digest([...hashes, ...BACKGROUND].join('\n')) };
}

async function scoreOf(encoder: Encoder, q: string, passage: string): Promise<number> {
  const { data } = await encoder.run(truncateMiddle(q, QUERY_CHARS), passage);
  if (data.length !== 1) throw new Error('it is not a cross-encoder that gives one score');
  return Number(data[0]);
}

/** What a model's process does. The daemon calls `load` once, and the others when that has answered. */
export function createMethods(report: (progress: string) => void): Methods {
  let encoder: Encoder;
  let embedder: Embedder;
  let index: SignIndex;
  return {
    async load(spec) {
      const loaded = await loadEncoder(spec, report);
      encoder = loaded.encoder;
      if (spec.role === 'reranker') await scoreOf(encoder, 'Does it work?', 'It does.');
      else {
        embedder = new Embedder(encoder, loaded.folder);
        await embedder.findCenter();
        index = new SignIndex(new Database(connect(spec.database, { readonly: true })));
      }
      return loaded.fingerprint;
    },
    async embed(texts) {
      const vectors: Float32Array[] = [];
      for (const text of texts) {
        vectors.push(await embedder.embed(text, 'passage'));
        // A search that has come in the meantime goes before the next text.
        await yieldToEventLoop();
      }
      return vectors;
    },
    async nearest(request) {
      if (!encoder.canRead(request.q)) return null;
      const query = await embedder.embed(request.q, 'query');
      return request.count > 0 ? index.nearest(query, request) : { query, messages: [] };
    },
    async score({ q, passages, until }) {
      if (!encoder.canRead(q)) return null;
      const scores: number[] = [];
      for (const passage of passages) if (Date.now() < until) scores.push(await scoreOf(encoder, q, passage));
      return scores;
    },
  };
}
