import type { ChildProcess } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import hook from '../agents/dreamd-hook.cjs';
import { type Client, findDaemon, reachDaemon } from '../client/client.js';
import { isDaemonRunning, isHomeLocked } from '../client/running.js';
import { type Env, type Home, prepareHome } from '../config/home.js';
import { rotateLog } from '../daemon/log-file.js';
import { DreamdError, explain, systemCode } from '../util/errors.js';
import { sizeOf, writeAtomically } from '../util/files.js';

const START_TIMEOUT_MS = 120_000;
const STOP_TIMEOUT_MS = 30_000;
const POLL_MS = 50;
const NO_OUTPUT = 'Its log is empty, as on a full disk. "dreamd serve" shows the cause.';

/** How a detached `dreamd serve` exits if another process holds the home's lock. */
export const EXIT_HOME_IN_USE = 75;

/** `logStart` is the size that the log had before this start. */
function startFailure(home: Home, logStart: number): DreamdError {
  const output = readFileSync(home.log).subarray(logStart).toString().trim();
  return new DreamdError('cannot_start', 'The daemon did not start.', output.replace(/^dreamd: /, '') || NO_OUTPUT);
}

/** Returns undefined if the child found the home in use and it is free now, so that another start may succeed. */
async function waitForStart(home: Home, child: ChildProcess, logStart: number): Promise<Client | undefined> {
  for (const deadline = Date.now() + START_TIMEOUT_MS; Date.now() < deadline; await sleep(POLL_MS)) {
    const hasExited = child.exitCode !== null || child.signalCode !== null;
    const client = await reachDaemon(home).catch((error: unknown) => {
      // An unreachable daemon would hold the home's lock, and keep a usable one from starting.
      if (!child.kill()) throw error;
      throw new DreamdError(
        'cannot_start',
        'The daemon started, but this command cannot connect to it, so it was stopped again.',
        'In a sandbox with no network, run "dreamd start" outside it.',
      );
    });
    // Another start won the race. Left alone, a slow child could take the home after that daemon has been stopped.
    if (client && client.pid !== child.pid) child.kill('SIGKILL');
    if (client) return client;
    if (!hasExited) continue;
    if (child.exitCode !== EXIT_HOME_IN_USE) throw startFailure(home, logStart);
    // While the lock is held, its holder may be a daemon that is still starting, so keep waiting for it.
    if (!(await isHomeLocked(home))) return undefined;
  }
  throw new DreamdError('cannot_start', 'The daemon did not answer in two minutes.', `See ${home.log}.`);
}

/** Starts a daemon with this environment, and waits until it or another answers for the home. */
export async function startDetached(home: Home, env: Env): Promise<Client> {
  prepareHome(home);
  rotateLog(home);
  const logStart = sizeOf(home.log);
  return (await waitForStart(home, hook.spawnDaemon(home.root, env), logStart)) ?? startDetached(home, env);
}

/** The marker file asks the daemon to stop, and keeps hooks from starting it. Returns whether it could be written. */
function writeStopMarker(home: Home): boolean {
  try {
    writeAtomically(home.stopMarker, '');
    return true;
  } catch (error) {
    console.error(`dreamd: a hook may start the daemon again. ${explain(error).message}`);
    return false;
  }
}

function terminate({ pid }: Client): void {
  try {
    process.kill(pid, 'SIGTERM');
  } catch (error) {
    // It has already seen the marker and ended, or it runs outside this sandbox and will see the marker.
    if (!/^(?:ESRCH|EPERM)$/.test(systemCode(error) ?? '')) throw error;
  }
}

/** A daemon releases the home's lock as the last step of stopping. */
async function hasStoppedInTime(home: Home): Promise<boolean> {
  for (const deadline = Date.now() + STOP_TIMEOUT_MS; Date.now() < deadline; await sleep(POLL_MS))
    if (!(await isHomeLocked(home))) return true;
  return false;
}

/** Returns whether a daemon was running. Only a process that has proved that it knows the token is signalled. */
export async function stopDaemon(home: Home): Promise<boolean> {
  const client = await findDaemon(home);
  const isRunning = client !== undefined || (await isDaemonRunning(home));
  // Written before the signal, so that no hook starts the daemon again in between.
  const isMarked = writeStopMarker(home);
  if (!isRunning) return false;
  if (!client && !isMarked)
    throw new DreamdError(
      'unavailable',
      'dreamd is running, but this command can neither connect to it nor write to its home.',
      'In a sandbox, run "dreamd stop" outside it.',
    );
  // On Windows every signal is a hard kill, so there it is the last resort.
  const signalsLast = process.platform === 'win32' && isMarked;
  if (client && !signalsLast) terminate(client);
  if (await hasStoppedInTime(home)) return true;
  if (client && signalsLast) {
    terminate(client);
    if (await hasStoppedInTime(home)) return true;
  }
  throw new DreamdError(
    'unavailable',
    `The daemon${client ? ` (pid ${client.pid})` : ''} has not stopped after 30 seconds.`,
    `"kill -9 ${client?.pid ?? '<the pid in daemon.json>'}" loses nothing that it has acknowledged.`,
  );
}
