import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, test } from 'vitest';
import { runtimeFolder } from '../../src/search/vector/runtime-package.js';
import { daemon, tempFolder } from './daemon.js';

export const MODEL = 'Xenova/all-MiniLM-L6-v2';
/** A folder into which the model and the runtime are downloaded, unless they are there. */
export const CACHE = process.env.DREAMD_TEST_EMBEDDINGS;
if (!CACHE)
  console.warn('Skipped: the real embedding model, which needs a folder for 140 MB in DREAMD_TEST_EMBEDDINGS.');

export const modelTest = test.skipIf(!CACHE);

/** Of this machine's variables, those that a download needs. */
export const FOR_DOWNLOADS = Object.fromEntries(
  Object.entries(process.env).filter(([name]) =>
    /^(?:NODE_EXTRA_CA_CERTS|HF_ENDPOINT|(?:https?|no)_proxy|npm_config_registry)$/i.test(name),
  ),
);

export const ON = {
  ...FOR_DOWNLOADS,
  DREAMD_EMBEDDINGS_MODEL: MODEL,
  DREAMD_EMBEDDINGS_CACHE: CACHE,
  DREAMD_EMBEDDINGS_DEADLINE: '1m',
};

export const statusOf = async (d) => (await d.get('/v1/status')).embeddings;

export const indexed = (d) =>
  expect.poll(() => statusOf(d), { timeout: 110_000, interval: 100 }).toMatchObject({ waiting: 0, heldUpBy: null });

export const withEmbeddings = ({ env, ...options } = {}) => daemon({ env: { ...ON, ...env }, ...options });

export const found = async (d, q, fields) =>
  (await d.post('/v1/search', { q, project: 'shop', ...fields })).hits.map(({ text }) => text);

/** A cache with no model, which spares the test an install of the runtime. */
export function cacheWithRuntime() {
  const cache = tempFolder();
  symlinkSync(runtimeFolder(CACHE), join(cache, basename(runtimeFolder(CACHE))));
  return cache;
}

export function storedVectors(d, table) {
  const db = new Sqlite(d.path('dreamd.db'), { readonly: true });
  try {
    return db.prepare(`SELECT vector FROM ${table}`).pluck().all();
  } finally {
    db.close();
  }
}

/** The process ids of a daemon's models. Linux only. */
export const childrenOf = (pid) =>
  readdirSync(`/proc/${pid}/task`)
    .flatMap((task) => readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').split(' '))
    .filter(Boolean)
    .map(Number);
