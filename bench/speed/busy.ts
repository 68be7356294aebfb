// How long a new session waits for its context while the daemon of a year's home does heavy work on its project.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { dream } from './dream.js';
import { alternate, count, ensure, type Figure, MB, mb, median, ms, quantile, ratio, timed } from './figures.js';
import { Writer } from './generate.js';
import { initRepository } from './homes.js';
import type { Lab } from './lab.js';
import type { Server } from './server.js';
import { timeSessionStart } from './session-start.js';
import { writeSession } from './transcripts.js';

const INTERVAL_MS = 20;
const WARM_UP_REQUESTS = 20;
const REST_MS = 3000;
/** Requests go on for this long after the work's own answer, to meet what it has put off until then. */
const AFTERMATH_MS = 250;
const LONGEST_LIMIT_MS = 100;
const P99_LIMIT_MS = 25;
const PEAK_LIMIT = 400 * MB;
const ERASURES = 3;

/** A daemon on a year's home, and the folder of its busiest project. */
interface Year {
  server: Server;
  cwd: string;
  waitsAtRest: number[];
}

/** Asks at a steady rate without waiting for answers, so that a stall counts once for each request that it holds up. */
async function waitsDuring(server: Server, cwd: string, work: () => Promise<unknown>): Promise<number[]> {
  const waits: Promise<number>[] = [];
  const asking = setInterval(() => {
    const wait = timeSessionStart(server, cwd, 'new');
    // A failure is thrown below, once the work is over.
    wait.catch(() => undefined);
    waits.push(wait);
  }, INTERVAL_MS);
  try {
    await work();
    await sleep(AFTERMATH_MS);
  } finally {
    clearInterval(asking);
  }
  return Promise.all(waits);
}

async function startYear(lab: Lab): Promise<Year> {
  const home = await lab.yearHome();
  const server = await lab.start(home);
  for (let done = 0; done < WARM_UP_REQUESTS; done++) await timeSessionStart(server, home.checkout);
  return { server, cwd: home.checkout, waitsAtRest: await waitsDuring(server, home.checkout, () => sleep(REST_MS)) };
}

const describeWaits = (waits: number[]): string =>
  `longest ${ms(quantile(waits, 1))}, p99 ${ms(quantile(waits, 0.99))}`;

async function sessionStartsDuring(year: Year, what: string, work: () => Promise<unknown>): Promise<Figure> {
  let workMs = 0;
  const waits = await waitsDuring(year.server, year.cwd, async () => {
    workMs = await timed(work);
  });
  return {
    work: `Session start during ${what}`,
    measured: `${describeWaits(waits)}; ${count(waits.length)} requests, ${(workMs / 1000).toFixed(1)} s of work`,
    baseline: `at rest: ${describeWaits(year.waitsAtRest)}`,
    reach: `under ${LONGEST_LIMIT_MS} ms, p99 under ${P99_LIMIT_MS} ms`,
    holds: quantile(waits, 1) < LONGEST_LIMIT_MS && quantile(waits, 0.99) < P99_LIMIT_MS,
  };
}

export async function duringDream(lab: Lab): Promise<Figure[]> {
  const year = await startYear(lab);
  return [await sessionStartsDuring(year, 'a first dream', () => dream(year.server))];
}

