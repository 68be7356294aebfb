import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { cli, daemon, envFor, newHome, ROOT, repository, run, tempFolder, write } from '../support/daemon.js';
import { claudeFile } from '../support/transcripts.js';

test('start, status and stop, with several starts at once', async () => {
  const home = newHome();
  onTestFinished(() => cli(home, ['stop']));
  expect(await cli(home, ['status'])).toMatchObject({ code: 1, stderr: expect.stringContaining('dreamd start') });
  const starts = await Promise.all([1, 2, 3].map(() => cli(home, ['start', '--json'])));
  expect(new Set(starts.map(({ stdout }) => JSON.parse(stdout).pid)).size).toBe(1);
  expect(JSON.parse((await cli(home, ['status', '--json'])).stdout)).toMatchObject({ engine: 'rules', memories: 0 });
  expect((await cli(home, ['stop'])).stdout).toContain('stopped');
  expect(existsSync(join(home, 'daemon.json'))).toBe(false);
});

test('start and config name a bad setting', async () => {
  const home = newHome();
  expect(JSON.parse((await cli(home, ['config', '--json'])).stdout)).toMatchObject({
    port: 0,
    extract: { idle: '10m' },
  });
  write(join(home, 'config.yaml'), 'prot: 1');
  for (const command of ['start', 'config'])
    expect(await cli(home, [command])).toMatchObject({ code: 1, stderr: expect.stringContaining('"prot"') });
});

test('the memory commands take the project from the current folder', async () => {
  const { home } = await daemon();
  const cwd = repository();
  const text = async (...args) => (await cli(home, args, { cwd })).stdout;
  const json = async (...args) => JSON.parse(await text(...args, '--json'));
  write(join(cwd, 'history/a.jsonl'), claudeFile('a', ['always use pnpm'], cwd));
  write(join(cwd, 'history/deep/b.json'), JSON.stringify([{ role: 'user', content: 'never force push' }]));

  const imported = await cli(home, ['import', 'history'], { cwd });
  expect(imported).toMatchObject({ code: 0, stdout: expect.stringContaining('2 new messages') });
  const { id } = await json('remember', 'Orders', 'are \u001b[2Jimmutable');
  expect(await text('context')).toMatch(/force push[\s\S]*pnpm[\s\S]*Orders are \uFFFD\[2Jimmutable/);
  expect((await cli(home, ['context'], { cwd: repository() })).stdout).toBe('');
  expect(await text('reindex')).toContain('Indexed 2 messages');
  const [hit] = (await json('search', 'pnpm', '--in', 'memories')).hits;
  expect(await text('why', hit.id)).toContain('"always use pnpm"\n  2026-03-01 in session a');

  expect(await cli(home, ['forget', 'orders'], { cwd })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`dreamd forget ${id}`),
  });
  await text('forget', id);
  expect(await text('list')).not.toContain(id);
  expect(await text('log')).toMatch(new RegExp(`^.*api\n {2}forget +${id}`));
  await text('undo');
  expect((await json('list')).items).toHaveLength(3);
  await text('undo');
  expect((await json('list')).items).toHaveLength(2);

  await text('remember', 'Always use pnpm');
  const dream = await json('dream', '--review');
  expect(await text('dream', 'show', dream.id)).toContain('merge');
  expect((await json('dream', 'apply', dream.id)).outcome).toBe('applied');
});

test('demo shows the loop, and leaves nothing behind', async () => {
  const [home, TMPDIR] = [newHome(), tempFolder()];
  const { stdout } = await cli(home, ['demo'], { env: { TMPDIR } });
  const context = stdout.slice(stdout.indexOf('<dreamd-memory>'));
  expect(context).toMatch(/prices go in cents[\s\S]*use pnpm[\s\S]*SQLite/);
  expect(context).not.toMatch(/always use yarn|styles|catalogue/);
  expect([existsSync(home), readdirSync(TMPDIR)]).toEqual([false, []]);
});

test('service install writes a unit that systemd accepts, whatever the path of the home', async ({ skip }) => {
  skip((await run('systemd-analyze', ['--version'], {})).code !== 0, 'systemd-analyze is not installed');
  const home = join(tempFolder(), 'my "100%" home');
  await cli(home, ['service', 'install']);
  const unit = join(dirname(home), '.config/systemd/user/dreamd.service');
  expect(readFileSync(unit, 'utf8')).toContain(`ReadWritePaths="${dirname(home)}/my \\"100%%\\" home"`);
  for (const path of [unit, join(ROOT, 'systemd/dreamd.service')]) {
    const env = { ...envFor(home), XDG_RUNTIME_DIR: tempFolder() };
    expect(await run('systemd-analyze', ['--user', 'verify', path], { env })).toEqual({
      code: 0,
      stdout: '',
      stderr: '',
    });
  }
});

test("the README's curl lines work as they stand", async () => {
  const d = await daemon();
  const lines = readFileSync(join(ROOT, 'README.md'), 'utf8')
    .replaceAll('\\\n', '')
    .match(/^curl .*/gm);
  expect(lines).toHaveLength(3);
  const answers = [];
  const options = { cwd: repository(), env: envFor(d.home) };
  for (const line of lines) {
    const { stdout } = await run('sh', ['-c', `${line.replaceAll('http://127.0.0.1:7627', d.url)} --fail`], options);
    answers.push(stdout);
  }
  expect(JSON.parse(answers[0])).toMatchObject({ added: 1 });
  expect(JSON.parse(answers[1])).toMatchObject({ status: 'completed' });
  expect(answers[2]).toMatch(/^<dreamd-memory>[\s\S]*Always use pnpm/);
});
