import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { Readable } from 'node:stream';
import { json } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { daemon, daemonProcess, run, tempFolder, write } from '../support/daemon.js';
import { claudeFile, zstdFrame } from '../support/transcripts.js';

const MIB = 2 ** 20;
const HEAP_MIB = 96;

const gzipped = (mebibytes, filler) => Buffer.concat(Array(mebibytes).fill(gzipSync(Buffer.alloc(MIB, filler))));

/** A zstd frame with a window of 2 ** `windowLog` bytes, whose blocks each stand for `size` line ends. */
function zstdRuns(windowLog, blocks, size) {
  const frame = Buffer.alloc(6 + 4 * blocks, '\n');
  frame.write('28b52ffd00', 'hex');
  frame[5] = (windowLog - 10) << 3;
  for (let block = 0; block < blocks; block++)
    frame.writeUIntLE((size << 3) | 2 | (block === blocks - 1), 6 + 4 * block, 3);
  return frame;
}

/** Sends a body with no stated length, or only the promise of one, and stops at the answer. */
function stream(d, path, { mebibytes, filler, declared }) {
  return new Promise((resolve, reject) => {
    const headers = { authorization: `Bearer ${d.token}`, ...(declared && { 'content-length': declared * MIB }) };
    const sending = request(d.url + path, { method: 'POST', headers }, (response) =>
      json(response)
        .then((body) => resolve({ status: response.statusCode, body }), reject)
        .finally(() => sending.destroy()),
    ).on('error', reject);
    if (declared) sending.flushHeaders();
    else Readable.from(Array(mebibytes).fill(Buffer.alloc(MIB, filler))).pipe(sending);
  });
}

const call = (method, params) => ({ jsonrpc: '2.0', id: 1, method, params });
const peakMib = (d) => Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${d.pid}/status`, 'utf8'))[1]) / 1024;

describe(`with a heap of ${HEAP_MIB} MiB`, () => {
  async function expectRefused(cases, maxMib) {
    const d = await daemonProcess({ nodeArguments: [`--max-old-space-size=${HEAP_MIB}`] });
    for (const [name, path, body, cause] of cases) {
      const answer = await (body.mebibytes || body.declared ? stream(d, path, body) : d.send('POST', path, body));
      expect([name, answer.body.error?.message]).toEqual([name, expect.stringContaining(cause)]);
    }
    expect([await d.all('/v1/sessions'), await d.all('/v1/dreams'), d.memoryFiles()]).toEqual([[], [], {}]);
    if (process.platform === 'linux') expect(peakMib(d)).toBeLessThan(maxMib);
  }

  test('each stated limit is refused by name, and nothing is stored', () =>
    expectRefused(
      [
        ['a transcript, by its length', '/v1/transcripts', { declared: 257 }, '256 MiB'],
        ['a body, by its length', '/v1/search', { declared: 2 }, '1 MiB'],
        ['a body with no length', '/v1/search', { mebibytes: 300, filler: ' ' }, '1 MiB'],
        ['MCP', '/mcp', { mebibytes: 300, filler: ' ' }, '1 MiB'],
        ['JSON-RPC with no length', '/rpc', { mebibytes: 300, filler: ' ' }, '1 MiB'],
        ['a call', '/rpc', call('search', { q: 'x'.repeat(MIB) }), '1 MiB'],
        ['a fit', '/v1/sessions/s/fit', { mebibytes: 300, filler: ' ' }, '32 MiB'],
        ['a fit as a call', '/rpc', call('sessions.fit', { id: 's', system: 'x'.repeat(32 * MIB) }), '32 MiB'],
        ['a call beside a fit', '/rpc', [call('sessions.fit', {}), call('search', { q: 'x'.repeat(MIB) })], '1 MiB'],
        ['a note', '/v1/memories', { body: 'x '.repeat(33_000) }, '64 KiB'],
        ['depth', '/v1/search', '['.repeat(MIB), '200'],
        ['depth in a transcript', '/v1/transcripts', '['.repeat(8 * MIB), '200'],
        ['a batch', '/rpc', Array(101).fill(call('memories.create', { body: 'x' })), '100'],
        ['sessions of a dream', '/v1/dreams', { sessions: Array(101).fill('s') }, '100'],
        ['instructions', '/v1/dreams', { instructions: 'x'.repeat(4097) }, '4096'],
      ],
      300,
    ));

  test('so is a compressed body, whatever it would unpack to', () =>
    expectRefused(
      [
        ['one line', '/v1/transcripts', gzipped(4096, 'a'), '256 MiB'],
        ['blank lines', '/v1/transcripts', gzipped(257, '\n'), '256 MiB'],
        ['blank lines within the size', '/v1/transcripts', gzipped(250, '\n'), 'lines'],
        ['messages', '/v1/transcripts', gzipped(257, claudeFile('s', ['hello'])), '256 MiB'],
        ['zstd', '/v1/transcripts', zstdRuns(20, 40_000, 128 * 1024), '256 MiB'],
        [
          'a huge window in a later frame',
          '/v1/transcripts',
          Buffer.concat([zstdFrame('{}\n'), zstdRuns(31, 1, 1)]),
          '256 MiB',
        ],
        ['tiny blocks in a large window', '/v1/transcripts', zstdRuns(27, 100_000, 1), 'too many blocks'],
        ['a fit', '/v1/sessions/s/fit', gzipped(512, ' '), '32 MiB'],
        ['JSON as gzip', '/v1/search', gzipped(512, ' '), '1 MiB'],
        ['JSON as zstd', '/v1/search', zstdRuns(20, 100, 128 * 1024), '1 MiB'],
      ],
      300,
    ));

  test('so is a line that never ends', () =>
    expectRefused([['one line', '/v1/transcripts', { mebibytes: 300, filler: 'a' }, '256 MiB']], 480));
});

test('what the zstd program writes is read: checksums, several frames, a long window', async ({ skip }) => {
  skip((await run('zstd', ['--version'], {})).code !== 0, 'zstd is not installed');
  const d = await daemon();
  const said = Array.from({ length: 3000 }, (_, index) => `message number ${index}`);
  const padding = Buffer.from('502a4d1803000000616263', 'hex');
  for (const [session, ...options] of [
    ['plain'],
    ['best', '-19', '--no-check'],
    ['long', '--long', '--no-content-size'],
  ]) {
    const [file, text] = [`${tempFolder()}/part`, claudeFile(session, said)];
    const frames = [];
    for (const part of [text.slice(0, 100), text.slice(100, 400), text.slice(400), '']) {
      write(file, part);
      frames.push((await run('zstd', [...options, '--stdout', file], { encoding: 'buffer' })).stdout, padding);
    }
    for (const body of [frames, frames.slice(0, -1)])
      expect(await d.post('/v1/transcripts', Buffer.concat(body))).toMatchObject({ session, total: 3000, skipped: [] });
  }
});

test('a call of sessions.fit may be over 1 MiB', async () => {
  const d = await daemon();
  const messages = [{ role: 'user', content: 'some words '.repeat(200_000) }];
  const { result } = await d.post('/rpc', call('sessions.fit', { id: 's', window: 2_000_000, messages }));
  expect(result.messages).toEqual(messages);
});

test('a small JSON body may be compressed', async () => {
  const d = await daemon();
  expect((await d.post('/v1/memories', gzipSync('{"body": "packed"}'))).body).toBe('packed');
});
