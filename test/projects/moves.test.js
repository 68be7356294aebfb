import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { describe, expect, test } from 'vitest';
import { cli, daemon, git, repository, tempFolder, write } from '../support/daemon.js';
import { add, answer, byKind, cite, withModel } from '../support/model.js';
import { bareRemote, carried, machine } from '../support/sync.js';
import { claudeFile, codexFile, codexPrompt } from '../support/transcripts.js';

const projectOf = async (d, cwd) => (await d.type('hello', { cwd })).project;
const idsOf = async (d) => (await d.all('/v1/projects')).map(({ id }) => id);
const [OLD, NEW] = ['git@host.example:acme/shop.git', 'git@host.example:other/store.git'];

describe('a project is found', () => {
  test('after its remote has changed, by either remote', async () => {
    const [d, repo] = [await daemon(), repository(OLD)];
    await d.teach('always use pnpm', { cwd: repo });
    git(repo, 'remote', 'set-url', 'origin', NEW);
    for (const cwd of [repo, repository(NEW), repository(OLD)]) expect(await d.context({ cwd })).toContain('pnpm');
    expect(await d.all('/v1/projects')).toMatchObject([{ remote: 'host.example/other/store' }]);
  });

  test('but a clone that leaves a template, or a new repository in the same folder, only may belong to it', async () => {
    const [d, template, copy] = [await daemon(), repository(OLD), repository(OLD)];
    const project = await projectOf(d, template);
    await projectOf(d, copy);
    git(copy, 'remote', 'set-url', 'origin', NEW);
    const own = await projectOf(d, copy);
    expect(await d.warnings()).toContain(`Project ${own} may belong to ${project}`);
    await cli(d.home, ['projects', 'keep', own]);
    expect(await d.warnings()).toBe('');

    rmSync(join(template, '.git'), { recursive: true });
    git(template, 'init');
    git(template, 'remote', 'add', 'origin', 'git@host.example:third/thing.git');
    expect([project, own]).not.toContain(await projectOf(d, template));
  });

  test.each([
    ['a repository with no remote', () => repository()],
    ['a plain folder', () => tempFolder()],
  ])('after %s was renamed', async (_, make) => {
    const [first, folder, moved] = [await daemon(), make(), join(tempFolder(), 'renamed')];
    await first.teach('always use pnpm', { cwd: folder });
    await first.stop();
    renameSync(folder, moved);
    expect(await (await daemon({ home: first.home })).context({ cwd: moved })).toContain('pnpm');
  });

  test('from a submodule, unless that is a project of its own', async () => {
    const [d, repo, library, known] = [await daemon(), repository(OLD), repository(), repository(NEW)];
    const [project, other] = [await projectOf(d, repo), await projectOf(d, known)];
    for (const [source, name] of [
      [library, 'lib'],
      [known, 'known'],
    ])
      git(repo, '-c', 'protocol.file.allow=always', 'submodule', 'add', source, `vendor/${name}`);
    git(join(repo, 'vendor/known'), 'remote', 'set-url', 'origin', NEW);
    expect([await projectOf(d, join(repo, 'vendor/lib')), await projectOf(d, join(repo, 'vendor/known'))]).toEqual([
      project,
      other,
    ]);
  });

  test('from the subfolders and worktrees of a checkout that is gone', async () => {
    const [d, repo, worktree] = [await daemon(), repository(), join(tempFolder(), 'feature')];
    git(repo, 'worktree', 'add', worktree);
    const project = await projectOf(d, repo);
    rmSync(repo, { recursive: true });
    expect([await projectOf(d, join(repo, 'src/deep')), await projectOf(d, worktree)]).toEqual([project, project]);
  });

  test('or status says which one a folder that was never seen may belong to', async () => {
    const d = await daemon();
    const guesses = ['/gone/code/shop/src', '/gone/code/shop-hotfix', '/gone/workspaces/shop/oslo'];
    const ids = [];
    for (const cwd of [...guesses, '/gone/code/shop', '/gone/code/shopping', '/home/me', '/home/me/blog'])
      ids.push(await projectOf(d, cwd));
    const belongs = new Map((await d.all('/v1/projects')).map(({ id, mayBelongTo }) => [id, mayBelongTo?.project]));
    expect(ids.map((id) => belongs.get(id))).toEqual([
      ids[3],
      ids[3],
      ids[3],
      undefined,
      undefined,
      undefined,
      undefined,
    ]);
    const command = /dreamd (projects merge [^.]+)/.exec(await d.warnings())[1];
    expect((await cli(d.home, command.split(' '))).code).toBe(0);
    expect([(await idsOf(d)).length, await d.warnings()]).toEqual([4, '']);
  });

  test('or says so one way round, for two remotes and a bare path in a folder that is gone', async () => {
    const d = await daemon();
    const post = async (id, url) =>
      (
        await d.post(
          '/v1/transcripts',
          codexFile({ id, cwd: '/gone/shop', git: { repository_url: url } }, codexPrompt('hi')),
        )
      ).project;
    const [bare, first, second] = [await projectOf(d, '/elsewhere/shop'), await post('a', OLD), await post('b', NEW)];
    const belongs = new Map((await d.all('/v1/projects')).map(({ id, mayBelongTo }) => [id, mayBelongTo?.project]));
    expect([bare, first, second].map((id) => belongs.get(id))).toEqual([first, undefined, first]);
  });

  test('by the part of its id before the hash, if no other has that', async () => {
    const d = await daemon();
    await d.teach('always use pnpm', { cwd: repository(OLD) });
    const [id] = await idsOf(d);
    expect((await cli(d.home, ['context', '--project', 'shop'])).stdout).toContain('pnpm');
    expect((await cli(d.home, ['list', '--project', 'shpo'])).stderr).toContain(`Did you mean ${id}?`);
    expect(await d.get('/v1/context', { project: 'shop' })).toMatchObject({
      text: '',
      warning: expect.stringContaining(id),
    });
    expect(await d.get('/v1/context', { project: id })).not.toHaveProperty('warning');

    await projectOf(d, repository('git@host.example:rival/shop.git'));
    expect(await cli(d.home, ['context', '--project', 'shop'])).toMatchObject({
      stdout: '',
      stderr: expect.stringMatching(/shop-\w+ or shop-/),
    });
  });

  test('by a path that import maps to a new one', async () => {
    const [d, code, files] = [await daemon(), tempFolder(), tempFolder()];
    mkdirSync(join(code, 'shop'));
    git(join(code, 'shop'), 'init');
    write(join(files, 'a.jsonl'), claudeFile('a', ['always use pnpm'], '/Users/old/code/shop/src'));
    write(join(files, 'b.jsonl'), claudeFile('b', ['never force push'], 'd:\\code\\shop'));
    expect((await cli(d.home, ['import', files, '--map', 'nonsense'])).stderr).toContain('old path');
    expect(
      (await cli(d.home, ['import', files, '--map', `/Users/old/code=${code}`, '--map', `D:\\code=${code}`])).code,
    ).toBe(0);
    expect(await d.bodies({ cwd: join(code, 'shop') })).toEqual(['always use pnpm', 'never force push']);
  });
});

