import type { MemoryReader, Snapshots } from '../../notes/reader.js';
import { erasureCount } from '../../storage/erasures.js';
import { fuse } from '../fuse.js';
import { corpusOf } from '../lexical/corpus.js';
import { findCandidates } from '../lexical/findings.js';
import { parseQuery } from '../query.js';
import { passageFor, RERANKED_HITS, rerank } from '../rerank.js';
import { type Hit, type SearchRequest, search } from '../search.js';
import { CANDIDATES, poolOf } from './candidates.js';
import type { Embeddings } from './embeddings.js';
import { fuseMemory } from './memory-fusion.js';
import type { Nearest } from './protocol.js';
import { textToEmbed } from './query-text.js';

const filterOf = ({ scope, only, since, until }: SearchRequest) => ({
  project: only === 'user' ? null : scope?.project,
  since,
  until,
});

function fusedHits(store: MemoryReader, request: SearchRequest, nearest: Nearest): Hit[] {
  const { limit } = request;
  const query = parseQuery(request.q, request.now);
  const messages = (): Hit[] =>
    fuse(poolOf(findCandidates(corpusOf(store.db, filterOf(request)), query, limit), nearest, limit), limit);
  const hits = [
    ...(request.in === 'transcripts' ? [] : fuseMemory(store, request, query, nearest.query)),
    ...(request.in === 'memories' ? [] : messages()),
  ];
  return hits.sort((a, b) => b.score - a.score).slice(0, limit);
}

/** What a search asks of the local models. */
export type SearchModels = Pick<Embeddings, 'isOn' | 'nearest' | 'hasReranker' | 'score'>;

/** Words and vectors, fused, then reranked. Whichever stage is off, has failed or is late, the one before it stands. */
export async function searchWithMeaning(
  memory: Snapshots,
  models: SearchModels,
  request: SearchRequest,
): Promise<Hit[]> {
  const byWords = (): Hit[] => memory.snapshot((store) => search(store, request));
  if (!models.isOn) return byWords();
  const { limit } = request;
  const query = parseQuery(request.q);
  const filter = filterOf(request);
  const q = memory.snapshot(({ db }) => textToEmbed(query, corpusOf(db, { project: filter.project })));
  const count = request.in === 'memories' ? 0 : Math.max(CANDIDATES.byMeaning, limit);
  const nearest = await models.nearest({ q, ...filter, count });
  if (!nearest) return byWords();
  const fused = (): Hit[] => memory.snapshot((store) => fusedHits(store, request, nearest));
  // A reranker has learned from questions, and would undo the order of exact matches for keywords.
  if (!models.hasReranker || !query.isSentence) return fused();

  const { hits, erasures } = memory.snapshot((store) => ({
    hits: fusedHits(store, { ...request, limit: Math.max(RERANKED_HITS, limit) }, nearest),
    erasures: erasureCount(store.db),
  }));
  const scores = await models.score(query.text, hits.slice(0, RERANKED_HITS).map(passageFor));
  // The hits were read before the wait, and may hold what has been erased since.
  if (memory.snapshot(({ db }) => erasureCount(db)) !== erasures) return fused();
  return rerank(hits, scores ?? []).slice(0, limit);
}
