// Times the session-start hook, as an agent runs it, beside an empty Node in the same run.
import { hookCommand } from '../src/agents/launch.js';
import { timeCommand } from './command.js';
import { withDaemon } from './daemon.js';
import { median } from './speed/figures.js';

const NOTES = 1000;
const ROUNDS = 60;

await withDaemon(Date.now, async (client, home) => {
  const cwd = '/bench/shop';
  for (let index = 0; index < NOTES; index++)
    await client.call('memories.create', { cwd, body: `Service ${index} keeps its data in bucket ${index}.` });
  const empty: number[] = [];
  const hook: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const event = JSON.stringify({ hook_event_name: 'SessionStart', session_id: `s${round}`, cwd });
    empty.push((await timeCommand(`'${process.execPath}' -e 0`, event)).ms);
    const { ms, output } = await timeCommand(hookCommand('claude-code', home, {}), event);
    if (!output.includes('bucket')) throw new Error('The hook gave no context, so its time means nothing.');
    hook.push(ms);
  }
  console.log(`Session-start hook, ${NOTES} notes, median of ${ROUNDS}`);
  console.log(
    `  hook ${median(hook).toFixed(1)} ms, node -e 0 ${median(empty).toFixed(1)} ms, ratio ${(median(hook) / median(empty)).toFixed(2)}`,
  );
});
