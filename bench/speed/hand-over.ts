import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { hookCommand } from '../../src/agents/launch.js';
import { timeCommand } from '../command.js';
import { alternate, ensure, type Figure, MB, mb, median, ratio } from './figures.js';
import { PROJECT, Writer } from './generate.js';
import type { Lab } from './lab.js';
import { writeSession } from './transcripts.js';

const ROUNDS = 40;
/** What counts as the same time. */
const TOLERANCE = 1.1;

/** The Stop hook, as an agent runs it, after each new turn of two sessions. */
export async function handOver(lab: Lab): Promise<Figure[]> {
  const server = await lab.start(lab.emptyHome());
  const command = hookCommand('claude-code', server.home, {});
  const follow = async (session: string, bytes: number): Promise<(round: number) => Promise<number>> => {
    const [path, writer] = [join(lab.folder, `${session}.jsonl`), new Writer(2)];
    const stored = async (): Promise<number> => (await server.call('sessions.get', { id: session })).total;
    writeSession(path, session, bytes);
    await server.call('transcripts.import', { path });
    await server.call('sessions.extract', { id: session });
    const event = { hook_event_name: 'Stop', session_id: session, transcript_path: path, cwd: `/bench/${PROJECT}` };
    return async (round) => {
      const before = await stored();
      appendFileSync(path, writer.turn(session, round));
      const { ms } = await timeCommand(command, JSON.stringify(event));
      ensure((await stored()) > before, 'the turn to be stored when the hook ends');
      return ms;
    };
  };
  const bytes = lab.size(50 * MB);
  const times = await alternate(ROUNDS, { large: await follow('large', bytes), small: await follow('small', 1) });
  const work = `Handing over one turn of a ${mb(bytes)} session by hook`;
  return [ratio(work, median(times.large), 'of a small one', median(times.small), TOLERANCE)];
}
