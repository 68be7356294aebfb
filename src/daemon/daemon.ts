import { rmSync } from 'node:fs';
import { MessageChannel, Worker } from 'node:worker_threads';
import { type Env, ensureToken, type Home, homeOf, prepareHome } from '../config/home.js';
import { loadSettings } from '../config/settings.js';
import { lockExclusively } from '../storage/database.js';
import { DreamdError } from '../util/errors.js';
import { writeAtomically } from '../util/files.js';
import { PACKAGE_ROOT, VERSION } from '../util/version.js';
import { type Channel, openChannel } from './channel.js';
import { createLog } from './log.js';
import type { WriterFunctions } from './protocol.js';
import { Teardown } from './teardown.js';
import type { Overrides } from './writer/components.js';

export interface DaemonOptions {
  env: Env;
  /** With these the writer runs on the caller's thread, since a function cannot be sent to another. */
  overrides?: Overrides | undefined;
}

export interface Daemon {
  url: string;
  home: Home;
  stop(): Promise<void>;
}

const WRITER_THREAD = new URL('dist/daemon/writer-thread.js', PACKAGE_ROOT);

async function startWriter(
  overrides: Overrides | undefined,
  teardown: Teardown,
): Promise<Channel<WriterFunctions, object>> {
  const { port1: ours, port2: theirs } = new MessageChannel();
  teardown.add(() => ours.close());
  if (overrides) (await import('./writer/writer.js')).runWriter(theirs, overrides);
  else {
    // Nothing listens for its errors: one that it did not catch ends the process, as it would on this thread.
    const thread = new Worker(WRITER_THREAD, { workerData: theirs, transferList: [theirs] });
    teardown.add(() => thread.terminate());
  }
  const channel = openChannel<WriterFunctions, object>(ours, {});
  teardown.add(() => channel.close());
  return channel;
}

/** Takes the home's lock, and starts the daemon's two threads: this one serves requests, and another writes. */
export async function startDaemon({ env, overrides }: DaemonOptions): Promise<Daemon> {
  const home = homeOf(env);
  const settings = loadSettings(home, env);
  prepareHome(home);
  const log = createLog(home, settings);
  const unlock = lockExclusively(home.daemonLock);
  if (!unlock)
    throw new DreamdError(
      'already_running',
      `dreamd is already running for ${home.root}.`,
      'Run "dreamd status", or "dreamd stop" first.',
    );

  const teardown = new Teardown();
  teardown.add(unlock, () => rmSync(home.daemonInfo, { force: true }));
  try {
    for (const leftover of [home.daemonInfo, home.temp]) rmSync(leftover, { force: true, recursive: true });
    const token = ensureToken(home);
    const channel = await startWriter(overrides, teardown);
    // The server's code loads while the writer's does.
    const [{ startServer }] = await Promise.all([import('./server/server.js'), channel.open({ ...env }, settings)]);
    const clock = overrides?.clock ?? Date.now;
    const url = await startServer({ home, settings, env, clock, log, token, channel, teardown });
    writeAtomically(home.daemonInfo, `${JSON.stringify({ pid: process.pid, url, version: VERSION })}\n`);
    rmSync(home.startMarker, { force: true });
    log.info({ url, home: home.root, version: VERSION }, 'dreamd is ready');
    return { url, home, stop: () => teardown.run() };
  } catch (error) {
    await teardown.run();
    throw error;
  }
}
