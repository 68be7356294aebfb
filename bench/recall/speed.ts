// How the time of a search grows, beside a plain FTS5 query on the same messages: tsx bench/recall/speed.ts [size...]
import Sqlite from 'better-sqlite3';
import { FUNCTION_WORDS } from '../../src/text/search-words.js';
import { unique } from '../../src/util/collections.js';
import { iso, MINUTE } from '../../src/util/time.js';
import { withDaemon } from '../daemon.js';
import { type BenchMessage, type Haystack, loadChecker, postHaystack } from './sets.js';

const SIZES = [1000, 10_000, 100_000];
const SESSION_MESSAGES = 100;
const QUESTIONS = 300;
const GOALS = 100;

const checker = await loadChecker();
// The plain table cannot search Chinese, so only the English sets take part.
const haystacks = ['locomo', 'realtalk', 'beam', 'sde'].flatMap((name) => checker.readSet(name));
const pool = haystacks.flatMap(({ sessions }) => sessions.flatMap(({ messages }) => messages));
const asked = haystacks.flatMap(({ questions }) => questions.map(({ q }) => q));
const questions = Array.from(
  { length: QUESTIONS },
  (_, nth) => asked[Math.floor((nth * asked.length) / QUESTIONS)] ?? '',
);

/** Runs of real messages from all the sets, repeated as often as the size needs. */
function sessionsOf(size: number): Haystack['sessions'] {
  return Array.from({ length: size / SESSION_MESSAGES }, (_, session) => ({
    id: `s${session}`,
    messages: Array.from({ length: SESSION_MESSAGES }, (_, at) => ({
      ...(pool[(session * 7919 + at) % pool.length] as BenchMessage),
      id: `m${at}`,
      timestamp: iso(Date.UTC(2023, 0) + (session * 1000 + at) * MINUTE),
    })),
  }));
}

async function timeEach(texts: string[], run: (text: string) => unknown): Promise<{ p50: number; p99: number }> {
  const times: number[] = [];
  for (const text of texts) {
    const started = performance.now();
    await run(text);
    times.push(performance.now() - started);
  }
  times.sort((a, b) => a - b);
  const at = (share: number): number => Number(times[Math.ceil(share * times.length) - 1]?.toFixed(1));
  return { p50: at(0.5), p99: at(0.99) };
}

/** The top 10 by BM25 of the OR of a question's words: all of them, and all but the function words. */
async function timePlain(sessions: Haystack['sessions']) {
  const sqlite = new Sqlite(':memory:');
  sqlite.exec("CREATE VIRTUAL TABLE plain USING fts5 (text, tokenize = 'porter unicode61')");
  const insert = sqlite.prepare('INSERT INTO plain VALUES (?)');
  sqlite.transaction(() => {
    for (const { speaker = '', content } of sessions.flatMap(({ messages }) => messages))
      insert.run(`${speaker} ${content}`);
  })();
  const top = sqlite.prepare('SELECT rowid FROM plain WHERE plain MATCH ? ORDER BY rank LIMIT 10');
  const timeWithout = (skipped: Set<string>) =>
    timeEach(questions, (q) => {
      const words = unique(q.toLowerCase().match(/\w+/g) ?? []).filter((word) => !skipped.has(word));
      return top.all(words.map((word) => `"${word}"`).join(' OR '));
    });
  const times = { all: await timeWithout(new Set()), content: await timeWithout(FUNCTION_WORDS) };
  sqlite.close();
  return times;
}

const named = process.argv.slice(2).map(Number);
const rows = [];
for (const size of named.length > 0 ? named : SIZES) {
  const sessions = sessionsOf(size);
  const plain = await timePlain(sessions);
  rows.push(
    await withDaemon(Date.now, async (client) => {
      const project = 'speed';
      const started = performance.now();
      await postHaystack(client, project, { sessions });
      const loadSeconds = (performance.now() - started) / 1000;
      const search = await timeEach(questions, (q) => client.call('search', { q, project }));
      const goals = questions.filter((_, nth) => nth % (QUESTIONS / GOALS) === 0);
      const context = await timeEach(goals, (goal) => client.call('context.get', { goal, project }));
      return {
        messages: size,
        'load s': Number(loadSeconds.toFixed(1)),
        'search p50': search.p50,
        'search p99': search.p99,
        'plain p50': plain.all.p50,
        'plain p99': plain.all.p99,
        'plain p50, no function words': plain.content.p50,
        'goal p50': context.p50,
        'goal p99': context.p99,
      };
    }),
  );
}
console.table(rows);
