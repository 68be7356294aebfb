import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { describe, expect, onTestFinished, test } from 'vitest';
import { homeOf } from '../../src/config/home.js';
import { loadSettings } from '../../src/config/settings.js';
import { BIN, cli, daemon, daemonProcess, envFor, newHome, run, write } from '../support/daemon.js';

describe('the home', () => {
  test('is private, with every file that the daemon writes', async () => {
    const d = await daemon();
    await d.teach('always use pnpm', { cwd: '/somewhere/shop' });
    const modes = ['.', ...readdirSync(d.home, { recursive: true })].map((name) => [name, statSync(d.path(name))]);
    expect(modes.length).toBeGreaterThan(10);
    expect(modes.filter(([, stats]) => (stats.mode & 0o777) !== (stats.isDirectory() ? 0o700 : 0o600))).toEqual([]);
  });

  test('a clean stop removes daemon.json, and the token stays the same', async () => {
    const first = await daemonProcess();
    expect(JSON.parse(first.read('daemon.json'))).toEqual({
      pid: first.pid,
      url: first.url,
      version: expect.any(String),
    });
    expect(await first.kill('SIGTERM')).toBe(0);
    expect(existsSync(first.path('daemon.json'))).toBe(false);
    expect((await daemon({ home: first.home })).token).toBe(first.token);
  });

  test('has one daemon, and a second one disturbs nothing', async () => {
    const d = await daemonProcess();
    const second = await cli(d.home, ['serve']);
    expect(second).toMatchObject({ code: 1, stderr: expect.stringContaining('already running') });
    expect(JSON.parse(d.read('daemon.json')).pid).toBe(d.pid);
  });

  test('a stop that comes while the daemon is starting still stops it', async () => {
    const home = newHome();
    // It runs in the daemon's process, after that has begun and before any of dreamd has.
    const lateStop = `data:text/javascript,import fs from 'node:fs'; await new Promise((r) => setTimeout(r, 50)); fs.writeFileSync(process.env.DREAMD_HOME + '/stopped', '')`;
    write(join(home, 'config.yaml'), '');
    expect(
      (
        await run(process.execPath, ['--import', lateStop, BIN, 'serve'], {
          env: envFor(home),
          timeout: 30_000,
          killSignal: 'SIGKILL',
        })
      ).code,
    ).toBe(0);
    expect(['stopped', 'daemon.json'].map((name) => existsSync(join(home, name)))).toEqual([true, false]);
    await daemonProcess({ home });
    expect(existsSync(join(home, 'stopped'))).toBe(false);
  });

  test('a taken port is named', async () => {
    const { url } = await daemon();
    await expect(daemon({ env: { DREAMD_PORT: new URL(url).port } })).rejects.toThrow(/port \d+: it is in use/);
  });

  test('a database from a newer version is refused untouched', async () => {
    const d = await daemon();
    await d.stop();
    const db = new Sqlite(d.path('dreamd.db'));
    db.pragma('user_version = 999');
    db.close();
    const bytes = readFileSync(d.path('dreamd.db'));
    await expect(daemon({ home: d.home })).rejects.toThrow(/newer dreamd/);
    expect(readFileSync(d.path('dreamd.db')).equals(bytes)).toBe(true);
  });

  test('a client sends nothing private to another program on the port, and signals no stranger', async () => {
    const d = await daemon();
    await d.stop();
    const seen = [];
    const stranger = createServer((incoming, response) => {
      seen.push(incoming.headers.authorization ?? incoming.url.split('?')[0]);
      response.end(JSON.stringify({ ok: true, pid: process.pid, proof: 'guess' }));
    });
    await new Promise((resolve) => stranger.listen(0, '127.0.0.1', resolve));
    onTestFinished(() => stranger.close());
    write(
      d.path('daemon.json'),
      JSON.stringify({ pid: process.pid, url: `http://127.0.0.1:${stranger.address().port}` }),
    );
    expect((await cli(d.home, ['remember', 'private'])).stderr).toContain('not running');
    expect((await cli(d.home, ['stop'])).stdout).toContain('not running');
    expect(seen).toEqual(['/health', '/health']);
  });
});

describe('access', () => {
  const statusWith = (d, headers, path = '/v1/status') =>
    new Promise((resolve) =>
      request(d.url + path, { headers }, (response) => resolve(response.resume().statusCode)).end(),
    );

  test('needs the token, except for /health', async () => {
    const d = await daemon();
    expect(await statusWith(d, {}, '/health')).toBe(200);
    expect(await statusWith(d, {})).toBe(401);
    expect(await statusWith(d, { authorization: 'Bearer wrong' })).toBe(401);
    expect(await statusWith(d, {}, '/v1/nothing')).toBe(401);
    expect((await d.send('POST', '/rpc', {}, { authorization: '' })).body.error.code).toBe('unauthorized');
  });

  test('refuses a foreign Host or Origin, even with the token', async () => {
    const d = await daemon();
    const authorization = `Bearer ${d.token}`;
    for (const foreign of [
      { host: 'evil.example' },
      { host: 'localhost.evil.example' },
      { origin: 'http://evil.example' },
      { origin: 'null' },
      { origin: 'http://localhost:1' },
    ]) {
      expect(await statusWith(d, { authorization, ...foreign })).toBe(403);
    }
    expect(await statusWith(d, { host: 'evil.example' }, '/health')).toBe(403);
    expect(await statusWith(d, { authorization, origin: d.url, host: `localhost:${new URL(d.url).port}` })).toBe(200);
  });
});

describe('settings', () => {
  function settingsFrom(config, env = {}) {
    const home = newHome();
    write(join(home, 'config.yaml'), config);
    return loadSettings(homeOf({ DREAMD_HOME: home }), env);
  }

  test('have the documented defaults', () => {
    expect(settingsFrom('# nothing\n')).toMatchObject({
      host: '127.0.0.1',
      port: 7627,
      'extract.idle': 600_000,
      'extract.maxWait': 7_200_000,
      'dream.schedule': '0 3 * * *',
      'dream.minSessions': 3,
      'dream.lockReclaim': 3_600_000,
      'dream.review': false,
      'context.budget': 2500,
      'model.provider': 'rules',
    });
  });

  test('come from the environment first, then from nested or dotted keys', () => {
    const config =
      '\uFEFFextract:\r\n  idle: 500ms\r\n\u00a0\u00a0maxWait:\u00a06h\r\ndream.schedule: off\r\nmodel:\r\n';
    expect(settingsFrom(config, { DREAMD_EXTRACT_MAX_WAIT: '1.5s', DREAMD_DREAM_REVIEW: 'true' })).toMatchObject({
      'extract.idle': 500,
      'extract.maxWait': 1500,
      'dream.schedule': 'off',
      'dream.review': true,
    });
  });

  test.each([
    ['extract:\n  idel: 5m', {}, 'unknown key "extract.idel"'],
    ['extract:\n  idle: soon', {}, 'extract.idle is "soon"'],
    ['port: 70000', {}, 'port is 70000'],
    ['dream:\n  schedule: nightly', {}, 'dream.schedule'],
    ['', { DREAMD_CONTEXT_BUDGET: 'lots' }, 'DREAMD_CONTEXT_BUDGET'],
    ['port: [', {}, 'not valid YAML'],
    ['just words', {}, 'key: value'],
  ])('%j %j is refused by name', (config, env, message) => {
    expect(() => settingsFrom(config, env)).toThrow(message);
  });
});
