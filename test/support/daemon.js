import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished } from 'vitest';
import { startDaemon } from '../../src/daemon/daemon.js';
import { assertDescribed } from './openapi.js';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const BIN = join(ROOT, 'dist/cli/bin.js');

export function tempFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'dreamd-test-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Nothing of this machine's own environment but the PATH. */
export const envFor = (home, extra = {}) => ({
  PATH: process.env.PATH,
  TZ: 'UTC',
  HOME: dirname(home),
  DREAMD_HOME: home,
  DREAMD_PORT: '0',
  DREAMD_DREAM_SCHEDULE: 'off',
  DREAMD_LOG_LEVEL: 'silent',
  ...extra,
});

export const newHome = () => join(tempFolder(), '.dreamd');

/** Every file under a folder, by relative path. */
export function filesUnder(folder) {
  const names = readdirSync(folder, { recursive: true }).filter((name) =>
    statSync(join(folder, name), { throwIfNoEntry: false })?.isFile(),
  );
  return Object.fromEntries(names.sort().map((name) => [name, readFileSync(join(folder, name), 'latin1')]));
}

export function write(path, content) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}

let sessions = 0;

function clientFor(home) {
  const { url } = JSON.parse(readFileSync(join(home, 'daemon.json'), 'utf8'));
  const token = readFileSync(join(home, 'token'), 'utf8');

  async function send(method, path, body, headers = {}) {
    const raw = typeof body === 'string' || body instanceof Uint8Array || body === undefined;
    const request = raw ? body : JSON.stringify(body);
    const response = await fetch(url + path, {
      method,
      body: request,
      headers: { authorization: `Bearer ${token}`, ...headers },
    });
    const [text, type] = [await response.text(), response.headers.get('content-type')];
    const answer = { status: response.status, body: type?.includes('json') ? JSON.parse(text) : text };
    assertDescribed({ method, url: path, request }, { ...answer, type });
    return answer;
  }
  async function ok(method, path, body) {
    const response = await send(method, path, body);
    if (response.status >= 300)
      throw new Error(`${method} ${path}: ${response.status} ${JSON.stringify(response.body)}`);
    return response.body;
  }
  const get = (path, query = {}) => ok('GET', `${path}?${new URLSearchParams(query)}`);
  const post = (path, body) => ok('POST', path, body);

  async function all(path, query = {}) {
    const items = [];
    for (let cursor; cursor !== null; ) {
      const page = await get(path, { ...query, ...(cursor && { cursor }) });
      items.push(...page.items);
      cursor = page.next;
    }
    return items;
  }

  /** Posts a session in which a person typed these texts. */
  function type(texts, { at, ...fields } = {}) {
    const messages = [texts]
      .flat()
      .map((text) => ({ timestamp: at, ...(typeof text === 'string' ? { role: 'user', content: text } : text) }));
    return post('/v1/transcripts', {
      session: `session-${++sessions}`,
      ...(!fields.cwd && { project: 'shop' }),
      ...fields,
      messages,
    });
  }
  const extract = (session) => post(`/v1/sessions/${encodeURIComponent(session)}/extract`);

  return {
    home,
    url,
    token,
    send,
    get,
    post,
    all,
    type,
    extract,
    patch: (path, body) => ok('PATCH', path, body),
    delete: (path) => ok('DELETE', path),
    teach: async (texts, fields) => extract((await type(texts, fields)).session),
    remember: (body, fields = {}) => post('/v1/memories', { ...(!fields.cwd && { project: 'shop' }), body, ...fields }),
    dream: (fields = {}) => post('/v1/dreams', { wait: true, ...fields }),
    context: async (query = { project: 'shop' }) => (await get('/v1/context', query)).text,
    bodies: async (query) => (await all('/v1/memories', query)).map((memory) => memory.body).sort(),
    messages: (session) => all(`/v1/sessions/${encodeURIComponent(session)}/messages`),
    warnings: async () => (await get('/v1/status')).warnings.join('\n'),
    path: (...parts) => join(home, ...parts),
    read: (path) => readFileSync(join(home, path), 'utf8'),
    memoryFiles: () => filesUnder(join(home, 'memory')),
  };
}

/**
 * A real daemon in this process, reached over HTTP. Its writer shares this thread if a test gives it a `clock` or an
 * `extractor`, and in the quick run, which saves a third of a second at each start.
 */
export async function daemon({ home = newHome(), env, ...overrides } = {}) {
  const hasOwnThread = process.env.DREAMD_TEST_SLOW && Object.values(overrides).every((value) => value === undefined);
  const { stop } = await startDaemon({ env: envFor(home, env), overrides: hasOwnThread ? undefined : overrides });
  onTestFinished(stop);
  return { ...clientFor(home), stop };
}

/** A daemon in a process of its own, from the build. `launcher` is a command that ends by becoming its arguments. */
export async function daemonProcess({ home = newHome(), env, nodeArguments = [], launcher = [] } = {}) {
  const [program, ...args] = [...launcher, process.execPath, ...nodeArguments, BIN, 'serve'];
  const child = spawn(program, args, { env: envFor(home, env) });
  const exited = once(child, 'exit');
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (chunk) => {
      output += chunk;
    });
  }
  const kill = async (signal = 'SIGKILL') => {
    child.kill(signal);
    return (await exited)[0];
  };
  onTestFinished(() => kill());
  const info = join(home, 'daemon.json');
  await expect
    .poll(() => (existsSync(info) && JSON.parse(readFileSync(info, 'utf8')).pid === child.pid) || output)
    .toBe(true);
  return { ...clientFor(home), pid: child.pid, kill, exited, output: () => output };
}

export function run(program, args, options) {
  return new Promise((resolve) => {
    execFile(program, args, options, (error, stdout, stderr) =>
      resolve({ code: error ? error.code : 0, stdout, stderr }),
    );
  });
}

export const cli = (home, args, { cwd = dirname(home), env } = {}) =>
  run(process.execPath, [BIN, ...args], { cwd, env: envFor(home, env) });

export function git(cwd, ...args) {
  const env = { PATH: process.env.PATH, HOME: cwd, GIT_CONFIG_NOSYSTEM: '1' };
  execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], {
    cwd,
    env,
    stdio: 'pipe',
  });
}

export function repository(remote, name = 'repo') {
  const folder = join(tempFolder(), name);
  mkdirSync(folder);
  git(folder, 'init');
  git(folder, 'commit', '--allow-empty', '-m', 'start');
  if (remote) git(folder, 'remote', 'add', 'origin', remote);
  return folder;
}
