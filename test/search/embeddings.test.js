import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { DAY } from '../../src/util/time.js';
import { cli, daemon, daemonProcess, filesUnder, newHome, tempFolder, write } from '../support/daemon.js';
import {
  CACHE,
  cacheWithRuntime,
  childrenOf,
  found,
  indexed,
  MODEL,
  modelTest,
  ON,
  statusOf,
  storedVectors,
  withEmbeddings,
} from '../support/embeddings.js';
import { hubServer } from '../support/hub.js';
import { answer, cite, task, withModel } from '../support/model.js';

// No word of the question is in the text that answers it.
const QUESTION = 'which vehicle broke down?';
const ANSWER = 'My car stalled on the highway and needed towing.';
const OTHERS = ['Bake the bread for forty minutes.', 'The invoice template has a new logo.'];
const WEIGHTS = 'onnx/model_quantized.onnx';

const RERANKER = process.env.DREAMD_TEST_RERANKER;
if (!RERANKER) console.warn('Skipped: a real reranker, which needs its name or folder in DREAMD_TEST_RERANKER.');

const processTest = test.skipIf(!CACHE || process.platform !== 'linux');

async function say(d, texts = [...OTHERS, ANSWER], fields = {}) {
  for (const text of texts) await d.type(text, fields);
  return d;
}

async function ready(starting) {
  const d = await say(await starting);
  await indexed(d);
  return d;
}

const hubWithModel = () =>
  hubServer(
    Object.fromEntries(
      [WEIGHTS, 'tokenizer.json', 'tokenizer_config.json'].map((path) => [
        path,
        readFileSync(join(CACHE, MODEL, path)),
      ]),
    ),
  );

// This one comes first, since it fills the cache.
modelTest('every caller finds a message by its meaning, which words alone do not', async () => {
  expect(await found(await say(await daemon()), QUESTION)).toEqual([]);
  const d = await ready(withEmbeddings());
  expect(await found(d, QUESTION)).toEqual([ANSWER]);
  expect((await d.post('/v1/tools/search', { q: QUESTION, project: 'shop' })).text).toContain(ANSWER);
  expect((await cli(d.home, ['search', QUESTION, '--project', 'shop'])).stdout).toContain(ANSWER);
  expect((await cli(d.home, ['status'])).stdout).toContain(`${MODEL}, 3 texts indexed, 0 waiting`);
});

