import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Clock } from '../src/base/time.js';
import { type Client, findDaemon } from '../src/client/client.js';
import { startDaemon } from '../src/main.js';

/** Runs `work` against a real daemon with an empty home, which is removed afterwards. */
export async function withDaemon<Result>(
  clock: Clock,
  work: (client: Client, home: string) => Promise<Result>,
): Promise<Result> {
  const root = mkdtempSync(join(tmpdir(), 'dreamd-bench-'));
  const env = { DREAMD_HOME: root, DREAMD_PORT: '0', DREAMD_DREAM_SCHEDULE: 'off', DREAMD_LOG_LEVEL: 'error' };
  const daemon = await startDaemon({ env, clock });
  try {
    return await work((await findDaemon(daemon.home)) as Client, root);
  } finally {
    await daemon.stop();
    rmSync(root, { recursive: true, force: true });
  }
}
