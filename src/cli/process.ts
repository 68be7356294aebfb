import { existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import hook from '../agents/dreamd-hook.cjs';
import { DreamdError, explain, throwExplained } from '../base/errors.js';
import { sizeOf, writeAtomically } from '../base/files.js';
import { type Home, homeOf, prepareHome } from '../base/home.js';
import { type Client, findDaemon } from '../client/client.js';
import { rotateLog } from '../upkeep/log-file.js';

const START_TIMEOUT_MS = 120_000;
const STOP_TIMEOUT_MS = 30_000;
const POLL_MS = 50;
const NO_OUTPUT = 'Its log is empty, as on a full disk. "dreamd serve" shows the cause.';

/** Runs in the foreground until a signal asks it to stop. */
export async function serve(): Promise<void> {
  process.umask(0o077);
  const signalled = new Promise<void>((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => resolve());
  });
  const home = homeOf(process.env);
  const { stopMark } = home;
  // A daemon that never gets to start also writes to the log, each time a hook tries.
  rotateLog(home);
  // SQLite's scratch files hold transcripts too, and a service may not write anywhere else.
  process.env.SQLITE_TMPDIR = home.root;
  if ((statSync(stopMark, { throwIfNoEntry: false })?.mtimeMs ?? 0) < performance.timeOrigin)
    rmSync(stopMark, { force: true });
  const { startDaemon } = await import('../main.js');
  const daemon = await startDaemon({ env: process.env }).catch(throwExplained);
  // A "dreamd stop" that came while this process was starting found no daemon to signal.
  if (!existsSync(stopMark)) await signalled;
  await daemon.stop();
}

export async function startDetached(home: Home): Promise<Client> {
  prepareHome(home);
  rotateLog(home);
  const logStart = sizeOf(home.log);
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
      throw new DreamdError('cannot_start', 'The daemon did not start.', output.replace(/^dreamd: /, '') || NO_OUTPUT);
  }
  throw new DreamdError('cannot_start', 'The daemon did not answer in two minutes.', `See ${home.log}.`);
}

/** Keeps hooks from starting the daemon. A disk that takes no mark must not keep it from being stopped. */
export function markStopped(home: Home): void {
  try {
    writeAtomically(home.stopMark, '');
  } catch (error) {
    console.error(`dreamd: a hook may start the daemon again. ${explain(error).message}`);
  }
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
