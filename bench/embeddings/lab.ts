// What the benchmarks of embeddings share. Indexing takes minutes, so a home is kept between runs in EMBEDDINGS_LAB.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { pino } from 'pino';
import { type Client, findDaemon } from '../../src/client/client.js';
import { type Env, homeOf } from '../../src/config/home.js';
import { startDaemon } from '../../src/daemon/daemon.js';
import { LocalModel } from '../../src/search/vector/local-model.js';
import type { ModelSpec } from '../../src/search/vector/protocol.js';
import { HOUR } from '../../src/util/time.js';
import { loadChecker as loadHistories } from '../histories.js';
import { loadChecker as loadSets, postHaystack } from '../recall/sets.js';

export const LAB = process.env.EMBEDDINGS_LAB ?? join(tmpdir(), 'dreamd-embeddings');
export const TEST_MODEL = 'Xenova/all-MiniLM-L6-v2';
const CACHE = join(LAB, 'cache');
const FOR_DOWNLOADS = /^(?:PATH|NODE_EXTRA_CA_CERTS|HF_ENDPOINT|(?:https?|no)_proxy|npm_config_registry)$/i;

/** The settings that turn a model on, and of this machine's variables only those that a download needs. */
export const envWith = (model: string): Env => ({
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => FOR_DOWNLOADS.test(name))),
  HOME: LAB,
  DREAMD_EMBEDDINGS_MODEL: model,
  DREAMD_EMBEDDINGS_CACHE: CACHE,
  // A figure of quality must not depend on how busy the machine is.
  DREAMD_EMBEDDINGS_DEADLINE: '1m',
});

export async function untilIndexed(client: Client): Promise<void> {
  for (; ; await sleep(1000)) {
    const { waiting, heldUpBy } = (await client.call('status.get', {})).embeddings;
    if (heldUpBy) throw new Error(heldUpBy);
    if (waiting === 0) return;
  }
}

async function postAll(client: Client): Promise<void> {
  const [histories, sets] = [await loadHistories(), await loadSets()];
  for (const project of histories.listHistories())
    for (const { session, transcript } of histories.readHistory(project).sessions)
      await client.upload(Readable.from([transcript]), { project, session: `${project}.${session}`, extract: false });
  for (const name of sets.listSets())
    for (const [nth, haystack] of sets.readSet(name).entries()) await postHaystack(client, `${name}-${nth}`, haystack);
}

/** The database of a home that holds every history and recall set, indexed with this model. */
export async function indexedDatabase(model: string): Promise<string> {
  const root = join(LAB, basename(model));
  const env = { ...envWith(model), DREAMD_HOME: root, DREAMD_PORT: '0', DREAMD_DREAM_SCHEDULE: 'off' };
  const mark = join(root, 'indexed');
  if (existsSync(mark)) return homeOf(env).database;
  mkdirSync(root, { recursive: true });
  const { home, stop } = await startDaemon({ env: { ...env, DREAMD_LOG_LEVEL: 'error' } });
  try {
    const client = (await findDaemon(home)) as Client;
    await postAll(client);
    await untilIndexed(client);
    writeFileSync(mark, '');
    return home.database;
  } finally {
    await stop();
  }
}

export const modelOn = (role: ModelSpec['role'], model: string, database: string): LocalModel =>
  new LocalModel({ spec: { role, model, cache: CACHE, database }, env: envWith(model), log: pino(), idleMs: HOUR });
