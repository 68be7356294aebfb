// Replays real histories through their own checker, each into an empty home.
import { join, resolve } from 'node:path';
import { Readable } from 'node:stream';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { Client } from '../src/client/client.js';
import type { Home } from '../src/config/home.js';
import { oneLine } from '../src/text/strings.js';
import { withDaemon } from './daemon.js';
import { type Meter, tokensSpentIn } from './meter.js';

export const HISTORIES = resolve(
  process.env.HISTORIES ?? fileURLToPath(new URL('../../shared/histories', import.meta.url)),
);

type Figures = Record<string, { got: number; of: number }>;

export interface History {
  name: string;
  sessions: Record<'session' | 'start' | 'end' | 'transcript', string>[];
  gold: {
    /** As in "owner/name". */
    repo: string;
    facts: { kind: string; must: string[]; evidence: { quote: string }[] }[];
    /** Sentences that would make a sound note, though no fact of the key rests on them. */
    fine: { quote: string }[];
    questions: { q: string; answer: string[] }[];
  };
}

export interface Result extends Record<'missed' | 'junk' | 'unanswered', string[]> {
  figures: Figures;
}

interface Checker {
  listHistories(): string[];
  readHistory(name: string): History;
  scoreHistory(home: string, history: History, options: { dreamEvery: number }): Promise<Result>;
  total(results: Result[]): Figures;
  format(figures: Figures): string;
}

export const loadChecker = (): Promise<Checker> => import(pathToFileURL(join(HISTORIES, 'check.mjs')).href);

/** Whether a text matches all the patterns of an entry in an answer key. */
export const says = (patterns: string[], text: string): boolean =>
  patterns.every((pattern) => new RegExp(pattern, 'i').test(oneLine(text)));

/** Runs `work` on one home that stores each history as a project, and has learned nothing from them. */
export async function withHistories<Result>(
  work: (histories: History[], home: Home) => Promise<Result>,
): Promise<Result> {
  const checker = await loadChecker();
  const histories = checker.listHistories().map((name) => checker.readHistory(name));
  return withDaemon(Date.now, async (client, home) => {
    for (const { name, sessions } of histories)
      for (const { session, transcript } of sessions)
        await client.upload(Readable.from([transcript]), {
          project: name,
          session: `${name}.${session}`,
          extract: false,
        });
    return work(histories, home);
  });
}

/** What the model took for a session, a dream and a day with sessions. `tokens` is all that the history took. */
async function costLine(client: Client, { sessions }: History, tokens: number): Promise<string> {
  const { items } = await client.call('dreams.list', { limit: 1000 });
  const inDreams = items.reduce(
    (sum, { usage: { calls: _, ...counts } }) => sum + Object.values(counts).reduce((a, b) => a + b),
    0,
  );
  const days = new Set(sessions.map(({ start }) => start.slice(0, 10))).size;
  const each = (total: number, count: number): number => Math.round(total / count);
  return `  tokens: ${each(tokens - inDreams, sessions.length)} a session, ${each(inDreams, items.length)} a dream, ${each(tokens, days)} an active day`;
}

/** With no names, all of them. */
export async function scoreHistories(
  names: string[],
  meter: Meter,
  { dreamEvery, verbose }: { dreamEvery: number; verbose: boolean },
): Promise<void> {
  const checker = await loadChecker();
  const unknown = names.find((name) => !checker.listHistories().includes(name));
  if (unknown) throw new Error(`There is no history "${unknown}". There are: ${checker.listHistories().join(', ')}.`);
  if (!(dreamEvery > 0)) throw new Error('--dream-every takes a number of days.');
  const results: Result[] = [];
  for (const name of names.length > 0 ? names : checker.listHistories()) {
    const history = checker.readHistory(name);
    await meter.withDaemon(Date.now, async (client, home) => {
      const result = await checker.scoreHistory(home.root, history, { dreamEvery });
      const tokens = tokensSpentIn(home.database);
      results.push(result);
      console.log(`${name}: ${checker.format(result.figures)}`);
      if (tokens > 0) console.log(await costLine(client, history, tokens));
      if (!verbose) return;
      for (const key of ['missed', 'junk', 'unanswered'] as const)
        for (const line of result[key]) console.log(`  ${key}: ${line}`);
      console.log((await client.call('context.get', { project: name, recent: 1 })).text);
    });
  }
  console.log(`All: ${checker.format(checker.total(results))}`);
}
