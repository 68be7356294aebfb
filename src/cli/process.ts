import { existsSync, readFileSync, renameSync, rmSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import hook from '../agents/dreamd-hook.cjs';
import { DreamdError } from '../base/errors.js';
import { type Home, homeOf, prepareHome } from '../base/home.js';
import { type Client, findDaemon } from '../client/client.js';

const START_TIMEOUT_MS = 120_000;
const STOP_TIMEOUT_MS = 30_000;
const POLL_MS = 50;
const MAX_LOG_BYTES = 5 * 1024 * 1024;

/** Runs in the foreground until a signal asks it to stop. */
export async function serve(): Promise<void> {
  process.umask(0o077);
  const signalled = new Promise<void>((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => resolve());
  });
  const { stopMark } = homeOf(process.env);
  if ((statSync(stopMark, { throwIfNoEntry: false })?.mtimeMs ?? 0) < performance.timeOrigin)
    rmSync(stopMark, { force: true });
  const { startDaemon } = await import('../main.js');
  const daemon = await startDaemon({ env: process.env });
  // A "dreamd stop" that came while this process was starting found no daemon to signal.
  if (!existsSync(stopMark)) await signalled;
  await daemon.stop();
}

export async function startDetached(home: Home): Promise<Client> {
  prepareHome(home);
  const logSize = (): number => statSync(home.log, { throwIfNoEntry: false })?.size ?? 0;
  if (logSize() > MAX_LOG_BYTES) renameSync(home.log, `${home.log}.1`);
  const logStart = logSize();
  const child = hook.spawnDaemon(home.root);

  for (const deadline = Date.now() + START_TIMEOUT_MS; Date.now() < deadline; await sleep(POLL_MS)) {
    const hasExited = child.exitCode !== null || child.signalCode !== null;
    const client = await findDaemon(home);
    // A child that lost the race may be slow enough to take the home after the winner has stopped.
    if (client && client.pid !== child.pid) child.kill('SIGKILL');
    if (client) return client;
    const output = hasExited ? readFileSync(home.log).subarray(logStart).toString().trim() : '';
    // If another start won the race, its daemon is the one to wait for.
    if (hasExited && !output.includes('already running'))
      throw new DreamdError('cannot_start', 'The daemon did not start.', output.replace(/^dreamd: /, ''));
  }
  throw new DreamdError('cannot_start', 'The daemon did not answer in two minutes.', `See ${home.log}.`);
}

export async function stopDaemon(home: Home, { pid }: Client): Promise<void> {
  const { lockExclusively } = await import('../base/database.js');
  process.kill(pid, 'SIGTERM');
  for (const deadline = Date.now() + STOP_TIMEOUT_MS; Date.now() < deadline; await sleep(POLL_MS)) {
    // The home's lock is the last thing that a daemon lets go of.
    const unlock = lockExclusively(home.daemonLock);
    if (unlock) return unlock();
  }
  throw new DreamdError(
    'unavailable',
    `The daemon (pid ${pid}) has not stopped after 30 seconds.`,
    `"kill -9 ${pid}" loses nothing that it has acknowledged.`,
  );
}
