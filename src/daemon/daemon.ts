import { rmSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import type { FastifyInstance } from 'fastify';
import { hostInUrl } from '../api/auth.js';
import { createServer } from '../api/http.js';
import { type Env, ensureToken, type Home, homeOf, prepareHome } from '../config/home.js';
import { loadSettings, type Settings } from '../config/settings.js';
import type { Extractor } from '../learn/extractors/extractor.js';
import { watchModelSettings } from '../llm/settings-watch.js';
import { finishMerges } from '../maintenance/merge-projects.js';
import { lockExclusively, openDatabase } from '../storage/database.js';
import { DreamdError, messageOf, systemCode } from '../util/errors.js';
import { makeFolder, writeAtomically } from '../util/files.js';
import type { Clock } from '../util/time.js';
import { VERSION } from '../util/version.js';
import { assemble } from './components.js';
import { createLog } from './log.js';
import { createServices } from './services.js';

export interface DaemonOptions {
  env: Env;
  clock?: Clock;
  /** Instead of the one that the settings ask for. */
  extractor?: Extractor;
}

export interface Daemon {
  url: string;
  home: Home;
  stop(): Promise<void>;
}

/** How long requests under way get to finish when the daemon stops. */
const STOP_GRACE_MS = 5000;

async function listen(app: FastifyInstance, { host, port }: Settings): Promise<string> {
  try {
    await app.listen({ host, port });
  } catch (error) {
    const cause =
      systemCode(error) === 'EADDRINUSE'
        ? "it is in use by another program, or by another home's dreamd"
        : messageOf(error);
    throw new DreamdError(
      'cannot_start',
      `Cannot listen on ${host}, port ${port}: ${cause}.`,
      'Set `port` in config.yaml, or DREAMD_PORT. 0 picks a free one.',
    );
  }
  const reachable = host === '0.0.0.0' ? '127.0.0.1' : host === '::' ? '::1' : host;
  return `http://${hostInUrl(reachable)}:${(app.server.address() as AddressInfo).port}`;
}

/** The composition root. Each part that starts leaves the step that stops it, and these run in reverse. */
export async function startDaemon(options: DaemonOptions): Promise<Daemon> {
  const home = homeOf(options.env);
  const settings = loadSettings(home, options.env);
  prepareHome(home);
  const log = createLog(home, settings);
  const unlock = lockExclusively(home.daemonLock);
  if (!unlock)
    throw new DreamdError(
      'already_running',
      `dreamd is already running for ${home.root}.`,
      'Run "dreamd status", or "dreamd stop" first.',
    );

  const stops: (() => unknown)[] = [unlock, () => rmSync(home.daemonInfo, { force: true })];
  let stopped: Promise<void> | undefined;
  const stop = (): Promise<void> => {
    stopped ??= (async () => {
      const failures: unknown[] = [];
      for (const step of stops.reverse())
        await Promise.resolve()
          .then(step)
          .catch((error: unknown) => failures.push(error));
      if (failures.length > 0) throw failures[0];
    })();
    return stopped;
  };

  try {
    for (const leftover of [home.daemonInfo, home.temp]) rmSync(leftover, { force: true, recursive: true });
    const token = ensureToken(home);
    const db = openDatabase(home.database);
    stops.push(() => db.close());
    makeFolder(home.memory);
    const parts = assemble(home, db, settings, log, options);
    stops.push(
      () => parts.store.sealIndexes(),
      () => parts.usage.flush(),
      () => parts.watcher.stop(),
    );
    parts.handEdits.start();
    await parts.watcher.start();
    await finishMerges(parts);

    const { schedule, dreamer, transcriptWatcher, intake, extractor, chooser, fitter, sync, upkeep } = parts;
    const app = createServer(createServices(parts), token, log);
    stops.push(async () => {
      const deadline = setTimeout(() => app.server.closeAllConnections(), STOP_GRACE_MS);
      const idle = setInterval(() => app.server.closeIdleConnections(), 20);
      await Promise.all([
        ...[upkeep, sync, schedule, dreamer, transcriptWatcher, intake, fitter, chooser, extractor].map((part) =>
          part.stop(),
        ),
        parts.embeddings.stop(),
        app.close(),
      ]);
      clearTimeout(deadline);
      clearInterval(idle);
    });
    const url = await listen(app, settings);
    for (const part of [parts.embeddings, extractor, dreamer, schedule, transcriptWatcher, sync, upkeep]) part.start();
    const reload = (): void => {
      parts.model.reload();
      parts.embeddings.reload();
    };
    stops.push(watchModelSettings(home.config, { reload }, log));
    writeAtomically(home.daemonInfo, `${JSON.stringify({ pid: process.pid, url, version: VERSION })}\n`);
    rmSync(home.startMark, { force: true });
    log.info({ url, home: home.root, version: VERSION }, 'dreamd is ready');
    return { url, home, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
