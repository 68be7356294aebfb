// How fast a context comes: at rest, and while the daemon is busy.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { dream } from './dream.js';
import { alternate, count, ensure, type Figure, MB, mb, median, ms, quantile, ratio, timed } from './figures.js';
import { PROJECT } from './generate.js';
import type { Lab } from './lab.js';
import type { Server } from './server.js';
import { writeSession } from './transcripts.js';

const CONTEXT = `/v1/context?project=${PROJECT}`;
const ROUNDS = 2000;
const INTERVAL_MS = 10;
const REST_MS = 3000;
const P99_LIMIT_MS = 50;
const PEAK_LIMIT = 400 * MB;

const timeContext = (server: Server): Promise<number> => timed(() => server.send(CONTEXT));

async function startFull(lab: Lab, notes = lab.size(10_000), messages = lab.size(100_000)): Promise<Server> {
  const server = await lab.start(await lab.homeWith(notes, messages));
  ensure(JSON.parse(await server.send(CONTEXT)).included.length > 0, 'a context with notes in it');
  return server;
}

export async function contextAtRest(lab: Lab): Promise<Figure[]> {
  const [large, small] = [await startFull(lab), await startFull(lab, 100, 0)];
  const times = await alternate(ROUNDS, {
    large: () => timeContext(large),
    health: () => timed(() => large.send('/health')),
    small: () => timeContext(small),
    // Both daemons get the same requests, so that both are as warm.
    smallHealth: () => timed(() => small.send('/health')),
  });
  const work = `Context, ${count(lab.size(10_000))} notes and ${count(lab.size(100_000))} messages, p50`;
  return [
    ratio(work, median(times.large), '`/health`', median(times.health), 3),
    ratio('The same', median(times.large), 'with 100 notes', median(times.small), 1.5),
  ];
}

interface Answer {
  askedAt: number;
  ms: number;
}

/** Asks at a steady rate without waiting for answers, so that a stall counts once for each request that it holds up. */
async function answersDuring(server: Server, work: Promise<unknown>): Promise<Answer[]> {
  const answers: Promise<Answer>[] = [];
  const ask = async (): Promise<Answer> => ({ askedAt: performance.now(), ms: await timeContext(server) });
  const asking = setInterval(() => answers.push(ask()), INTERVAL_MS);
  await work.finally(() => clearInterval(asking));
  return Promise.all(answers);
}

/** The requests that a client would have made which waits for each answer. For it, a stall counts once. */
function oneAtATime(answers: Answer[]): Answer[] {
  let freeAt = 0;
  return answers.filter(({ askedAt, ms }) => {
    if (askedAt < freeAt) return false;
    freeAt = askedAt + ms;
    return true;
  });
}

async function contextDuring(server: Server, what: string, work: () => Promise<unknown>): Promise<Figure[]> {
  const atRest = await answersDuring(server, sleep(REST_MS));
  const busy = await answersDuring(server, work());
  const figure = (name: string, pick: (answers: Answer[]) => Answer[]): Figure => {
    const timesOf = (answers: Answer[]): number[] => pick(answers).map((answer) => answer.ms);
    const times = timesOf(busy);
    return {
      work: name,
      measured: `${ms(quantile(times, 0.99))}; slowest of ${count(times.length)}: ${ms(quantile(times, 1))}`,
      baseline: `at rest: ${ms(quantile(timesOf(atRest), 0.99))}`,
      reach: `under ${P99_LIMIT_MS} ms`,
      holds: quantile(times, 0.99) < P99_LIMIT_MS,
    };
  };
  return [
    figure(`Context during ${what}, p99 at a steady rate`, (answers) => answers),
    figure('The same, one request at a time', oneAtATime),
  ];
}

export async function contextDuringImport(lab: Lab): Promise<Figure[]> {
  const [path, bytes] = [join(lab.folder, 'import.jsonl'), lab.size(200 * MB)];
  writeSession(path, 'import', bytes);
  const server = await startFull(lab);
  const before = server.memory('VmRSS');
  let time = 0;
  const latency = await contextDuring(server, `a ${mb(bytes)} import`, async () => {
    time = await timed(async () => {
      const { read } = await server.call('transcripts.import', { path, project: PROJECT, ended: true });
      ensure((read?.added ?? 0) > 0 && read?.skippedCount === 0, 'the import to store every message');
    });
    await server.call('sessions.extract', { id: 'import' });
  });
  const peak = server.memory('VmHWM');
  return [
    ...latency,
    {
      work: 'Peak RSS in that import',
      measured: `${mb(peak)}; it took ${(time / 1000).toFixed(1)} s`,
      baseline: `before it: ${mb(before)}`,
      reach: `under ${mb(PEAK_LIMIT)}`,
      holds: peak < PEAK_LIMIT,
    },
  ];
}

export async function contextDuringDream(lab: Lab): Promise<Figure[]> {
  const server = await startFull(lab);
  return contextDuring(server, 'a dream over that home', () => dream(server));
}
