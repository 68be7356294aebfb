import { type Scope, visibleScopes } from '../notes/layout.js';
import type { MemoryReader } from '../notes/reader.js';
import { showableIn, taskRecords, withoutReferences } from '../notes/task-records.js';
import type { Origin } from '../storage/message.js';
import { rankAnswers } from './lexical/answers.js';
import { corpusOf } from './lexical/corpus.js';
import { find } from './lexical/findings.js';
import { isNote, rankItems } from './lexical/memory-search.js';
import { readMessage, termWeightsOf } from './lexical/message-search.js';
import { passageOf } from './passage.js';
import { parseQuery, type Query } from './query.js';

export interface SearchRequest {
  q: string;
  /** Undefined searches everything. */
  scope: Scope | undefined;
  only?: 'project' | 'user' | undefined;
  in: 'all' | 'memories' | 'transcripts';
  limit: number;
  since?: string | undefined;
  until?: string | undefined;
  /** The time from which "yesterday" in a query counts. */
  now: number;
}

export interface Hit {
  kind: 'memory' | 'page' | 'message';
  id: string;
  session?: string;
  project: string | null;
  timestamp?: string;
  /** Of a message: who wrote it, and the name that its transcript gives them. */
  origin?: Origin;
  speaker?: string | null;
  /** How many other candidates had the same text, if any. */
  copies?: number;
  score: number;
  text: string;
}

/** A note or a task record is a conclusion, and so worth more than a message that matches as well. A page is broad. */
export const WORTH = { memory: 2, task: 2, page: 0.5 };

function searchMemory(
  { catalog }: MemoryReader,
  { scope, only, since, until, limit }: SearchRequest,
  query: Query,
): Hit[] {
  const scopes = scope && visibleScopes(scope, only);
  const notes = catalog
    .notes(scopes)
    .filter(({ saidAt }) => saidAt >= (since ?? saidAt) && saidAt <= (until ?? saidAt));
  // A page has no date.
  const pages = since || until ? [] : catalog.pages(scopes);
  return [...rankItems(notes, query.terms).slice(0, limit), ...rankItems(pages, query.terms).slice(0, limit)].map(
    ({ item, score }) => {
      const kind = isNote(item) ? 'memory' : 'page';
      return {
        kind,
        id: item.id,
        project: item.project,
        ...(isNote(item) && { timestamp: item.saidAt }),
        score: score * WORTH[kind],
        text: passageOf(item.body, query.terms).text,
      };
    },
  );
}

function searchTasks(store: MemoryReader, { scope, only, since, until, limit }: SearchRequest, query: Query): Hit[] {
  const records = taskRecords(store, only === 'user' ? null : scope?.project).filter(
    ({ at }) => at >= (since ?? at) && at <= (until ?? at),
  );
  return rankItems(records, query.terms)
    .slice(0, limit * 2)
    .filter(({ item }) => showableIn(store.db, item.project)(item.body))
    .map(({ item: { id, session, project, at, body }, score }) => ({
      kind: 'page',
      ...{ id, session, project, timestamp: at, score: score * WORTH.task },
      text: passageOf(withoutReferences(body), query.terms).text,
    }));
}

function searchMessages(
  { db }: MemoryReader,
  { scope, only, since, until, limit }: SearchRequest,
  query: Query,
): Hit[] {
  const corpus = corpusOf(db, { project: only === 'user' ? null : scope?.project, since, until });
  const findings = find(corpus, query, limit);
  const weights = termWeightsOf(findings);
  return rankAnswers(findings)
    .slice(0, limit)
    .flatMap(({ item, score, copies }) => {
      const message = readMessage(corpus, item);
      if (!message) return [];
      const { role: _, text, ...source } = message;
      return { kind: 'message', ...source, ...(copies > 0 && { copies }), score, text: passageOf(text, weights).text };
    });
}

/** Notes, pages, task records and messages in one list, best first. */
export function search(store: MemoryReader, request: SearchRequest): Hit[] {
  const query = parseQuery(request.q, request.now);
  const hits = [
    ...(request.in === 'transcripts'
      ? []
      : [...searchMemory(store, request, query), ...searchTasks(store, request, query)]),
    ...(request.in === 'memories' ? [] : searchMessages(store, request, query)),
  ];
  return hits.sort((a, b) => b.score - a.score).slice(0, request.limit);
}
