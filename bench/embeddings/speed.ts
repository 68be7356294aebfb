// Time, disk and memory of search with embeddings, beside the same daemon without. Linux only:
// tsx bench/embeddings/speed.ts [--messages 100000] [--embed 2000] [--reranker model] [model]
// Only the last --embed messages are embedded anew. The others repeat texts of the lab's home, and get its vectors.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import Sqlite from 'better-sqlite3';
import { type Client, findDaemon } from '../../src/client/client.js';
import { type Env, homeOf } from '../../src/config/home.js';
import { iso, MINUTE } from '../../src/util/time.js';
import { type BenchMessage, loadChecker, postHaystack } from '../recall/sets.js';
import { envWith, indexedDatabase, LAB, TEST_MODEL, untilIndexed } from './lab.js';

const SESSION_MESSAGES = 100;
const QUESTIONS = { fused: 200, reranked: 20 };
const IDLE = { setting: '10s', waitMs: 75_000 };
const BIN = fileURLToPath(new URL('../../dist/cli/bin.js', import.meta.url));
const project = 'speed';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    messages: { type: 'string', default: '100000' },
    embed: { type: 'string', default: '2000' },
    reranker: { type: 'string' },
  },
});
const [model = TEST_MODEL] = positionals;
const [size, embedded] = [Number(values.messages), Math.min(Number(values.embed), Number(values.messages))];

const checker = await loadChecker();
const haystacks = ['locomo', 'realtalk', 'beam', 'sde'].flatMap((name) => checker.readSet(name));
const pool = haystacks.flatMap(({ sessions }) => sessions.flatMap(({ messages }) => messages));
const asked = haystacks.flatMap(({ questions }) => questions.map(({ q }) => q));
// The same messages as in ../recall/speed.ts.
const sessions = Array.from({ length: size / SESSION_MESSAGES }, (_, session) => ({
  id: `s${session}`,
  messages: Array.from({ length: SESSION_MESSAGES }, (_, at) => ({
    ...(pool[(session * 7919 + at) % pool.length] as BenchMessage),
    id: `m${at}`,
    timestamp: iso(Date.UTC(2023, 0) + (session * 1000 + at) * MINUTE),
  })),
}));

const source = await indexedDatabase(model);
const root = mkdtempSync(join(LAB, 'speed-'));
const home = homeOf({ DREAMD_HOME: root });
const report = (what: string, figure: string): void => console.log(`${what}: ${figure}`);
const megabytes = (bytes: number): string => `${Math.round(bytes / 2 ** 20)} MB`;
const proc = (pid: number, file: string): string => readFileSync(`/proc/${pid}/${file}`, 'utf8');
const memory = (pid: number, kind: 'VmRSS' | 'VmHWM'): string =>
  megabytes(1024 * Number(new RegExp(`${kind}:\\s*(\\d+)`).exec(proc(pid, 'status'))?.[1]));
const modelsOf = (pid: number): number[] => proc(pid, `task/${pid}/children`).split(' ').filter(Boolean).map(Number);
const cpuSeconds = (pid: number): number => Number.parseInt(proc(pid, 'schedstat'), 10) / 1e9;

async function serving(env: Env, work: (client: Client) => Promise<void>): Promise<void> {
  const settings = { DREAMD_HOME: root, DREAMD_PORT: '0', DREAMD_DREAM_SCHEDULE: 'off', DREAMD_LOG_LEVEL: 'error' };
  const child = spawn(process.execPath, [BIN, 'serve'], { env: { ...settings, ...env }, stdio: 'inherit' });
  const exited = once(child, 'exit');
  try {
    for (; child.exitCode === null; await sleep(200)) {
      const client = await findDaemon(home);
      if (client) return await work(client);
    }
    throw new Error('The daemon did not start.');
  } finally {
    child.kill();
    await exited;
  }
}

async function timeSearches(what: string, client: Client, count: number): Promise<void> {
  const timeOf = async (q: string): Promise<number> => {
    const started = performance.now();
    await client.call('search', { q, project });
    return Math.round(performance.now() - started);
  };
  const first = await timeOf('What was the plan?');
  const cpu = (): number => [client.pid, ...modelsOf(client.pid)].reduce((total, pid) => total + cpuSeconds(pid), 0);
  const [times, cpuBefore] = [[] as number[], cpu()];
  for (let nth = 0; nth < count; nth++) times.push(await timeOf(asked[Math.floor((nth * asked.length) / count)] ?? ''));
  const at = (share: number) => times.toSorted((a, b) => a - b)[Math.ceil(share * count) - 1];
  const cpuMs = ((1000 * (cpu() - cpuBefore)) / count).toFixed(1);
  report(what, `p50 ${at(0.5)} ms, p99 ${at(0.99)} ms, mean CPU ${cpuMs} ms, the first ${first} ms`);
  const models = modelsOf(client.pid).map((pid) => `, model ${memory(pid, 'VmHWM')}`);
  report('  peak RSS', `daemon ${memory(client.pid, 'VmHWM')}${models.join('')}`);
}

function copyVectors(upTo: number): void {
  const db = new Sqlite(home.database);
  db.prepare('ATTACH ? AS lab').run(source);
  db.exec(`
    CREATE TEMP TABLE known (digest TEXT PRIMARY KEY, message INTEGER);
    INSERT OR IGNORE INTO known SELECT digest, pk FROM lab.messages WHERE pk IN (SELECT message FROM lab.message_vectors);
    INSERT INTO message_vectors (message, start, end, vector) SELECT m.pk, start, end, vector
      FROM main.messages m CROSS JOIN known USING (digest) CROSS JOIN lab.message_vectors v ON v.message = known.message
      WHERE m.pk <= ${upTo};
    INSERT INTO state SELECT * FROM lab.state WHERE key LIKE 'vectors %';
    INSERT INTO state VALUES ('vector jobs up to', '${upTo}');`);
  report('Vectors copied', String(db.prepare('SELECT count(*) FROM main.message_vectors').pluck().get()));
  db.close();
}

try {
  await serving({}, (client) => postHaystack(client, project, { sessions }));
  const plainBytes = statSync(home.database).size;
  copyVectors(size - embedded);
  await serving(envWith(model), async (client) => {
    const started = performance.now();
    await untilIndexed(client);
    const [pid = 0] = modelsOf(client.pid);
    const seconds = ((performance.now() - started) / 1000).toFixed(0);
    report(`Indexing ${embedded} messages`, `${seconds} s, of which the model's CPU ${cpuSeconds(pid).toFixed(1)} s`);
    report('  peak RSS', `daemon ${memory(client.pid, 'VmHWM')}, model ${memory(pid, 'VmHWM')}`);
  });
  report('Database', `${megabytes(plainBytes)} without vectors, ${megabytes(statSync(home.database).size)} with them`);
  const runs = { 'by words': {}, 'with embeddings': { ...envWith(model), DREAMD_EMBEDDINGS_IDLE: IDLE.setting } };
  for (const [how, env] of Object.entries(runs))
    await serving(env, async (client) => {
      await timeSearches(`Search ${how}`, client, QUESTIONS.fused);
      await sleep(IDLE.waitMs);
      report('  idle after that', `RSS ${memory(client.pid, 'VmRSS')}, ${modelsOf(client.pid).length} model processes`);
    });
  if (values.reranker)
    await serving({ ...envWith(model), DREAMD_EMBEDDINGS_RERANKER: values.reranker }, (client) =>
      timeSearches('Search with the reranker too', client, QUESTIONS.reranked),
    );
} finally {
  rmSync(root, { recursive: true, force: true });
}
