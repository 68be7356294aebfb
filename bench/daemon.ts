import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Client, findDaemon } from '../src/client/client.js';
import type { Env, Home } from '../src/config/home.js';
import { startDaemon } from '../src/daemon/daemon.js';
import type { Clock } from '../src/util/time.js';

/** Runs `work` against a real daemon with an empty home, which is removed afterwards. `extra` adds variables. */
export async function withDaemon<Result>(
  clock: Clock,
  work: (client: Client, home: Home) => Promise<Result>,
  extra: Env = {},
): Promise<Result> {
  const root = mkdtempSync(join(tmpdir(), 'dreamd-bench-'));
  const env = { DREAMD_HOME: root, DREAMD_PORT: '0', DREAMD_DREAM_SCHEDULE: 'off', DREAMD_LOG_LEVEL: 'error' };
  const daemon = await startDaemon({ env: { ...env, ...extra }, overrides: { clock } });
  try {
    return await work((await findDaemon(daemon.home)) as Client, daemon.home);
  } finally {
    await daemon.stop();
    rmSync(root, { recursive: true, force: true });
  }
}
