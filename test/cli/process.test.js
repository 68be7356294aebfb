import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { describe, expect, onTestFinished, test } from 'vitest';
import { lockExclusively } from '../../src/storage/database.js';
import { fire } from '../support/agents.js';
import { BIN, cli, daemonProcess, envFor, run, tempFolder, write } from '../support/daemon.js';
import { asPlatform, cliJson, environmentOfDaemon, homeToStop } from '../support/environment.js';

const KEYS = {
  ANTHROPIC_API_KEY: 'made-up',
  ANTHROPIC_AUTH_TOKEN: 'made-up',
  OPENAI_API_KEY: 'made-up',
  GEMINI_API_KEY: 'made-up',
  CLAUDE_CODE_OAUTH_TOKEN: 'made-up',
  AWS_SECRET_ACCESS_KEY: 'made-up',
  GH_TOKEN: 'made-up',
};

function neededVariables() {
  const folder = tempFolder();
  const paths = ['SSH_AUTH_SOCK', 'CLAUDE_CONFIG_DIR', 'CODEX_HOME', 'GEMINI_CLI_HOME', 'XDG_CONFIG_HOME', 'APPDATA'];
  const certificates = ['SSL_CERT_FILE', 'NODE_EXTRA_CA_CERTS', 'GIT_SSL_CAINFO'];
  write(join(folder, 'ca.pem'), '');
  return {
    ...Object.fromEntries(paths.map((name) => [name, join(folder, name)])),
    ...Object.fromEntries(certificates.map((name) => [name, join(folder, 'ca.pem')])),
    USER: 'someone',
    PATH: process.env.PATH,
    no_proxy: 'localhost',
    HTTPS_PROXY: 'http://proxy.invalid',
    GOOGLE_CLOUD_PROJECT: 'shop',
  };
}

describe.runIf(process.platform === 'linux')('the environment of a daemon', () => {
  test.each([[['start']], [['ui', '--no-open']]])('from dreamd %j is that of the shell', async (args) => {
    const [home, env] = [homeToStop(), { ...neededVariables(), ...KEYS }];
    await cliJson(home, args, { env });
    expect(environmentOfDaemon(home)).toMatchObject(env);
  });

  test.each([
    ['a hook', (home, env) => fire(home, 'codex', { hook_event_name: 'SessionEnd' }, { env })],
    [
      'an MCP call',
      async (home, env) => {
        const client = new Client({ name: 'test', version: '1' });
        const server = { command: process.execPath, args: [BIN, 'mcp'], env: envFor(home, env) };
        await client.connect(new StdioClientTransport(server));
        onTestFinished(() => client.close());
        await client.callTool({ name: 'context', arguments: {} });
      },
    ],
  ])('from %s has what it needs, and no key', async (_, start) => {
    const [home, needed] = [homeToStop(), neededVariables()];
    await start(home, { ...needed, ...KEYS });
    await expect.poll(() => existsSync(join(home, 'daemon.json'))).toBe(true);
    expect(environmentOfDaemon(home)).toMatchObject(needed);
    expect(Object.values(environmentOfDaemon(home))).not.toContain('made-up');
  });
});

describe('in a sandbox with no network', () => {
  const UNSHARE = ['--map-root-user', '--net'];
  const cannotUnshare = async () => (await run('unshare', [...UNSHARE, 'true'], {})).code !== 0;
  const sandboxed = (home, ...args) =>
    run('unshare', [...UNSHARE, process.execPath, BIN, ...args], { env: envFor(home) });

  test('commands say that the daemon runs out of reach, and stop still stops it', async ({ skip }) => {
    skip(await cannotUnshare(), 'unshare cannot make a network namespace');
    const d = await daemonProcess();
    const answers = await Promise.all(['status', 'start', 'doctor'].map((command) => sandboxed(d.home, command)));
    for (const { code, stdout, stderr } of answers)
      expect([code, stdout + stderr]).toEqual([1, expect.stringMatching(/dreamd is running.*\n.*sandbox/)]);
    expect((await sandboxed(d.home, 'stop')).stdout).toContain('has stopped');
    expect(await d.exited).toEqual([0, null]);
  });

  test('a killed daemon is not running, and start leaves none behind that nothing can reach', async ({ skip }) => {
    skip(await cannotUnshare(), 'unshare cannot make a network namespace');
    const { home, kill } = await daemonProcess({ home: homeToStop() });
    await kill();
    expect((await sandboxed(home, 'status')).stderr).toContain('not running');
    expect(await sandboxed(home, 'start')).toMatchObject({ code: 1, stderr: expect.stringMatching(/sandbox|listen/) });
    await expect.poll(async () => (await cli(home, ['status'])).stderr).toContain('not running');
  });
});

test('start tries again when what held the home has let go of it', async () => {
  const home = homeToStop();
  write(join(home, 'dreamd.log'), '');
  const unlock = lockExclusively(join(home, 'daemon.lock'));
  const starting = cli(home, ['start']);
  await expect.poll(() => readFileSync(join(home, 'dreamd.log'), 'utf8')).toContain('already running');
  unlock();
  expect((await starting).stdout).toContain('dreamd is running at');
});

test('on Windows, where a signal would kill the daemon, stop sends none and the daemon ends by itself', async () => {
  const d = await daemonProcess();
  const noSignals = ['--import', "data:text/javascript,process.kill = () => { throw new Error('a signal'); }"];
  const args = [...asPlatform('win32'), ...noSignals, BIN, 'stop'];
  expect(await run(process.execPath, args, { env: envFor(d.home) })).toMatchObject({ code: 0, stderr: '' });
  expect([await d.exited, existsSync(d.path('daemon.json'))]).toEqual([[0, null], false]);
});
