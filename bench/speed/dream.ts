import { alternate, count, ensure, type Figure, median, ratio, timed } from './figures.js';
import type { Lab } from './lab.js';
import type { Server } from './server.js';

const ROUNDS = 3;

export async function dream(server: Server): Promise<void> {
  const { outcome, phases } = await server.call('dreams.create', { wait: true });
  ensure(outcome === 'applied' && phases.some(({ counts }) => counts.merged), 'a dream that merges notes');
}

/** Each is the first dream of a daemon that has just started. */
export async function dreamGrowth(lab: Lab): Promise<Figure[]> {
  const timeDream = async (notes: number): Promise<number> => {
    const server = await lab.start(await lab.homeWith(notes));
    return timed(() => dream(server)).finally(() => server.stop());
  };
  const [many, few] = [lab.size(10_000), Math.max(100, lab.size(1000))];
  const times = await alternate(ROUNDS, { many: () => timeDream(many), few: () => timeDream(few) });
  return [
    ratio(`A rules dream over ${count(many)} notes`, median(times.many), `over ${count(few)}`, median(times.few), 15),
  ];
}
