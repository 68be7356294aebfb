import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import which from 'which';
import { shellLine } from '../../src/agents/shell-quote.js';
import { BIN, envFor } from './daemon.js';

const hasScript = /util-linux/.test(spawnSync('script', ['--version']).stdout ?? '');
if (!hasScript) console.warn('Skipped: commands in a terminal, which need `script` from util-linux.');

export const terminalTest = test.skipIf(!hasScript);

/** Runs dreamd in a real terminal. Each step is the text to wait for and the keys to press. Returns all that it showed. */
export async function inTerminal(home, args, steps, env) {
  const command = `${which.sync('stty')} cols 200 rows 50; ${shellLine([process.execPath, BIN, ...args])}`;
  const child = spawn(which.sync('script'), ['-qec', command, '/dev/null'], {
    env: envFor(home, { TERM: 'xterm', ...env }),
  });
  onTestFinished(() => child.kill('SIGKILL'));
  const exited = once(child, 'exit');
  let shown = '';
  child.stdout.on('data', (chunk) => {
    shown += chunk;
  });
  let seen = 0;
  for (const [text, keys] of steps) {
    await expect.poll(() => shown.slice(seen)).toContain(text);
    seen = shown.length;
    child.stdin.write(keys);
  }
  expect([(await exited)[0], shown]).toEqual([0, shown]);
  return shown;
}
