import { setTimeout as sleep } from 'node:timers/promises';
import { alternate, count, ensure, type Figure, MB, mb, median, ms, ratio } from './figures.js';
import type { Lab } from './lab.js';
import type { Server } from './server.js';

const STARTS = 7;
/** Within a minute, the daemon and V8 have both given back what the start needed. */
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

export async function idle(lab: Lab): Promise<Figure[]> {
  const notes = lab.size(10_000);
  const full = await lab.start(await lab.homeWith(notes));
  const [empty, bare] = [await lab.start(lab.emptyHome()), await lab.startBareFastify()];
  const watchMs = lab.size(WATCH_MS);
  await sleep(SETTLE_MS);
  const [fullBefore, bareBefore] = [full.cpuMs(), bare.cpuMs()];
  await sleep(watchMs);
  const [cpu, bareCpu] = [full.cpuMs() - fullBefore, bare.cpuMs() - bareBefore];
  const rss = (work: string, server: Server): Figure => ({
    work,
    measured: mb(server.memory('VmRSS')),
    baseline: `bare Fastify: ${mb(bare.memory('VmRSS'))}`,
    reach: `under ${mb(RSS_LIMIT)}`,
    holds: server.memory('VmRSS') < RSS_LIMIT,
  });
  const figures = [
    rss('Idle RSS, with no notes', empty),
    rss(`Idle RSS, with ${count(notes)} notes`, full),
    {
      work: `Idle CPU in ${watchMs / 1000} s, with ${count(notes)} notes`,
      measured: ms(cpu),
      baseline: `bare Fastify: ${ms(bareCpu)}`,
      reach: `under ${CPU_LIMIT * 100}% of a core`,
      holds: cpu < watchMs * CPU_LIMIT,
    },
  ];
  ensure((await full.call('status.get', {})).memories === notes, 'the idle daemon to hold its notes');
  return figures;
}
