// How often the hooks speak in a real history, and what they say: index.ts <history> <home> [--sample N]
// The home is one into which the histories' checker has replayed that history, with a model. It is only read.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { type Home, homeOf } from '../../src/config/home.js';
import { clip, countTokens, truncateMiddle } from '../../src/text/strings.js';
import { withDaemon } from '../daemon.js';
import { type History, loadChecker } from '../histories.js';
import { eventsOf, type Replayed } from './events.js';
import { fillWithPast } from './past-home.js';

interface Outcome extends Replayed {
  session: string;
  context: string;
}

/** As much as the hook sends of a text. */
const SENT_CHARS = 24_000;

/** The session has a daemon of its own, which knows only the sessions that had ended when it began. */
async function replay(
  { name, sessions }: History,
  current: History['sessions'][number],
  learned: Home,
): Promise<Outcome[]> {
  const { agent, events } = eventsOf(current.transcript);
  const [session, cwd = '/unknown'] = [`${name}.${current.session}`, events[0]?.cwd];
  const earlier = sessions.filter(({ end }) => end < current.start).map((past) => `${name}.${past.session}`);
  const env = { DREAMD_HOME: mkdtempSync(join(tmpdir(), 'dreamd-replay-')) };
  try {
    fillWithPast(homeOf(env), learned, name, cwd, new Set(earlier));
    return await withDaemon(
      () => Date.parse(current.start),
      async (client) => {
        const outcomes: Outcome[] = [];
        for (const replayed of events) {
          const { isUnhooked, ...event } = replayed;
          const sent = JSON.stringify(event, (_, value) =>
            typeof value === 'string' ? truncateMiddle(value, SENT_CHARS) : value,
          );
          const answer = isUnhooked
            ? undefined
            : await client.call('hooks.event', { ...JSON.parse(sent), agent, session, cwd });
          outcomes.push({ ...replayed, session, context: answer?.context ?? '' });
        }
        return outcomes;
      },
      env,
    );
  } finally {
    rmSync(env.DREAMD_HOME, { recursive: true, force: true });
  }
}

function rate(outcomes: Outcome[], what: string): string {
  const spoken = outcomes.filter(({ context }) => context).length;
  return `${spoken} of ${outcomes.length} ${what} (${((100 * spoken) / outcomes.length).toFixed(1)}%)`;
}

function described({ session, event, prompt, tool, context }: Outcome): string {
  const { command, file_path: path } = tool?.input ?? {};
  const result = command ? `\n  result: ${truncateMiddle(JSON.stringify(tool?.result), 400)}` : '';
  const items = context.split('\n').slice(2, -1).join('\n');
  return `${session} ${event}: ${clip(prompt ?? String(command ?? path), 500)}${result}\n${items}\n`;
}

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: { sample: { type: 'string', default: '0' } },
});
const [name, folder] = positionals;
if (!name || !folder) throw new Error('Name a history, and the home that has learned from it.');
const history = (await loadChecker()).readHistory(name);
const all: Outcome[] = [];
for (const session of history.sessions) all.push(...(await replay(history, session, homeOf({ DREAMD_HOME: folder }))));

const [prompts, calls] = [all.filter(({ prompt }) => prompt), all.filter(({ event }) => event.includes('Tool'))];
const spoken = all.filter(({ event, context }) => context && event !== 'SessionStart');
const size = Math.min(Number(values.sample), spoken.length);
// Evenly spaced, so that the same run gives the same sample.
for (let index = 0; index < size; index++)
  console.log(`${index + 1}. ${described(spoken[Math.floor((index * spoken.length) / size)] as Outcome)}`);
console.log(`${name}: something was injected at ${rate(prompts, 'prompts')} and ${rate(calls, 'tool calls')}`);
console.log(`  ${calls.filter(({ isUnhooked }) => !isUnhooked).length} of the calls run a hook`);
console.log(`  the longest text had ${Math.max(0, ...spoken.map(({ context }) => countTokens(context)))} tokens`);
