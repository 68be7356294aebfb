// npm run bench:heap [-- --heap 256 NAME...]: large input of each form, each to a new daemon with a small heap. Needs Linux.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { gzipSync } from 'node:zlib';
import { BIN_PATH } from '../src/agents/launch.js';
import { readText } from '../src/util/files.js';

const { values, positionals } = parseArgs({
  options: { heap: { type: 'string', default: '256' } },
  allowPositionals: true,
});
const MIB = 2 ** 20;
const RECORD = (Number(values.heap) / 16) * MIB - 4096;

const times = <Item>(count: number, make: (nth: number) => Item): Item[] =>
  Array.from({ length: Math.floor(count) }, (_, nth) => make(nth));
const fill = (unit: string, bytes: number): string =>
  unit.repeat(Math.floor(bytes / Buffer.byteLength(JSON.stringify(unit).slice(1, -1))));
const prose = (bytes: number): string => fill('The build is slow — see the log.\n', bytes);
const rareWords = (bytes: number): string => times(bytes / 8, (nth) => (nth * 7919 + 1e8).toString(36)).join(' ');
const chinese = (bytes: number): string =>
  times(bytes / 3, (nth) => String.fromCharCode(0x4e00 + ((Math.imul(nth, nth >> 7) >>> 3) % 500))).join('');
const said = (content: unknown, nth = 0) => ({ role: nth % 2 ? 'assistant' : 'user', content });
const ownForm = (texts: string[]): string => JSON.stringify({ messages: texts.map(said), session: 's' });
const claudeLines = (contents: unknown[]): string =>
  contents
    .map((content, nth) => JSON.stringify({ type: 'user', uuid: `u${nth}`, sessionId: 's', message: said(content) }))
    .join('\n');
const codexLines = (count: number): string =>
  [
    JSON.stringify({ type: 'session_meta', payload: { id: 's' } }),
    ...times(count, (nth) =>
      JSON.stringify({ type: 'event_msg', payload: { type: 'agent_message', message: `${nth}` } }),
    ),
  ].join('\n');
const fit = (texts: string[]) => ({ window: 100_000_000, messages: texts.map(said) });

type Request = [path: string, body: string | Buffer];
const post = (body: string | Buffer): Request[] => [['/v1/transcripts?project=p', body]];
const postFit = (body: object): Request[] => [['/v1/sessions/s/fit', JSON.stringify(body)]];
const ofFile = (path: string, file: string, content: string): Request[] => {
  writeFileSync(file, content);
  return [[path, JSON.stringify({ path: file, project: 'p' })]];
};

