import { unique } from '../base/collections.js';
import { type Scope, sameScope, visibleScopes } from '../memory/layout.js';
import type { MemoryStore } from '../memory/store.js';
import { fold } from '../text/fold.js';
import { scopeWord } from '../text/search-index.js';
import { clip } from '../text/strings.js';
import { contentWords, isCjk, wordsOf } from '../text/words.js';

export interface SearchRequest {
  q: string;
  /** Undefined searches everything. */
  scope: Scope | undefined;
  only?: 'project' | 'user' | undefined;
  in: 'all' | 'memories' | 'transcripts';
  limit: number;
  since?: string | undefined;
  until?: string | undefined;
}

export interface Hit {
  kind: 'memory' | 'page' | 'message';
  id: string;
  session?: string;
  project: string | null;
  timestamp?: string;
  score: number;
  text: string;
}

const MAX_QUERY_WORDS = 64;
const SNIPPET_CHARS = 400;
/** A note is worth more than a message that matches as well, and a page only repeats notes. */
const WEIGHT = { memory: 2, page: 0.5 };

function queryWords(q: string): string[] {
  const content = contentWords(q);
  return unique(content.length > 0 ? content : wordsOf(q)).slice(0, MAX_QUERY_WORDS);
}

/** Every word is quoted, so nothing that a caller types is FTS5 syntax. */
function matchExpression(words: string[], projects: (string | null)[] | undefined): string {
  const anyWord = words.map((word) => `"${word}"${word.length === 1 && isCjk(word) ? '*' : ''}`).join(' OR ');
  return projects ? `words: (${anyWord}) AND scope: (${projects.map(scopeWord).join(' OR ')})` : `words: (${anyWord})`;
}

function snippet(text: string, words: string[]): string {
  if (text.length <= SNIPPET_CHARS) return text;
  const folded = fold(text.slice(0, 200_000));
  const positions = words.map((word) => folded.indexOf(word)).filter((at) => at >= 0);
  const within = (from: number): number =>
    positions.filter((at) => at >= from && at < from + SNIPPET_CHARS - 100).length;
  const start = Math.max(0, (positions.sort((a, b) => within(b) - within(a) || a - b)[0] ?? 0) - 60);
  return (start > 0 ? '…' : '') + clip(text.slice(start).replace(/^[\uDC00-\uDFFF]/, ''), SNIPPET_CHARS - 1);
}

function searchMemory(store: MemoryStore, request: SearchRequest, words: string[]): Hit[] {
  const scopes = request.scope && visibleScopes(request.scope, request.only);
  if (scopes?.length === 0) return [];
  const rows = store.db.all<{ rowid: number; score: number }>(
    'SELECT rowid, -bm25(search, 1, 0) AS score FROM search WHERE search MATCH ? AND rowid < 0 ORDER BY score DESC',
    matchExpression(words, scopes && unique(scopes.map((scope) => scope.project))),
  );
  const hits: Hit[] = [];
  for (const { rowid, score } of rows) {
    const item = store.catalog.served(-rowid);
    if (!item || (scopes && !scopes.some((scope) => sameScope(scope, item)))) continue;
    const timestamp = 'saidAt' in item ? item.saidAt : undefined;
    if (
      (request.since && !(timestamp && timestamp >= request.since)) ||
      (request.until && !(timestamp && timestamp <= request.until))
    )
      continue;
    const kind = timestamp ? 'memory' : 'page';
    const text = snippet(item.body, words);
    if (
      hits.push({
        kind,
        id: item.id,
        project: item.project,
        ...(timestamp && { timestamp }),
        score: score * WEIGHT[kind],
        text,
      }) >=
      request.limit * 2
    )
      break;
  }
  return hits;
}

function searchMessages(
  store: MemoryStore,
  { scope, only, since, until, limit }: SearchRequest,
  words: string[],
): Hit[] {
  const projects = only === 'user' ? [null] : scope && [scope.project];
  const rows = store.db.all<Omit<Hit, 'kind'>>(
    `SELECT m.id, s.id AS session, s.project, m.timestamp, hit.score, m.text FROM (
       SELECT rowid, -bm25(search, 1, 0) AS score FROM search
       WHERE search MATCH :match AND rowid > 0 AND (:since IS NULL AND :until IS NULL OR EXISTS (
         SELECT 1 FROM messages WHERE pk = search.rowid AND timestamp BETWEEN coalesce(:since, '') AND coalesce(:until, 'Z')))
       ORDER BY score DESC LIMIT :limit
     ) hit JOIN messages m ON m.pk = hit.rowid JOIN sessions s ON s.pk = m.session`,
    { match: matchExpression(words, projects), since: since ?? null, until: until ?? null, limit },
  );
  return rows.map((row) => ({ kind: 'message', ...row, text: snippet(row.text, words) }));
}

/** Ranks by BM25 over the OR of the query's words. */
export function search(store: MemoryStore, request: SearchRequest): Hit[] {
  const words = queryWords(request.q);
  if (words.length === 0) return [];
  const hits = [
    ...(request.in === 'transcripts' ? [] : searchMemory(store, request, words)),
    ...(request.in === 'memories' ? [] : searchMessages(store, request, words)),
  ];
  return hits.sort((a, b) => b.score - a.score).slice(0, request.limit);
}
