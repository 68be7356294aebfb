import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';

/** Runs a command through a shell, as an agent runs a hook. */
export async function timeCommand(command: string, input: string): Promise<{ ms: number; output: string }> {
  const started = performance.now();
  const child = spawn(command, { shell: true, env: { PATH: '/usr/bin:/bin' } });
  child.stdin.on('error', () => undefined).end(input);
  const [output] = await Promise.all([text(child.stdout), once(child, 'close')]);
  return { ms: performance.now() - started, output };
}