describe('what is found', () => {
  modelTest('keeps to the project and the time that are asked for', async () => {
    const d = await withEmbeddings();
    await say(d, [ANSWER], { at: '2024-03-01T00:00:00Z' });
    // More than a search takes from the vectors, and all nearer to the question.
    const crowd = Array.from({ length: 60 }, (_, nth) => `Vehicle ${nth} broke down.`);
    await d.type(crowd, { project: 'other', at: '2024-03-01T00:00:00Z' });
    await d.type(crowd, { at: '2025-03-01T00:00:00Z' });
    await d.remember('The truck has engine trouble.', { project: 'other' });
    await indexed(d);
    expect(await found(d, QUESTION, { until: '2024-12-31' })).toEqual([ANSWER]);
    expect(await found(d, QUESTION, { in: 'memories' })).toEqual([]);
    expect(await found(d, QUESTION, { only: 'user' })).toEqual([]);
  });

  modelTest('is a note as it now stands, a page and a task record', async () => {
    const outcome = 'The lorry had a flat tyre and could not drive on.';
    const script = (request) => answer([], [task('Late delivery', outcome, [cite(request, 'The lorry had')])]);
    const { d } = await withModel(script, { env: ON });
    await d.teach(['the delivery is late', { role: 'assistant', content: outcome }]);
    write(d.path('memory/projects/shop/wiki/fleet.md'), '# Fleet\n\nThe van is at the garage with engine failure.\n');
    const { id } = await d.remember(ANSWER);
    const texts = async () => (await found(d, QUESTION, { in: 'memories' })).join('\n');
    for (const text of [ANSWER, 'lorry', 'garage']) await expect.poll(texts).toContain(text);
    await d.patch(`/v1/memories/${id}`, { body: OTHERS[0] });
    expect(await texts()).not.toMatch(/car|bread/);
  });

  modelTest('is the passage that answers, from deep in a long message', async () => {
    const d = await withEmbeddings();
    await d.type([`${OTHERS[0]} `.repeat(60), `${ANSWER} `.repeat(12), `${OTHERS[1]} `.repeat(60)].join('\n\n'));
    await indexed(d);
    expect((await found(d, QUESTION))[0]).toContain(ANSWER);
  });

  modelTest('is tool output only by its words, and an exact error still comes first', async () => {
    const d = await withEmbeddings();
    const error = 'error: ENGINE_STALL the car does not start';
    await d.type(['My automobile has an engine that will not start.', { role: 'tool', content: error }]);
    await indexed(d);
    expect(storedVectors(d, 'message_vectors')).toHaveLength(1);
    for (const q of ['ENGINE_STALL', error]) expect((await found(d, q))[0]).toBe(error);
  });

  modelTest('goes by words in a language that the model cannot read', async () => {
    const texts = ['今天的天气很好', '数据库连接超时了', '我喜欢吃饺子'];
    const [on, off] = [await say(await withEmbeddings(), texts), await say(await daemon(), texts)];
    await indexed(on);
    const byWords = await found(off, '数据库为什么超时？');
    expect(byWords).toContain(texts[1]);
    expect(await found(on, '数据库为什么超时？')).toEqual(byWords);
  });
});

test.skipIf(!CACHE || !RERANKER)('a reranker puts the answer before a message that only shares its words', async () => {
  const q = 'How many people live in Berlin?';
  const texts = [
    'About 3.5 million people live in Berlin, too many.',
    'Many people live in Berlin, as a live count of people would show.',
  ];
  const first = async (env) => {
    const d = await withEmbeddings({ env });
    await indexed(await say(d, texts));
    return (await found(d, q))[0];
  };
  expect([await first({}), await first({ DREAMD_EMBEDDINGS_RERANKER: RERANKER })]).toEqual(texts.toReversed());
});

describe('a vector goes with its text', () => {
  const holding = (d, vectors) =>
    Object.entries(filesUnder(d.home)).flatMap(([path, bytes]) =>
      vectors.some((vector) => bytes.includes(vector.toString('latin1'))) ? path : [],
    );

  modelTest('from every file at an erasure, even after embeddings were turned off', async () => {
    const on = await withEmbeddings();
    await on.teach('always park the car in the garage', { session: 'erased' });
    const { id } = await on.remember(ANSWER);
    await indexed(on);
    await on.stop();
    const vectors = ['message_vectors', 'memory_vectors'].flatMap((table) => storedVectors(on, table));
    expect([vectors.length, holding(on, vectors)]).toEqual([3, ['dreamd.db']]);
    const d = await daemon({ home: on.home });
    await d.delete('/v1/sessions/erased');
    expect(storedVectors(d, 'memory_vectors')).toHaveLength(1);
    await d.delete(`/v1/memories/${id}?purge=true`);
    expect(holding(d, vectors)).toEqual([]);
  });

  modelTest('when it expires', async () => {
    let ahead = 0;
    const d = await withEmbeddings({ env: { DREAMD_RETENTION_TRANSCRIPTS: '3d' }, clock: () => Date.now() + ahead });
    await indexed(await say(d, [ANSWER], { extract: false }));
    expect(await found(d, QUESTION)).toEqual([ANSWER]);
    ahead = 4 * DAY;
    await d.post('/v1/retention/run');
    expect([storedVectors(d, 'message_vectors'), await found(d, QUESTION)]).toEqual([[], []]);
  });

  modelTest('when a password in it is named later', async () => {
    const d = await withEmbeddings();
    await indexed(await say(d, ['log in with Tr0ub4dor-x91 and look'], { session: 's' }));
    const [before] = storedVectors(d, 'message_vectors');
    await indexed(await say(d, ['the password is Tr0ub4dor-x91'], { session: 's' }));
    expect(storedVectors(d, 'message_vectors').map((vector) => vector.equals(before))).toEqual([false, false]);
  });
});

