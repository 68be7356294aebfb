import { existsSync, rmSync, statSync, unwatchFile, watchFile } from 'node:fs';
import { type Command, Option } from 'commander';
import { homeOf } from '../config/home.js';
import { rotateLog } from '../daemon/log-file.js';
import { DreamdError, throwExplained } from '../util/errors.js';
import { EXIT_HOME_IN_USE } from './daemon-process.js';

const STOP_MARK_POLL_MS = 1000;

/** The mark does what a signal cannot: Windows has only a hard kill, and a sandbox hides the daemon's process. */
async function untilStopped(stopMark: string, signalled: Promise<void>): Promise<void> {
  const marked = new Promise<void>((resolve) => {
    const check = (): void => void (existsSync(stopMark) && resolve());
    watchFile(stopMark, { interval: STOP_MARK_POLL_MS }, check);
    // "dreamd stop" may have come while this process was starting.
    check();
  });
  await Promise.race([signalled, marked]);
  unwatchFile(stopMark);
}

/** Runs in the foreground until a signal or "dreamd stop" asks it to stop. */
async function serve(): Promise<void> {
  process.umask(0o077);
  const signalled = new Promise<void>((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGBREAK']) process.on(signal, () => resolve());
  });
  const home = homeOf(process.env);
  const { stopMarker: stopMark } = home;
  // A daemon that never gets to start also writes to the log, each time a hook tries.
  rotateLog(home);
  // SQLite's scratch files hold transcripts too, and a service may not write anywhere else.
  process.env.SQLITE_TMPDIR = home.root;
  if ((statSync(stopMark, { throwIfNoEntry: false })?.mtimeMs ?? 0) < performance.timeOrigin)
    rmSync(stopMark, { force: true });
  const { startDaemon } = await import('../daemon/daemon.js');
  try {
    const daemon = await startDaemon({ env: process.env }).catch(throwExplained);
    await untilStopped(stopMark, signalled);
    await daemon.stop();
  } catch (error) {
    // A service manager restarts what fails, and would do so for as long as the other daemon runs.
    if (!process.env.DREAMD_SERVICE || !(error instanceof DreamdError) || error.code !== 'already_running') throw error;
    console.error(`dreamd: ${error.message} To run it as the service, run "dreamd stop" and start the service again.`);
  }
}

export function addServeCommand(program: Command): void {
  program
    .command('serve')
    .description('run the daemon in the foreground')
    .addOption(new Option('--detached', 'tell the command that started it if the home is in use').hideHelp())
    .action(async ({ detached }: { detached?: boolean }) => {
      try {
        await serve();
      } catch (error) {
        if (detached && error instanceof DreamdError && error.code === 'already_running')
          process.exitCode = EXIT_HOME_IN_USE;
        throw error;
      }
    });
}