export async function duringErasure(lab: Lab): Promise<Figure[]> {
  const year = await startYear(lab);
  const { server, cwd } = year;
  const { items } = await server.call('sessions.list', { cwd, limit: 100 });
  const unused = items.flatMap(({ id, receipts }) =>
    (receipts[0]?.kept ?? []).slice(0, 1).map((note) => ({ id, note })),
  );
  const nextSession = (): { id: string; note: string } => {
    const session = unused.pop();
    if (!session) throw new Error('The benchmark expected more sessions that gave a note.');
    return session;
  };
  const purgeNote = async (): Promise<void> => {
    const { id, note } = nextSession();
    const { quotedIn } = await server.call('memories.forget', { id: note, purge: true });
    ensure(quotedIn?.includes(id) === true, 'the purge of a note that a session gave');
  };
  const eraseSession = async (): Promise<void> => {
    const { id, note } = nextSession();
    ensure((await server.call('sessions.forget', { id })).forgotten.includes(note), 'a session to take its note along');
  };
  const repeatedly = (erase: () => Promise<void>) => async (): Promise<void> => {
    for (let done = 0; done < ERASURES; done++) await erase();
  };

  const before = await server.call('status.get', {});
  const waits = [
    await sessionStartsDuring(year, `the purge of ${ERASURES} notes`, repeatedly(purgeNote)),
    await sessionStartsDuring(year, `the erasure of ${ERASURES} sessions`, repeatedly(eraseSession)),
  ];
  const times = await alternate(ERASURES, { note: () => timed(purgeNote), session: () => timed(eraseSession) });
  const after = await server.call('status.get', {});
  ensure(after.sessions.total === before.sessions.total - 2 * ERASURES, 'the erased sessions to be gone');
  ensure(after.memories <= before.memories - 4 * ERASURES, 'the erased notes to be gone');
  return [...waits, ratio("A note's purge", median(times.note), "a session's erasure", median(times.session))];
}

export async function duringSync(lab: Lab): Promise<Figure[]> {
  const year = await startYear(lab);
  const { server } = year;
  const remote = initRepository(join(lab.folder, 'remote.git'), '--bare');
  const { memories } = await server.call('status.get', {});
  const figure = await sessionStartsDuring(year, 'a first sync', async () => {
    await server.call('sync.setRemote', { remote });
    const [report] = (await server.call('sync.run', {})).results;
    ensure(report?.error === null && report.sent >= memories, `a sync that sends ${memories} notes`);
  });
  return [figure];
}

export async function duringImport(lab: Lab): Promise<Figure[]> {
  const [path, bytes] = [join(lab.folder, 'import.jsonl'), lab.size(200 * MB)];
  writeSession(path, 'import', bytes);
  const year = await startYear(lab);
  const { server, cwd } = year;
  const { id: project } = await server.call('projects.find', { cwd });
  const before = server.memory('VmRSS');
  const waits = await sessionStartsDuring(year, `a ${mb(bytes)} import and its extraction`, async () => {
    const { read } = await server.call('transcripts.import', { path, cwd, ended: true });
    ensure(read?.project === project, 'the import to go to the busiest project');
    ensure((read?.added ?? 0) > 0 && read?.skippedCount === 0, 'the import to store every message');
    await server.call('sessions.extract', { id: 'import' });
  });
  ensure((await server.call('sessions.get', { id: 'import' })).state === 'done', 'the import to be extracted');
  const peak = server.memory('VmHWM');
  return [
    waits,
    {
      work: 'Peak RSS in that import',
      measured: mb(peak),
      baseline: `before it: ${mb(before)}`,
      reach: `under ${mb(PEAK_LIMIT)}`,
      holds: peak < PEAK_LIMIT,
    },
  ];
}

export async function duringManyRules(lab: Lab): Promise<Figure[]> {
  const year = await startYear(lab);
  const { server, cwd } = year;
  const rules = lab.size(2000);
  const messages = [{ role: 'user', content: new Writer(6).shortRules(rules).join('\n') }];
  const before = await server.call('status.get', {});
  const figure = await sessionStartsDuring(year, `a message of ${count(rules)} rules`, async () => {
    await server.call('transcripts.post', { session: 'rules', cwd, messages, ended: true });
    await server.call('sessions.extract', { id: 'rules' });
  });
  const learned = (await server.call('status.get', {})).memories - before.memories;
  ensure(learned >= rules * 0.9, `nearly all of ${rules} rules to become notes, not ${learned}`);
  return [figure];
}
