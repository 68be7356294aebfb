#!/usr/bin/env node
// A hook runs on every turn of an agent, so it does not wait for the other commands to load.
const [command, agent] = process.argv.slice(2);
if (command === 'hook' && agent && !agent.startsWith('-')) {
  (await import('../agents/dreamd-hook.cjs')).default.runHook(process.argv.slice(3));
} else {
  if (command === 'serve') (await import('../util/idle-trim.js')).trimWhenIdle();
  await import('./program.js');
}
