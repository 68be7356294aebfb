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

async function waitForStart(home: Home, child: ChildProcess, logStart: number): Promise<Client | undefined> {
  for (const deadline = Date.now() + START_TIMEOUT_MS; Date.now() < deadline; await sleep(POLL_MS)) {
    const hasExited = child.exitCode !== null || child.signalCode !== null;
    const client = await reachDaemon(home).catch((error: unknown) => {
      // A daemon that nothing can reach would only keep a useful one out of the home.
      if (!child.kill()) throw error;
      throw new DreamdError(
        'cannot_start',
        'The daemon started, but this command cannot connect to it, so it was stopped again.',
        'In a sandbox with no network, run "dreamd start" outside it.',
      );
    });
    // A child that lost the race may be slow enough to take the home after the winner has stopped.
    if (client && client.pid !== child.pid) child.kill('SIGKILL');
    if (client) return client;
    if (!hasExited) continue;
    const output = readFileSync(home.log).subarray(logStart).toString().trim();
    if (!output.includes('already running'))
      throw new DreamdError('cannot_start', 'The daemon did not start.', output.replace(/^dreamd: /, '') || NO_OUTPUT);
    // What held the home may be another start, whose daemon is the one to wait for, or may have ended since.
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

/** Asks the daemon to stop, and keeps hooks from starting it. Returns whether the mark could be written. */
function markStopped(home: Home): boolean {
  try {
    writeAtomically(home.stopMark, '');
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
    // It has seen the mark first, or lies outside this sandbox and will see it.
    if (!/^(?:ESRCH|EPERM)$/.test(systemCode(error) ?? '')) throw error;
  }
}

/** The home's lock is the last thing that a daemon lets go of. */
async function hasStoppedInTime(home: Home): Promise<boolean> {
  for (const deadline = Date.now() + STOP_TIMEOUT_MS; Date.now() < deadline; await sleep(POLL_MS))
    if (!(await isHomeLocked(home))) return true;
  return false;
}

/** Returns whether a daemon was running. Only one that has proved itself gets a signal. */
export async function stopDaemon(home: Home): Promise<boolean> {
  const client = await findDaemon(home);
  const isRunning = client !== undefined || (await isDaemonRunning(home));
  // First, so that no hook starts it again behind this command.
  const isMarked = markStopped(home);
  if (!isRunning) return false;
  if (!client && !isMarked)
    throw new DreamdError(
      'unavailable',
      'dreamd is running, but this command can neither connect to it nor write to its home.',
      'In a sandbox, run "dreamd stop" outside it.',
    );
  // On Windows every signal is a hard kill, so there it is the last resort.
  const relyOnMark = process.platform === 'win32' && isMarked;
  if (client && !relyOnMark) terminate(client);
  if (await hasStoppedInTime(home)) return true;
  if (client && relyOnMark) {
    terminate(client);
    if (await hasStoppedInTime(home)) return true;
  }
  throw new DreamdError(
    'unavailable',
    `The daemon${client ? ` (pid ${client.pid})` : ''} has not stopped after 30 seconds.`,
    `"kill -9 ${client?.pid ?? '<the pid in daemon.json>'}" loses nothing that it has acknowledged.`,
  );
}
