// How fast a new session gets its context from a daemon that has nothing else to do.
import { alternate, count, ensure, type Figure, median, ratio, timed } from './figures.js';
import { Writer } from './generate.js';
import type { FilledHome, Lab } from './lab.js';
import { timeSessionStart } from './session-start.js';

const ROUNDS = 400;
const ROUNDS_WITH_A_WRITE = 50;
const LIMIT = 4;

async function contextIn(lab: Lab, home: FilledHome, where: string): Promise<Figure[]> {
  const server = await lab.start(home);
  const writer = new Writer(5);
  const health = (): Promise<number> => timed(() => server.send('/health'));
  const context = (): Promise<number> => timeSessionStart(server, home.checkout);
  const contextAfterWrite = async (): Promise<number> => {
    const { change } = await server.call('memories.create', { cwd: home.checkout, body: writer.rule() });
    ensure(change !== null, 'a note to be written');
    return context();
  };
  const atRest = await alternate(ROUNDS, { health, context });
  const written = await alternate(ROUNDS_WITH_A_WRITE, { health, context: contextAfterWrite });
  await server.stop();
  return [
    ratio(
      `Context as the hook asks for it, ${where}`,
      median(atRest.context),
      '`/health`',
      median(atRest.health),
      LIMIT,
    ),
    ratio('The same, right after a write', median(written.context), '`/health`', median(written.health), LIMIT),
  ];
}

export async function contextCost(lab: Lab): Promise<Figure[]> {
  const notes = lab.size(10_000);
  return [
    ...(await contextIn(lab, await lab.yearHome(), "in a year's home")),
    ...(await contextIn(lab, await lab.homeWith(notes), `with ${count(notes)} notes in one project`)),
  ];
}
