import { rmSync } from 'node:fs';
import { ensureToken, type Home, homeOf, prepareHome } from '../config/home.js';
import { loadSettings } from '../config/settings.js';
import { lockExclusively } from '../storage/database.js';
import { DreamdError } from '../util/errors.js';
import { writeAtomically } from '../util/files.js';
import { VERSION } from '../util/version.js';
import { createLog } from './log.js';
import { type ServerOptions, startServer } from './server/server.js';

/** Takes the home's lock, has the writer open its database, listens, and says where in daemon.json. */
export async function serveHome(
  options: Pick<ServerOptions, 'env' | 'clock' | 'channel' | 'teardown'>,
): Promise<{ url: string; home: Home }> {
  const { env, channel, teardown } = options;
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
  teardown.add(unlock, () => rmSync(home.daemonInfo, { force: true }), channel.close);

  for (const leftover of [home.daemonInfo, home.temp]) rmSync(leftover, { force: true, recursive: true });
  const token = ensureToken(home);
  await channel.open({ ...env }, settings);
  const url = await startServer({ ...options, home, settings, log, token });
  writeAtomically(home.daemonInfo, `${JSON.stringify({ pid: process.pid, url, version: VERSION })}\n`);
  rmSync(home.startMarker, { force: true });
  log.info({ url, home: home.root, version: VERSION }, 'dreamd is ready');
  return { url, home };
}
