import { contentTerms } from '../../text/search-terms.js';
import { unique } from '../../util/collections.js';
import type { Database } from '../database.js';
import { KEYS_PER_TURN } from '../search-index/keys.js';

const TERMS_PER_TEXT = 4;

/**
 * An FTS5 query that matches every indexed message that contains the text, in any scope. Empty if there is none.
 * Only a word with a space on each side is sure to be a whole word in the message too. Only ASCII words are used, since
 * an index that is still being upgraded has other terms for other scripts.
 */
function queryFor(text: string): string {
  const words = text.match(/(?<= )[A-Za-z][a-z]{1,40}(?= )/g) ?? [];
  const longestFirst = unique(words).sort((a, b) => b.length - a.length);
  const terms = longestFirst.flatMap(contentTerms).slice(0, TERMS_PER_TEXT);
  return terms.map((term) => `"${term}|"*`).join(' AND ');
}

/** What the index finds, and what it does not cover, such as the text that an agent program injects. */
const IS_CANDIDATE = `m.pk IN (
  SELECT message FROM search JOIN turns ON turn = search.rowid / ${KEYS_PER_TURN} WHERE search MATCH :query
  UNION ALL SELECT pk FROM messages WHERE pk NOT IN (SELECT message FROM turns))`;

/**
 * The ids of the sessions, of any project, with a message that contains one of the texts. Oldest first.
 * It reads every message only if one of the texts has no word by which the search index can find it.
 */
export function sessionsContaining(db: Database, texts: string[]): string[] {
  // Whatever contains a text also contains each part of it.
  const needed = texts.filter((text) => !texts.some((part) => part !== text && text.includes(part)));
  const queries = unique(needed.map(queryFor));
  const query = queries.includes('') ? '' : queries.join(' OR ');
  const rows = db.all<{ id: string }>(
    `SELECT id FROM sessions WHERE pk IN (
       SELECT session FROM messages m WHERE ${query ? IS_CANDIDATE : 'TRUE'}
       AND EXISTS (SELECT 1 FROM json_each(:texts) WHERE instr(m.text, value))) ORDER BY pk`,
    { query, texts: JSON.stringify(needed) },
  );
  return rows.map(({ id }) => id);
}
