import { MessageChannel, Worker } from 'node:worker_threads';
import type { Env, Home } from '../config/home.js';
import { PACKAGE_ROOT } from '../util/version.js';
import { type Channel, openChannel } from './channel.js';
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
  return openChannel<WriterFunctions, object>(ours, {});
}

/** Starts the daemon's two threads: this one serves requests, and another writes. */
export async function startDaemon({ env, overrides }: DaemonOptions): Promise<Daemon> {
  const teardown = new Teardown();
  try {
    const channel = await startWriter(overrides, teardown);
    // Imported only now, so that the two threads load their code side by side.
    const { serveHome } = await import('./serve-home.js');
    const { url, home } = await serveHome({ env, clock: overrides?.clock ?? Date.now, channel, teardown });
    return { url, home, stop: () => teardown.run() };
  } catch (error) {
    await teardown.run();
    throw error;
  }
}