describe('a merge', () => {
  async function twoProjects(d = undefined) {
    const [home, cwd] = [d ?? (await daemon()), repository()];
    const { kept } = await home.teach(['always use pnpm', 'always squash commits', 'repaint the lighthouse door'], {
      cwd,
      session: 'mine',
    });
    await home.delete(`/v1/memories/${kept[1]}`);
    await home.remember('Check licences', { cwd, subagent: 'reviewer' });
    await home.teach('never force push');
    const from = (await home.get('/v1/sessions/mine')).project;
    return { d: home, cwd, from, note: kept[0] };
  }
  const found = async (d, project) =>
    (await d.get('/v1/search', { q: 'lighthouse', project, in: 'transcripts' })).hits.length;

  test('moves notes, sessions, search and what was forgotten, and `dreamd undo` takes all of it back', async () => {
    const { d, cwd, from } = await twoProjects();
    const [files, projects] = [carried(d), await d.all('/v1/projects')];
    expect((await cli(d.home, ['projects', 'merge', from, 'shop'])).stdout).toContain('Moved 2 notes and 1 session');
    expect(await d.all('/v1/projects')).toMatchObject([{ id: 'shop', sessions: 2, formerIds: [from] }]);
    for (const scope of [{ cwd }, { project: from }])
      expect(await d.context(scope)).toMatch(/force push[\s\S]*pnpm|pnpm[\s\S]*force push/);
    expect([await found(d, 'shop'), await d.context({ project: 'shop', recent: 2 })]).toEqual([
      1,
      expect.stringContaining('lighthouse'),
    ]);
    expect((await d.teach('always squash commits', { at: '2020-01-01T00:00:00Z' })).kept).toEqual([]);
    await d.delete(`/v1/sessions/${(await d.all('/v1/sessions'))[0].id}`);

    const merge = (await d.all('/v1/changes')).find(({ edits }) => edits[0]?.op === 'move');
    expect((await cli(d.home, ['undo', merge.id])).code).toBe(0);
    expect(carried(d)).toMatchObject(files);
    expect([await d.all('/v1/projects'), await found(d, 'shop'), await found(d, from)]).toEqual([projects, 0, 1]);
    expect(await d.context({ cwd, recent: 1 })).toMatch(/^(?![\s\S]*force push)[\s\S]*pnpm[\s\S]*lighthouse/);

    await d.post(`/v1/changes/${(await d.all('/v1/changes'))[0].id}/revert`);
    expect(await idsOf(d)).toEqual(['shop']);
  });

  test('is undone with the edits that were made since', async () => {
    const { d, cwd, from, note } = await twoProjects();
    await d.post('/v1/projects/merge', { from, to: 'shop' });
    await d.patch(`/v1/memories/${note}`, { body: 'Always use bun' });
    await d.remember('Learned since', { cwd });
    await cli(d.home, ['projects', 'undo', from]);
    expect([await d.bodies({ cwd }), await d.bodies({ project: 'shop' })]).toEqual([
      ['Always use bun'],
      ['Learned since', 'never force push'],
    ]);
  });

  test('does not leave behind what a model was still reading, and waits for a proposal', async () => {
    const said = 'small commits are easier for me';
    const { d, server } = await withModel(byKind({ extract: { hang: true } }), { env: { DREAMD_EXTRACT_IDLE: '1ms' } });
    const { session } = await d.type(said, { project: 'old' });
    await expect.poll(() => server.requests.length).toBe(1);
    server.script = byKind({
      extract: (request) => answer([add('Small commits are easier for them.', [cite(request, said)])]),
    });
    await d.post('/v1/projects/rename', { from: 'old', to: 'new' });
    await d.extract(session);
    expect(await d.all('/v1/memories')).toMatchObject([{ project: 'new' }]);

    await d.remember('The freeze lasts until 2020-01-01', { project: 'new' });
    await d.dream({ review: true });
    expect((await d.send('POST', '/v1/projects/rename', { from: 'new', to: 'newer' })).body.error.hint).toContain(
      'discard',
    );
  });

  test('that a crash cut off is finished at the next start', async () => {
    const { d, cwd, from } = await twoProjects();
    const facts = d.read(`memory/projects/${from}/project.json`);
    await d.post('/v1/projects/merge', { from, to: 'shop' });
    await d.stop();
    write(d.path(`memory/projects/${from}/project.json`), facts);
    rmSync(d.path('memory/projects/shop/project.json'));
    const db = new Sqlite(d.path('dreamd.db'));
    db.exec('UPDATE project_merges SET isFinished = 0');
    db.close();
    expect(await (await daemon({ home: d.home })).bodies({ cwd })).toEqual(['always use pnpm', 'never force push']);
  });

  test('reaches the other machines, and then cannot be undone', async () => {
    const remote = bareRemote();
    const [{ d: a, from }, b] = [await twoProjects(await machine(remote)), await machine(remote)];
    for (const each of [a, b]) await each.sync();
    await a.post('/v1/projects/merge', { from, to: 'shop' });
    for (const each of [a, b]) await each.sync();
    expect(await b.bodies({ project: 'shop' })).toEqual(['always use pnpm', 'never force push']);
    expect((await a.send('POST', '/v1/projects/undo', { id: from })).body.error.message).toContain('has been synced');
  });

  test('a rename keeps the old id and the folder working, and refuses a name that is taken', async () => {
    const { d, cwd, from } = await twoProjects();
    expect((await cli(d.home, ['projects', 'rename', from, 'shop'])).stderr).toContain('projects merge');
    await cli(d.home, ['projects', 'rename', 'repo', 'my store/1']);
    expect((await cli(d.home, ['projects'])).stdout).toContain(
      `my store/1  2 notes, 1 session\n  ${cwd}\n  Formerly ${from}`,
    );
    expect([await projectOf(d, cwd), await d.bodies({ project: from })]).toEqual(['my store/1', ['always use pnpm']]);
  });
});