describe('the process of the model', () => {
  processTest('ends when idle, and the next search starts it again', async () => {
    const d = await ready(daemonProcess({ env: { ...ON, DREAMD_EMBEDDINGS_IDLE: '500ms' } }));
    await expect.poll(() => childrenOf(d.pid)).toEqual([]);
    expect(await found(d, QUESTION)).toEqual([ANSWER]);
  });

  processTest('ends with a daemon that is killed, and indexing goes on where it was', async () => {
    const first = await daemonProcess({ env: ON });
    await first.type(Array.from({ length: 1000 }, (_, nth) => `${OTHERS[0]} Loaf ${nth}.`));
    await expect.poll(async () => (await statusOf(first)).indexed).toBeGreaterThan(0);
    const [model] = childrenOf(first.pid);
    await first.kill();
    // In a container, nothing may reap it.
    const isRunning = () => existsSync(`/proc/${model}`) && readFileSync(`/proc/${model}/cmdline`).length > 0;
    await expect.poll(isRunning).toBe(false);
    const done = storedVectors(first, 'message_vectors');
    expect(done.length).toBeLessThan(1000);
    const d = await withEmbeddings({ home: first.home });
    expect((await statusOf(d)).indexed).toBeGreaterThanOrEqual(done.length);
    await indexed(d);
    expect(storedVectors(d, 'message_vectors')).toHaveLength(1000);
  });

  processTest('may hang or die: words answer, status says why, and it comes back', async () => {
    const d = await ready(daemonProcess({ env: { ...ON, DREAMD_EMBEDDINGS_DEADLINE: '1s' } }));
    const [model] = childrenOf(d.pid);
    process.kill(model, 'SIGSTOP');
    try {
      expect(await found(d, 'invoice')).toEqual([OTHERS[1]]);
      expect(await d.warnings()).toMatch(/words alone.*embeddings\.deadline/);
    } finally {
      process.kill(model, 'SIGKILL');
    }
    await expect.poll(d.warnings).toMatch(/words alone.*SIGKILL/);
    expect(await found(d, 'invoice')).toEqual([OTHERS[1]]);
    await expect.poll(() => found(d, QUESTION)).toEqual([ANSWER]);
    expect(await d.warnings()).toBe('');
  });
});

