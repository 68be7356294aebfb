import { visibleScopes } from '../../notes/layout.js';
import type { Note } from '../../notes/note.js';
import type { Page } from '../../notes/page.js';
import type { MemoryReader } from '../../notes/reader.js';
import { showableIn, type TaskRecord, taskRecords } from '../../notes/task-records.js';
import { vectorsOfDigests } from '../../storage/memory-vectors.js';
import { best } from '../../util/numbers.js';
import { isNote } from '../lexical/memory-search.js';
import type { Query } from '../query.js';
import { type Hit, type SearchRequest, search, WORTH } from '../search.js';
import { nearestPassages, scoreOfSimilarity } from './likeness.js';
import { digestOf, textOf } from './memory-texts.js';
import { passageToShow } from './nearest-passage.js';

type Item = Note | Page | TaskRecord;

/** How much the weaker of a text's two scores adds to the stronger. */
const AGREEMENT = 0.25;

const isTask = (item: Item): item is TaskRecord => 'session' in item;

/** Those that the lexical search looks at. */
function itemsFor(store: MemoryReader, { scope, only, since, until }: SearchRequest): Item[] {
  const scopes = scope && visibleScopes(scope, only);
  const isInTime = (time: string): boolean => time >= (since ?? time) && time <= (until ?? time);
  return [
    ...store.catalog.notes(scopes).filter(({ saidAt }) => isInTime(saidAt)),
    ...(since || until ? [] : store.catalog.pages(scopes)),
    ...taskRecords(store, only === 'user' ? null : scope?.project).filter(({ at }) => isInTime(at)),
  ];
}

function sourceOf(item: Item): Omit<Hit, 'score' | 'text'> {
  const { id, project } = item;
  if (isTask(item)) return { kind: 'page', id, project, session: item.session, timestamp: item.at };
  return isNote(item) ? { kind: 'memory', id, project, timestamp: item.saidAt } : { kind: 'page', id, project };
}

const worthOf = (item: Item): number => WORTH[isTask(item) ? 'task' : isNote(item) ? 'memory' : 'page'];

/** Notes, pages and task records. Nearness adds hits and raises scores, and never takes a lexical hit away. */
export function fuseMemory(store: MemoryReader, request: SearchRequest, query: Query, vector: Float32Array): Hit[] {
  const hits = new Map(search(store, { ...request, in: 'memories' }).map((hit) => [hit.id, hit]));
  const items = itemsFor(store, request);
  const likeness = nearestPassages(vector, vectorsOfDigests(store.db, items.map(digestOf)), ({ digest }) => digest);
  const scoreOf = (item: Item): number =>
    worthOf(item) * scoreOfSimilarity(likeness.get(digestOf(item))?.similarity ?? 0);
  const near = best(items, 2 * request.limit, (item) => scoreOf(item) || -Infinity);
  for (const item of near) {
    if (isTask(item) && !showableIn(store.db, item.project)(item.body)) continue;
    const scores = [hits.get(item.id)?.score ?? 0, scoreOf(item)];
    hits.set(item.id, {
      ...sourceOf(item),
      score: Math.max(...scores) + AGREEMENT * Math.min(...scores),
      text: passageToShow(textOf(item), query.terms, likeness.get(digestOf(item))).text,
    });
  }
  return [...hits.values()];
}
