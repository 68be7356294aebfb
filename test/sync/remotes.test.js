import { once } from 'node:events';
import { chmodSync, existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { cli, daemon, daemonProcess, filesUnder, newHome, ROOT, tempFolder, write } from '../support/daemon.js';
import { bareRemote, carried, machine, pair, syncInTurn, syncing } from '../support/sync.js';

function script(path, lines) {
  write(path, `#!/bin/sh\n${lines}\n`);
  chmodSync(path, 0o755);
}

/** A loopback port that nothing listens on any more. */
async function closedPort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Makes the remote hold each push until it is released. */
function holdPushes(remote, hook = 'pre-receive') {
  const [arrived, released] = ['arrived', 'released'].map((name) => join(dirname(remote.path), name));
  const wait = `for i in $(seq 600); do [ -e '${released}' ] || [ ! -e '${arrived}' ] && break; sleep 0.05; done`;
  script(join(remote.path, 'hooks', hook), `[ -e '${arrived}' ] && exit 0\ntouch '${arrived}'\n${wait}`);
  const release = () => write(released, '');
  return { arrival: () => expect.poll(() => existsSync(arrived)).toBe(true), release };
}

describe('a remote that fails', () => {
  test('unreachable is a warning that holds no credentials and blocks nothing', async () => {
    const home = newHome();
    const d = syncing(await daemonProcess({ home, env: { DREAMD_LOG_LEVEL: 'debug' } }));
    const url = `http://someone:s3cret%2Fpw@127.0.0.1:${await closedPort()}/memory.git?token=t0ken-value`;
    const team = bareRemote();
    await d.post('/v1/sync/team', { project: 'shop', remote: team.path });
    await d.remember('Releases go out on Tuesdays.', { shared: true });

    const ran = await cli(home, ['sync', '--remote', url]);
    expect(ran).toMatchObject({ code: 0, stderr: expect.stringContaining('warning: The remote cannot be reached') });
    expect(team.everything()).toContain('Tuesdays');
    expect(await d.warnings()).toMatch(/Personal sync with http:\/\/127.0.0.1:\d+\/memory.git failed/);
    await d.remember('Invoices are kept for ten years.');
    expect(await d.context()).toContain('Invoices');
    const shown = [ran, await d.get('/v1/status'), await d.get('/v1/sync'), d.output()];
    for (const args of [['config'], ['config', '--json'], ['sync', '--status']]) shown.push(await cli(home, args));
    const { 'config.yaml': config, ...others } = filesUnder(home);
    expect(config).toContain(url);
    expect(JSON.stringify([shown, others])).not.toMatch(/s3cret|someone:|t0ken/);

    expect((await cli(home, ['sync', '--remote', bareRemote().path])).stdout).toContain('0 received, 2 sent');
    expect(await d.warnings()).toBe('');
  });

  test('one that hangs is given up after sync.timeout, while the daemon serves', async () => {
    const remote = bareRemote();
    const held = holdPushes(remote);
    const d = await machine(remote, { env: { DREAMD_SYNC_TIMEOUT: '3s' } });
    await d.remember('Releases go out on Tuesdays.');
    const running = d.trySync();
    await held.arrival();
    expect(await d.context()).toContain('Tuesdays');
    expect((await running)[0].error.message).toContain('no answer within 3 s');
    expect(await d.sync()).toMatchObject({ sent: 1 });
  });

  test('a refused push names the cause, and keeps what came in', async () => {
    const { a, b, remote } = await pair();
    await a.remember('Releases go out on Tuesdays.');
    await a.sync();
    await b.remember('Invoices are kept for ten years.');
    script(join(remote.path, 'hooks/pre-receive'), 'echo this branch is protected; exit 1');
    expect(await cli(b.home, ['sync'])).toMatchObject({ code: 1, stderr: expect.stringContaining('is protected') });
    expect(await b.bodies()).toHaveLength(2);
  });

  test('a push that loses a race is merged and sent again', async () => {
    const { a, b, remote } = await pair();
    await a.remember('Releases go out on Tuesdays.');
    await b.remember('Invoices are kept for ten years.');
    const held = holdPushes(remote);
    const slow = a.sync();
    await held.arrival();
    await b.sync();
    held.release();
    expect(await slow).toMatchObject({ received: 1, sent: 1 });
    await b.sync();
    expect(carried(b)).toEqual(carried(a));
  });

  test.each([
    ['rewound', (remote, old) => remote.git(['update-ref', 'refs/heads/dreamd', old])],
    ['deleted', (remote) => remote.git(['update-ref', '-d', 'refs/heads/dreamd'])],
    ['emptied', (remote) => remote.commit({ projects: null, 'dreamd.json': null })],
    ['stripped of its notes', (remote) => remote.commit({ projects: null })],
    ['left with a damaged ledger', (remote) => remote.commit({ 'dreamd.json': '<<<<<<< ours' })],
  ])('a branch that was %s loses nothing and revives nothing', async (_, damage) => {
    const { a, b, remote } = await pair();
    const [edited, forgotten] = [
      await a.remember('Releases go out on Tuesdays.'),
      await a.remember('Staging is dune.'),
    ];
    await syncInTurn(a, b);
    const old = remote.tip();
    await a.edit(edited.id, 'Releases go out on Fridays.');
    await a.forget(forgotten.id);
    await a.remember('Invoices are kept for ten years.');
    await a.sync();
    damage(remote, old);
    await syncInTurn(b, a, b);
    const fresh = await machine(remote);
    await fresh.sync();
    for (const each of [a, b, fresh])
      expect(await each.active()).toEqual(['Invoices are kept for ten years.', 'Releases go out on Fridays.']);
  });

  test('with no git on the PATH it says so', async () => {
    const d = await machine(bareRemote(), { env: { PATH: tempFolder() } });
    expect((await d.trySync())[0].error).toMatchObject({ message: 'git cannot be run (ENOENT).' });
  });
});

describe('a crash in mid-sync', () => {
  test('between two incoming files', async () => {
    const { a, remote } = await pair();
    for (const day of ['Mondays', 'Tuesdays', 'Fridays']) await a.remember(`Standup is short on ${day}.`);
    await a.sync();
    const dieSwitch = join(tempFolder(), 'switch');
    const dying = await daemonProcess({
      env: { DREAMD_SYNC_REMOTE: remote.path, DIE_SWITCH: dieSwitch },
      nodeArguments: ['--import', join(ROOT, 'test/support/die-on-rename.js')],
    });
    await dying.remember('Invoices are kept for ten years.');
    write(dieSwitch, '2');
    await expect(dying.post('/v1/sync')).rejects.toThrow('fetch failed');
    await dying.exited;
    const b = await machine(remote, { home: dying.home });
    await expect.poll(() => existsSync(b.path('sync'))).toBe(false);
    await syncInTurn(b, a);
    expect(await a.active()).toHaveLength(4);
    expect(carried(b)).toEqual(carried(a));
  });

  test('right after a push to the team, a note is still withdrawn', async () => {
    const remote = bareRemote();
    const dying = await daemonProcess();
    await dying.post('/v1/sync/team', { project: 'shop', remote: remote.path });
    const { id } = await dying.remember('Releases go out on Tuesdays.', { shared: true });
    const held = holdPushes(remote, 'post-receive');
    const running = dying.post('/v1/sync').catch(() => 'died');
    await held.arrival();
    await dying.kill();
    held.release();
    expect(await running).toBe('died');
    const d = syncing(await daemon({ home: dying.home }));
    await d.edit(id, { shared: false });
    await d.sync();
    expect(remote.paths('dreamd-team')).toEqual([`withdrawn/${id}`]);
  });
});

describe('what a remote holds', () => {
  test('links, submodules and odd paths reach nothing, and the rest arrives', async () => {
    const { a, remote } = await pair();
    const outside = tempFolder();
    write(join(outside, 'secret.md'), 'Outside text.');
    const odd = {
      'user/notes/link.md': { link: join(outside, 'secret.md') },
      'projects/linked': { link: outside },
      'projects/shop/notes/module.md': { submodule: true },
      'user/notes/../../../escaped.md': 'Escaped.',
      'projects/../notes/up.md': 'Escaped.',
      'projects/a%2f..%2f..%2f/notes/coded.md': 'Escaped.',
      'user/notes/..\\..\\..\\windows.md': 'Escaped.',
      'user/notes/line\nbreak.md': 'Escaped.',
      'user/notes/.hidden.md': 'Escaped.',
      'user/notes/folder.md/inner.md': 'Escaped.',
      [`user/notes/${'long'.repeat(80)}.md`]: 'Escaped.',
      'projects/shop/project.json': '{"remote":null,"folders":["/"]}',
      'user/notes/binary.md': 'a\0b',
      'user/notes/broken.md': '---\nname: [\n---\nEscaped.',
      'user/notes/huge.md': 'Escaped. '.repeat(200_000),
      'user/notes/merged.md': '<<<<<<< ours\nEscaped.\n=======\nB\n>>>>>>> theirs\n',
      [`user/forgotten/${'a'.repeat(32)}`]: 'zzz',
    };
    const removal = { path: null, history: ['0'.repeat(18)] };
    const ledger = { format: 1, projects: [['../../out', { remote: null }]], items: [['../token', removal]] };
    remote.commit({
      ...odd,
      'config.yaml': 'port: 1',
      'user/MEMORY.md': '- Escaped.',
      'user/notes/good.md': 'Written with git.',
      'dreamd.json': JSON.stringify(ledger),
    });
    const before = Object.keys(filesUnder(dirname(a.home)));
    const { warnings } = await a.sync();

    expect(warnings).toHaveLength(Object.keys(odd).length);
    expect(await a.bodies()).toEqual(['Written with git.']);
    expect(readdirSync(outside)).toEqual(['secret.md']);
    expect(Object.keys(filesUnder(dirname(a.home))).filter((path) => !before.includes(path))).toEqual([
      '.dreamd/memory/user/MEMORY.md',
      '.dreamd/memory/user/notes/good.md',
    ]);
    expect(existsSync(a.path('token'))).toBe(true);
  });

  test('nothing is read or written through a link in memory/', async () => {
    const { a, b, remote } = await pair();
    const outside = tempFolder();
    write(join(outside, 'secret.md'), 'Outside text.');
    await a.remember('Releases go out on Tuesdays.');
    for (const folder of ['projects/shop', 'user/notes']) mkdirSync(b.path('memory', folder), { recursive: true });
    symlinkSync(outside, b.path('memory/projects/shop/notes'));
    symlinkSync(join(outside, 'secret.md'), b.path('memory/user/notes/link.md'));
    await a.sync();
    expect((await b.sync()).warnings).toEqual([expect.stringContaining('behind a link')]);
    expect(readdirSync(outside)).toEqual(['secret.md']);
    expect(remote.everything()).not.toContain('Outside');
  });

  test('an edit made with git arrives, and other files and branches stay', async () => {
    const { a, remote } = await pair();
    remote.commit({ 'code.js': 'export {};' }, 'main');
    const main = remote.tip('main');
    const { id } = await a.remember('Releases go out on Tuesdays.');
    await a.sync();
    const path = `projects/shop/notes/${id}.md`;
    remote.commit({ [path]: remote.read(path).replace(/Tuesdays\.\n$/, 'Fridays.\n'), 'README.md': 'Mine.' });
    await a.sync();
    expect(await a.bodies()).toEqual(['Releases go out on Fridays.']);
    expect([remote.read('README.md'), remote.tip('main')]).toEqual(['Mine.\n', main]);
  });

  test('no erased text stays in the home, even while a sync is under way', async () => {
    const { a, remote } = await pair();
    const { id } = await a.remember('The walrus lives in room nine.');
    await a.sync();
    await a.remember('Invoices are kept for ten years.');
    const held = holdPushes(remote);
    const running = a.trySync();
    await held.arrival();
    expect(existsSync(a.path('sync'))).toBe(true);
    await a.delete(`/v1/memories/${id}?purge=true`);
    expect(existsSync(a.path('sync'))).toBe(false);
    expect((await running)[0].error.message).toContain('erased');
    await a.sync();
    expect(existsSync(a.path('sync'))).toBe(false);
    expect(JSON.stringify(filesUnder(a.home))).not.toContain('walrus');
    expect(remote.paths().join()).not.toContain(id);
  });
});

describe('setting up', () => {
  test('--remote takes a relative path, keeps the rest of config.yaml, and lasts', async () => {
    const [home, remote] = [newHome(), bareRemote()];
    write(join(home, 'config.yaml'), '\uFEFF# mine\r\nsync:\r\ncontext:\r\n  budget: 900 # small\r\n');
    const d = await daemon({ home });
    expect(await cli(home, ['sync'])).toMatchObject({ code: 1, stderr: expect.stringContaining('--remote') });
    await d.remember('Releases go out on Tuesdays.');
    const ran = await cli(home, ['sync', '--remote', 'remote.git', '--json'], { cwd: dirname(remote.path) });
    expect(JSON.parse(ran.stdout).results).toMatchObject([{ remote: remote.path, sent: 1 }]);
    expect(d.read('config.yaml')).toMatch(/# mine[\s\S]*budget: 900 # small/);
    await d.stop();
    const again = await daemon({ home });
    expect((await again.get('/v1/sync')).remotes).toMatchObject([{ remote: remote.path, last: { sent: 1 } }]);
    expect((await cli(home, ['sync', '--remote', 'off'])).stdout).toBe('No remote is set.\n');
    expect(again.read('config.yaml')).not.toContain('remote');
  });

  test('text that git would take for an option or a program is refused', async () => {
    const d = await daemon();
    const refused = [
      '--upload-pack=x',
      'ext::x',
      'fd::3',
      'other://x',
      'ssh://-oOption/x',
      'git@-oOption:x',
      'a\nb',
      ' ',
    ];
    for (const remote of refused) {
      expect((await d.send('POST', '/v1/sync/remote', { remote })).status, remote).toBe(400);
      expect((await d.send('POST', '/v1/sync/team', { project: 'shop', remote })).status, remote).toBe(400);
    }
    for (const branch of ['-x', 'a:b', 'a..b', 'a\nb', 'dreamd'])
      expect((await d.send('POST', '/v1/sync/team', { project: 'shop', remote: 'x', branch })).status).toBe(400);
    await expect(daemon({ env: { DREAMD_SYNC_REMOTE: 'ext::x' } })).rejects.toThrow('sync.remote');
  });

  test("a path with shell characters is a path, and the person's git hooks and variables play no part", async () => {
    const [home, remote, other] = [newHome(), bareRemote(), bareRemote()];
    const user = dirname(home);
    const path = join(user, "it's $(touch ran) ;.git");
    symlinkSync(remote.path, path);
    for (const hook of ['pre-push', 'reference-transaction'])
      script(join(user, 'hooks', hook), `case "$GIT_DIR" in */sync/*) touch '${user}/ran';; esac`);
    write(
      join(user, '.gitconfig'),
      `[core]\nhooksPath = ${user}/hooks\n[user]\nname = Own Name\n[push]\ngpgSign = true\n`,
    );
    const d = await machine(
      { path },
      { home, env: { GIT_DIR: other.path, GIT_OBJECT_DIRECTORY: `${other.path}/objects` } },
    );
    await d.remember('Releases go out on Tuesdays.');
    await d.sync();
    expect(remote.git(['log', '--format=%an', 'dreamd'])).toBe('Own Name');
    expect([existsSync(join(user, 'ran')), other.everything()]).toEqual([false, '']);
  });

  test('on a schedule, two machines follow each other unasked', async () => {
    const remote = bareRemote();
    const env = { DREAMD_SYNC_SCHEDULE: '* * * * * *' };
    const [a, b] = [await machine(remote, { env }), await machine(remote, { env })];
    await a.remember('Releases go out on Tuesdays.');
    await expect.poll(() => b.bodies()).toEqual(['Releases go out on Tuesdays.']);
    expect((await b.get('/v1/sync')).next).not.toBeNull();
  });
});