describe('a model that cannot be had', () => {
  async function expectWordsAlone(d, cause) {
    await expect.poll(d.warnings).toMatch(cause);
    expect(await found(d, 'invoice')).toEqual([OTHERS[1]]);
    expect(await statusOf(d)).toMatchObject({ loaded: false, heldUpBy: expect.stringMatching(cause) });
  }
  const fromHub = (hub, env) => ({ DREAMD_EMBEDDINGS_MODEL: MODEL, HF_ENDPOINT: hub.url, ...env });

  test('is not asked for while embeddings are off', async () => {
    const hub = await hubServer({});
    const env = { HF_ENDPOINT: hub.url, npm_config_registry: hub.url, DREAMD_EMBEDDINGS_RERANKER: 'some/reranker' };
    const d = await say(await daemon({ env }));
    expect(await found(d, 'invoice')).toEqual([OTHERS[1]]);
    expect(await statusOf(d)).toMatchObject({ model: null, waiting: 0, progress: null });
    expect([hub.requests, existsSync(d.path('models'))]).toEqual([[], false]);
  });

  test('is a folder that does not exist', async () => {
    await expectWordsAlone(
      await say(await daemon({ env: { DREAMD_EMBEDDINGS_MODEL: './nowhere' } })),
      /no such folder/,
    );
  });

  test.each([
    ['has no ONNX weights', { 'tokenizer.json': '{}' }, {}, /no ONNX weights/],
    ['is out of reach', {}, { isDown: true }, /hub cannot be reached/],
    ['arrives changed', { [WEIGHTS]: 'abc', 'tokenizer.json': '{}' }, { alter: () => 'abd' }, /did not arrive as/],
  ])('%s', async (_, files, behaviour, cause) => {
    const hub = Object.assign(await hubServer(files), behaviour);
    await expectWordsAlone(await say(await daemon({ env: fromHub(hub) })), cause);
  });

  test('has no runtime, since npm cannot reach its registry', async () => {
    const [hub, registry] = [await hubServer({ [WEIGHTS]: 'abc', 'tokenizer.json': '{}' }), await hubServer({})];
    registry.isDown = true;
    const d = await daemon({ env: fromHub(hub, { npm_config_registry: registry.url }) });
    await expectWordsAlone(await say(d), /npm could not install onnxruntime-node/);
  });

  modelTest('is a damaged folder', async () => {
    const folder = tempFolder();
    cpSync(join(CACHE, MODEL), folder, { recursive: true });
    writeFileSync(join(folder, WEIGHTS), 'not a model');
    await expectWordsAlone(await say(await withEmbeddings({ env: { DREAMD_EMBEDDINGS_MODEL: folder } })), /protobuf/i);
  });

  modelTest('needs no network once it is cached, and is fetched again when one byte of it is wrong', async () => {
    const [hub, cache, home] = [await hubWithModel(), cacheWithRuntime(), newHome()];
    const start = () => withEmbeddings({ home, env: fromHub(hub, { DREAMD_EMBEDDINGS_CACHE: cache }) });
    await (await ready(start())).stop();
    hub.isDown = true;
    const offline = await start();
    expect(await found(offline, QUESTION)).toEqual([ANSWER]);
    await offline.stop();

    const weights = readFileSync(join(cache, MODEL, WEIGHTS));
    weights[5_000_000] ^= 1;
    writeFileSync(join(cache, MODEL, WEIGHTS), weights);
    const d = await start();
    expect(await found(d, QUESTION)).toEqual([]);
    await expectWordsAlone(d, /is damaged/);
    hub.isDown = false;
    await expect.poll(() => found(d, QUESTION)).toEqual([ANSWER]);
  });

  modelTest('is the reranker, and the fused answer stands', async () => {
    const d = await ready(withEmbeddings({ env: { DREAMD_EMBEDDINGS_RERANKER: MODEL } }));
    expect(await found(d, QUESTION)).toEqual([ANSWER]);
    expect(await d.warnings()).toMatch(/not reranked.*not a cross-encoder/);
  });
});

modelTest(
  'the setting applies without a restart: a wrong name loses no vector, and another model makes its own',
  async () => {
    const d = await say(await daemon({ env: { ...ON, DREAMD_EMBEDDINGS_MODEL: '' } }));
    async function use(model) {
      write(d.path('config.yaml'), JSON.stringify({ embeddings: { model } }));
      await expect.poll(async () => (await statusOf(d)).model).toBe(model);
    }
    await use(MODEL);
    await indexed(d);
    const vectors = storedVectors(d, 'message_vectors');
    await use('./nowhere');
    await expect.poll(d.warnings).toContain('no such folder');
    expect(storedVectors(d, 'message_vectors')).toEqual(vectors);

    const other = tempFolder();
    cpSync(join(CACHE, MODEL), other, { recursive: true });
    write(join(other, '1_Pooling/config.json'), '{"pooling_mode_cls_token": true}');
    await use(other);
    await indexed(d);
    expect(storedVectors(d, 'message_vectors').map((vector, at) => vector.equals(vectors[at]))).toEqual([
      false,
      false,
      false,
    ]);
  },
);
