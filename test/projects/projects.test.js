import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { daemon, git, repository, tempFolder } from '../support/daemon.js';
import { claudeFile, codexFile, codexPrompt } from '../support/transcripts.js';

const projectOf = async (d, cwd) => (await d.type('hello', { cwd })).project;

test("a rule from one agent's session is served in a worktree and a subfolder, and in no other project", async () => {
  const d = await daemon();
  const [repo, worktree] = [repository(), join(tempFolder(), 'feature')];
  git(repo, 'worktree', 'add', worktree);
  mkdirSync(join(repo, 'src'));
  await d.post('/v1/transcripts', claudeFile('s', ['never edit generated files'], repo));
  await d.extract('s');
  for (const cwd of [repo, worktree, join(repo, 'src')])
    expect(await d.context({ cwd, agent: 'codex' })).toContain('generated files');
  for (const scope of [{ cwd: repository() }, {}]) expect(await d.context(scope)).toBe('');
});

test('SSH and HTTPS clones are one project, and credentials are stored nowhere', async () => {
  const d = await daemon();
  const remotes = [
    'git@host.example:Acme/shop.git',
    'https://me:hunter22@host.example/acme/shop/',
    'ssh://git@host.example:2222/acme/shop',
  ];
  for (const remote of remotes) await projectOf(d, repository(remote));
  expect(await d.all('/v1/projects')).toMatchObject([{ remote: 'host.example/acme/shop', sessions: 3 }]);
  expect(JSON.stringify(d.memoryFiles())).not.toContain('hunter22');
});

test('different folders never collide, whether or not they exist here', async () => {
  const d = await daemon();
  const folders = [
    '/a/app',
    '/b/app',
    '/a/App',
    '/a/项目',
    '/a/專案',
    '/a/app/sub',
    'D:\\work\\app',
    '/',
    repository(),
    repository(),
  ];
  const projects = [];
  for (const cwd of folders) projects.push(await projectOf(d, cwd));
  expect(new Set(projects).size).toBe(folders.length);
  expect([await projectOf(d, '/a/app/'), await projectOf(d, 'd:/work/app')]).toEqual([projects[0], projects[6]]);
});

test('the identity stays when a remote is added, and a later clone joins it', async () => {
  const first = await daemon();
  const repo = repository();
  const project = await projectOf(first, repo);
  git(repo, 'remote', 'add', 'origin', 'git@host.example:acme/late.git');
  await first.stop();
  const d = await daemon({ home: first.home });
  expect(await projectOf(d, repository('https://host.example/acme/late'))).toBe(project);
  expect(await projectOf(d, repo)).toBe(project);
});

test("the remote in a Codex file joins another machine's folder to the clone here", async () => {
  const d = await daemon();
  const url = 'git@host.example:acme/shop.git';
  const codex = await d.post(
    '/v1/transcripts',
    codexFile({ id: 'x', cwd: '/gone/shop', git: { repository_url: url } }, codexPrompt('hi')),
  );
  expect([await projectOf(d, repository(url)), await projectOf(d, '/gone/shop/src')]).toEqual([
    codex.project,
    codex.project,
  ]);
});

test("a sub-agent reads its own notes, the project's and the user's, and writes only its own", async () => {
  const d = await daemon();
  await d.teach(["I'm a data engineer", 'always use pnpm']);
  await d.teach(['from now on use yarn, not pnpm', 'forget what I said about the data engineer'], {
    subagent: 'reviewer',
  });
  await d.remember('check licences', { subagent: 'reviewer' });
  expect(await d.bodies({ project: 'shop' })).toEqual(["I'm a data engineer", 'always use pnpm']);
  expect(await d.bodies({ project: 'shop', subagent: 'reviewer' })).toEqual([
    "I'm a data engineer",
    'always use pnpm',
    'check licences',
    'from now on use yarn, not pnpm',
  ]);
  expect(await d.bodies({ project: 'shop', only: 'project' })).toEqual(['always use pnpm']);
  expect(await d.bodies({ project: 'shop', only: 'user' })).toEqual(["I'm a data engineer"]);
});