const CASES: Record<string, (folder: string) => Request[]> = {
  'value-100': () => post(ownForm(times(10_000, () => prose(10_000)))),
  'value-250-gzip': () => post(gzipSync(ownForm(times(250, () => prose(1e6))), { level: 1 })),
  'value-import': (folder) =>
    ofFile('/v1/transcripts/import', join(folder, 'a.json'), ownForm(times(300, () => prose(1e6)))),
  'chat-log': () => post(times(1000, (nth) => JSON.stringify(said(prose(1e5), nth))).join('\n')),
  'tiny-messages': () => post(JSON.stringify(times(600_000, (nth) => said('ok', nth)))),
  'codex-messages': () => post(codexLines(2_000_000)),
  'empty-objects': () => post(`[${'{},'.repeat(30e6)}{}]`),
  'empty-blocks': () => post(claudeLines(['hello', times(RECORD / 3, () => ({}))])),
  'long-lines': () => post(claudeLines(times(12, () => prose(RECORD)))),
  'long-line-rare': () => post(claudeLines([rareWords(RECORD)])),
  'long-line-chinese': () => post(claudeLines([chinese(RECORD)])),
  'long-line-secrets': () => post(claudeLines([fill('— PASS=x9y8z7w6\n', RECORD)])),
  'long-line-tags': () => post(claudeLines([fill('a <private> ', RECORD)])),
  'long-line-letters': () => post(claudeLines([fill('a\n', RECORD)])),
  'long-lines-at-once': () => times(12, () => post(claudeLines([prose(RECORD)]))).flat(),
  'line-200': () => post(claudeLines(['hello', prose(200e6)])),
  'message-200': () => post(ownForm([prose(200e6)])),
  aider: () =>
    post(`# aider chat started at 2026-01-01 10:00:00\n${fill(`#### fix it\n\n${'done — '.repeat(30)}\n\n`, RECORD)}`),
  'aider-100': () => post(`# aider chat started at 2026-01-01 10:00:00\n${prose(100e6)}`),
  'memory-file': (folder) => ofFile('/v1/memories/import', join(folder, 'a.md'), prose(200e6)),
  fit: () => postFit(fit(times(301, () => prose(RECORD / 302)))),
  'fit-32': () => postFit(fit(times(301, () => prose(110_000)))),
  'fit-32-compacted': () => postFit({ ...fit(times(301, () => prose(110_000))), window: 200_000 }),
  'fit-one-message': () => postFit(fit([prose(RECORD)])),
  'fit-tiny-messages': () => postFit(fit(times(Number(values.heap) * 330 + 1, () => 'ok'))),
  'fit-empty-objects': () => postFit({ window: 1000, messages: times(10e6, () => ({})) }),
  'fit-at-once': () => times(8, () => postFit(fit(times(301, () => prose(RECORD / 302))))).flat(),
  'fit-call': () => [
    [
      '/rpc',
      JSON.stringify({
        jsonrpc: '2.0',
        id: 1,
        method: 'sessions.fit',
        params: { id: 's', ...fit(times(301, () => prose(RECORD / 302))) },
      }),
    ],
  ],
};

/** All that reads what was stored. */
const AFTERWARDS: [method: string, path: string][] = [
  ['POST', '/v1/dreams?wait=true'],
  ['GET', '/v1/search?q=slow+build'],
  ['GET', '/v1/context?project=p&goal=slow+build&recent=1'],
  ['GET', '/v1/sessions/s/messages?limit=1000'],
  ['GET', '/v1/sessions/s/note'],
  ['POST', '/v1/search/rebuild'],
  ['DELETE', '/v1/sessions/s'],
];

async function survives(name: string, folder: string): Promise<boolean> {
  const requests = CASES[name]?.(folder) ?? [];
  const home = join(folder, 'home');
  const env = { HOME: folder, DREAMD_HOME: home, DREAMD_PORT: '0', DREAMD_LOG_LEVEL: 'silent' };
  const child = spawn(process.execPath, [`--max-old-space-size=${values.heap}`, BIN_PATH, 'serve'], {
    env,
    stdio: 'ignore',
  });
  const exited = once(child, 'exit');
  while (!readText(join(home, 'daemon.json'))) await sleep(50);
  const { url } = JSON.parse(readText(join(home, 'daemon.json')) ?? '');
  const send = async (method: string, path: string, body?: string | Buffer): Promise<string> => {
    const headers = { authorization: `Bearer ${readText(join(home, 'token'))}`, connection: 'close' };
    const response = await fetch(url + path, { method, headers, body: body as string });
    const text = await response.text();
    return `${response.status} ${/"(?:message|reason)":"([^"]{0,90})/.exec(text)?.[1] ?? ''}`.trim();
  };
  const peak = (): string =>
    `${Math.round(Number(/VmHWM:\s*(\d+)/.exec(readText(`/proc/${child.pid}/status`) ?? '')?.[1]) / 1000)} MB`;
  let step = 'the post';
  try {
    const answers = new Set(await Promise.all(requests.map(([path, body]) => send('POST', path, body))));
    const afterPost = peak();
    for (const [method, path] of AFTERWARDS) {
      step = path;
      const answer = await send(method, path);
      if (answer.startsWith('5')) throw new Error(answer);
    }
    console.log(`${name}: ${[...answers].join(', ')}; peak RSS ${afterPost}, and ${peak()} once read and erased`);
    return true;
  } catch (error) {
    console.log(
      `${name}: FAILED in ${step} (${error}), and the daemon ${await Promise.race([exited.then(() => 'died'), sleep(5000, 'lives')])}`,
    );
    return false;
  } finally {
    child.kill('SIGKILL');
    await exited;
  }
}

for (const name of positionals.length > 0 ? positionals : Object.keys(CASES)) {
  const folder = mkdtempSync(join(tmpdir(), 'dreamd-heap-'));
  if (!(await survives(name, folder).finally(() => rmSync(folder, { recursive: true })))) process.exitCode = 1;
}
