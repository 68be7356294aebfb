import { visibleScopes } from '../../notes/layout.js';
import type { Note } from '../../notes/note.js';
import type { Page } from '../../notes/page.js';
import type { MemoryReader } from '../../notes/reader.js';
import { showableTest, type TaskRecord, taskRecords } from '../../notes/task-records.js';
import { best } from '../../util/numbers.js';
import { isNote } from '../lexical/memory-search.js';
import type { Query } from '../query.js';
import { type Hit, isWithinDates, KIND_WEIGHTS, projectOf, type SearchRequest, search } from '../search.js';
import { textOf } from './memory-texts.js';
import { vectorsOfItems } from './memory-vector-cache.js';
import { passageToShow } from './nearest-passage.js';
import { nearestPassage, type PassageSimilarity, scoreOfSimilarity } from './similarity.js';

type Item = Note | Page | TaskRecord;

/** How much the weaker of a text's two scores adds to the stronger. */
const AGREEMENT = 0.25;

const isTask = (item: Item): item is TaskRecord => 'session' in item;

/** The same items that the lexical search covers. */
function itemsFor(store: MemoryReader, request: SearchRequest): Item[] {
  const { scope, only, since, until } = request;
  const scopes = scope && visibleScopes(scope, only);
  return [
    ...store.catalog.notes(scopes).filter(({ saidAt }) => isWithinDates(request, saidAt)),
    ...(since || until ? [] : store.catalog.pages(scopes)),
    ...taskRecords(store, projectOf(request)).filter(({ at }) => isWithinDates(request, at)),
  ];
}

function sourceOf(item: Item): Omit<Hit, 'score' | 'text'> {
  const { id, project } = item;
  if (isTask(item)) return { kind: 'page', id, project, session: item.session, timestamp: item.at };
  return isNote(item) ? { kind: 'memory', id, project, timestamp: item.saidAt } : { kind: 'page', id, project };
}

function kindWeightOf(item: Item): number {
  if (isTask(item)) return KIND_WEIGHTS.task;
  return isNote(item) ? KIND_WEIGHTS.memory : KIND_WEIGHTS.page;
}

/** Notes, pages and task records. Nearness adds hits and raises scores, and never takes a lexical hit away. */
export function fuseMemory(store: MemoryReader, request: SearchRequest, query: Query, vector: Float32Array): Hit[] {
  const hits = new Map(search(store, { ...request, in: 'memories' }).map((hit) => [hit.id, hit]));
  const items = itemsFor(store, request);
  const vectors = vectorsOfItems(store.db, items);
  const nearestIn = (item: Item): PassageSimilarity | undefined => nearestPassage(vector, vectors.get(item) ?? []);
  const scoreOf = (item: Item): number => kindWeightOf(item) * scoreOfSimilarity(nearestIn(item)?.similarity ?? 0);
  const near = best(items, 2 * request.limit, (item) => scoreOf(item) || -Infinity);
  const isShowable = showableTest(store);
  for (const item of near) {
    if (isTask(item) && !isShowable(item)) continue;
    const scores = [hits.get(item.id)?.score ?? 0, scoreOf(item)];
    hits.set(item.id, {
      ...sourceOf(item),
      score: Math.max(...scores) + AGREEMENT * Math.min(...scores),
      text: passageToShow(textOf(item), query.terms, nearestIn(item)).text,
    });
  }
  return [...hits.values()];
}
