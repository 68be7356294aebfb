import { setTimeout as sleep } from 'node:timers/promises';
import { alternate, count, ensure, type Figure, MB, mb, median, ms, ratio } from './figures.js';
import { Writer } from './generate.js';
import type { Lab } from './lab.js';
import type { Server } from './server.js';
import { timeSessionStart } from './session-start.js';

const STARTS = 7;
const TURNS = 50;
/** Within a minute, the daemon and V8 have both given back what a start or some work needed. */
const SETTLE_MS = 60_000;
/** Long enough to hold one of the daemon's sweeps of its memory folder. */
const WATCH_MS = 300_000;
const RSS_LIMIT = 100 * MB;
const CPU_LIMIT = 0.001;

async function timeStart(starting: Promise<Server>): Promise<number> {
  const server = await starting;
  await server.stop();
  return server.readyMs;
}

export async function start(lab: Lab): Promise<Figure[]> {
  const notes = lab.size(10_000);
  const home = await lab.homeWith(notes);
  const times = await alternate(STARTS, {
    dreamd: () => timeStart(lab.start(home)),
    bare: () => timeStart(lab.startBareFastify()),
  });
  return [ratio(`Ready, with ${count(notes)} notes`, median(times.dreamd), 'bare Fastify', median(times.bare), 4)];
}

/** What an agent's session asks of a daemon: a post, an extraction, a search and a hook. */
async function doWork(server: Server, cwd: string): Promise<void> {
  const writer = new Writer(9);
  const rule = writer.rule();
  const turns = Array.from({ length: TURNS }, (_, nth) => writer.turn('work', nth, nth === 1 ? rule : undefined));
  await server.send(`/v1/transcripts?${new URLSearchParams({ cwd })}`, turns.join(''));
  ensure((await server.call('sessions.extract', { id: 'work' })).kept.length > 0, 'the session to give a note');
  ensure((await server.call('search', { cwd, q: rule })).hits.length > 0, 'a search to find that note');
  await timeSessionStart(server, cwd, 'new');
}

export async function idleMemory(lab: Lab): Promise<Figure[]> {
  const notes = lab.size(10_000);
  const home = await lab.homeWith(notes);
  const [full, empty, bare] = [await lab.start(home), await lab.start(lab.emptyHome()), await lab.startBareFastify()];
  for (const server of [empty, full]) await doWork(server, home.checkout);
  await sleep(SETTLE_MS);
  const figure = (work: string, rss: number): Figure => ({
    work,
    measured: mb(rss),
    baseline: `bare Fastify: ${mb(bare.memory('VmRSS'))}`,
    reach: `under ${mb(RSS_LIMIT)}`,
    holds: rss < RSS_LIMIT,
  });
  const figures = [
    figure(`Idle RSS with ${count(notes)} notes, a minute after work`, full.memory('VmRSS')),
    figure('The same, in a new home', empty.memory('VmRSS')),
  ];
  ensure((await full.call('status.get', {})).memories >= notes, 'the idle daemon to hold its notes');
  return figures;
}

export async function idleCpu(lab: Lab): Promise<Figure[]> {
  const notes = lab.size(10_000);
  const [full, bare] = [await lab.start(await lab.homeWith(notes)), await lab.startBareFastify()];
  const watchMs = lab.size(WATCH_MS);
  await sleep(SETTLE_MS);
  const [fullBefore, bareBefore] = [full.cpuMs(), bare.cpuMs()];
  await sleep(watchMs);
  const [cpu, bareCpu] = [full.cpuMs() - fullBefore, bare.cpuMs() - bareBefore];
  ensure((await full.call('status.get', {})).memories === notes, 'the idle daemon to hold its notes');
  return [
    {
      work: `Idle CPU in ${watchMs / 1000} s, with ${count(notes)} notes`,
      measured: ms(cpu),
      baseline: `bare Fastify: ${ms(bareCpu)}`,
      reach: `under ${CPU_LIMIT * 100}% of a core`,
      holds: cpu < watchMs * CPU_LIMIT,
    },
  ];
}
