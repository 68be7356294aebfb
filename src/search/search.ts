import { type Scope, visibleScopes } from '../notes/layout.js';
import type { MemoryReader, Snapshots } from '../notes/reader.js';
import type { ScopeContents } from '../notes/scope-contents.js';
import { showableTest, withoutReferences } from '../notes/task-records.js';
import type { Origin } from '../storage/messages/types.js';
import { rankAnswers } from './lexical/answers.js';
import { corpusOf } from './lexical/corpus.js';
import { findCandidates } from './lexical/findings.js';
import {
  noteIndexes,
  pageIndexes,
  taskRecordIndexes,
  warmNoteIndex,
  warmTaskRecordIndexes,
} from './lexical/memory-index.js';
import { rankItems } from './lexical/memory-search.js';
import { readMessage, termWeightsOf } from './lexical/message-search.js';
import type { Searchable, TermIndex } from './lexical/term-index.js';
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
export const KIND_WEIGHTS = { memory: 2, task: 2, page: 0.5 };

/** Whose sessions and task records a request covers: null is those of no project, and undefined is all. */
export const projectOf = ({ scope, only }: SearchRequest): string | null | undefined =>
  only === 'user' ? null : scope?.project;

/** The scopes whose notes and pages a request covers. */
export const scopeContentsOf = ({ catalog }: MemoryReader, { scope, only }: SearchRequest): ScopeContents[] =>
  catalog.scopeContents(scope && visibleScopes(scope, only));

export const isWithinDates = ({ since, until }: SearchRequest, time: string): boolean =>
  time >= (since ?? time) && time <= (until ?? time);

function withinDates<Item>(
  indexes: TermIndex<Item>[],
  request: SearchRequest,
  timeOf: (item: Item) => string,
): Searchable<Item>[] {
  if (!request.since && !request.until) return indexes;
  return indexes.map((index) => index.filter((item) => isWithinDates(request, timeOf(item))));
}

function searchNotes(store: MemoryReader, request: SearchRequest, { terms }: Query): Hit[] {
  const indexes = withinDates(noteIndexes(scopeContentsOf(store, request)), request, (note) => note.saidAt);
  return rankItems(indexes, terms)
    .slice(0, request.limit)
    .map(({ item: { id, project, saidAt, body }, score }) => ({
      kind: 'memory',
      id,
      project,
      timestamp: saidAt,
      score: score * KIND_WEIGHTS.memory,
      text: passageOf(body, terms).text,
    }));
}

function searchPages(store: MemoryReader, request: SearchRequest, { terms }: Query): Hit[] {
  // A page has no date.
  if (request.since || request.until) return [];
  return rankItems(pageIndexes(scopeContentsOf(store, request)), terms)
    .slice(0, request.limit)
    .map(({ item: { id, project, body }, score }) => ({
      kind: 'page',
      id,
      project,
      score: score * KIND_WEIGHTS.page,
      text: passageOf(body, terms).text,
    }));
}

function searchTaskRecords(store: MemoryReader, request: SearchRequest, { terms }: Query): Hit[] {
  const indexes = withinDates(taskRecordIndexes(store, projectOf(request)), request, (record) => record.at);
  const isShowable = showableTest(store);
  return rankItems(indexes, terms)
    .slice(0, request.limit * 2)
    .filter(({ item }) => isShowable(item))
    .map(({ item: { id, session, project, at, body }, score }) => ({
      kind: 'page',
      id,
      session,
      project,
      timestamp: at,
      score: score * KIND_WEIGHTS.task,
      text: passageOf(withoutReferences(body), terms).text,
    }));
}

function searchMessages({ db }: MemoryReader, request: SearchRequest, query: Query): Hit[] {
  const { since, until, limit } = request;
  const corpus = corpusOf(db, { project: projectOf(request), since, until });
  const findings = findCandidates(corpus, query, limit);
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

const SEARCHES = {
  all: [searchNotes, searchPages, searchTaskRecords, searchMessages],
  memories: [searchNotes, searchPages, searchTaskRecords],
  transcripts: [searchMessages],
};

/** Notes, pages, task records and messages in one list, best first. */
export function search(store: MemoryReader, request: SearchRequest): Hit[] {
  const query = parseQuery(request.q, request.now);
  const hits = SEARCHES[request.in].flatMap((searchKind) => searchKind(store, request, query));
  return hits.sort((a, b) => b.score - a.score).slice(0, request.limit);
}

/** Await it before `search`, which otherwise builds in one go any index that it lacks. */
export async function warmSearch(memory: Snapshots, request: SearchRequest): Promise<void> {
  if (request.in === 'transcripts') return;
  const { scopes, tasks } = memory.snapshot((store) => ({
    scopes: scopeContentsOf(store, request),
    tasks: taskRecordIndexes(store, projectOf(request)),
  }));
  await warmTaskRecordIndexes(tasks);
  await warmNoteIndex(scopes);
}
