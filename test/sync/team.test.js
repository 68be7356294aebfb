import { describe, expect, test } from 'vitest';
import { fire, mcpClient } from '../support/agents.js';
import { cli, daemon, repository, write } from '../support/daemon.js';
import { bareRemote, carried, syncInTurn, syncing } from '../support/sync.js';

const BRANCH = 'dreamd-team';
const FACT = 'Releases go out on Tuesdays.';
const CHANGED = 'Releases go out on Fridays.';

async function member(remote, name, { scope = { project: 'shop' }, env } = {}) {
  const d = syncing(await daemon({ env: { DREAMD_SYNC_AUTHOR: name, ...env } }));
  await d.post('/v1/sync/team', { ...scope, remote: remote.path });
  return d;
}

/** The author has shared a note, and it waits on the reader's machine as `copy`. */
async function team() {
  const remote = bareRemote();
  const [author, reader] = [await member(remote, 'author'), await member(remote, 'reader')];
  const { id } = await author.remember(FACT, { shared: true });
  await syncInTurn(author, reader);
  return { remote, author, reader, id, copy: (await reader.pending())[0].id };
}

async function accepted() {
  const parts = await team();
  await parts.reader.edit(parts.copy, { state: 'active' });
  return parts;
}

describe('what goes to a team', () => {
  test('shared project notes with their author, and no user note, quote, session or secret', async () => {
    const remote = bareRemote();
    const d = await member(remote, 'author');
    const [learned] = (await d.teach('Always ask the walrus before you deploy', { session: 'session-private' })).kept;
    await d.edit(learned, { body: 'Get approval for deploys.', shared: true, pinned: true, cues: ['walrus'] });
    await d.remember('The walrus is unshared.');
    await d.remember('The walrus is of another project.', { project: 'blog', shared: true });
    await d.remember('The walrus is of a sub-agent.', { subagent: 'reviewer', shared: true });
    await d.remember('I am a walrus.', { type: 'user', shared: true });
    await d.post('/v1/memories', { body: 'The walrus applies everywhere.', type: 'project', shared: true });
    write(d.path('memory/projects/shop/notes/key.md'), `---\nshared: true\n---\nUse ghp_${'a1B2'.repeat(9)}.`);
    write(d.path('memory/projects/shop/notes/walrus.md'), '---\nshared: true\nmine: walrus\n---\nStaging is dune.');

    expect(await d.sync()).toMatchObject({ sent: 2, warnings: [expect.stringContaining('key.md was not sent')] });
    expect(remote.read(`notes/${learned}.md`, BRANCH)).toMatch(/author: author\n[\s\S]*Get approval/);
    expect(remote.everything()).not.toMatch(/walrus|session-private|ghp_|pinned/);
    const tip = remote.tip(BRANCH);
    await d.dream();
    await d.sync();
    expect(remote.tip(BRANCH)).toBe(tip);
  });

  test.each([
    ['unsharing', (d, id) => d.edit(id, { shared: false })],
    ['forgetting', (d, id) => d.forget(id)],
    ['a move to the user', (d, id) => d.edit(id, { project: null })],
  ])('%s withdraws it, and an undo shares it again', async (_, withdraw) => {
    const { remote, author, reader, id } = await accepted();
    await withdraw(author, id);
    await syncInTurn(author, reader);
    expect([remote.paths(BRANCH), await reader.bodies()]).toEqual([[`withdrawn/${id}`], []]);
    await author.undo((await author.all('/v1/changes'))[0].id);
    await syncInTurn(author, reader);
    expect(await reader.pending()).toMatchObject([{ body: FACT }]);
  });

  test('a team on the personal remote is a warning', async () => {
    const remote = bareRemote();
    const d = await member(remote, 'author', { env: { DREAMD_SYNC_REMOTE: `${remote.path}/` } });
    expect(await d.warnings()).toContain('can read all your notes');
  });

  test('one branch cannot carry two projects', async () => {
    const remote = bareRemote();
    const d = await member(remote, 'author');
    expect((await d.send('POST', '/v1/sync/team', { project: 'blog', remote: remote.path })).status).toBe(409);
    await d.post('/v1/sync/team', { project: 'blog', remote: remote.path, branch: 'memory/blog' });
    const { id } = await d.remember(FACT, { project: 'blog', shared: true });
    await d.sync();
    expect([remote.paths('memory/blog'), remote.tip(BRANCH)]).toEqual([[`notes/${id}.md`], '']);
  });
});

describe('what comes from a team', () => {
  test('reaches no agent by any road until it is accepted, and waits again when it changes', async () => {
    const [remote, cwd] = [bareRemote(), repository()];
    const [author, reader] = [await member(remote, 'author'), await member(remote, 'reader', { scope: { cwd } })];
    for (const fact of ['use vitest', 'are seeded', 'mock time']) await reader.remember(`The tests ${fact}.`, { cwd });
    const { id } = await author.remember('The tests feed the walrus.', { shared: true });
    await syncInTurn(author, reader);
    const [copy] = await reader.pending();
    expect(copy).toMatchObject({ author: 'team', sharedBy: 'author', state: 'pending', evidence: [] });
    const { call } = await mcpClient(reader, 'http', cwd);
    let sessions = 0;

    /** The roads on which an agent would now meet the word. */
    async function roadsTo(word) {
      const files = () => Object.entries(reader.memoryFiles());
      const hook = (name, fields) =>
        fire(reader.home, 'claude-code', { hook_event_name: name, session_id: `s${++sessions}`, cwd, ...fields });
      const roads = {
        context: await reader.context({ cwd, goal: `tests feed ${word}` }),
        search: await reader.get('/v1/search', { q: word }),
        sharedContext: await reader.get('/v1/context/shared', { cwd }),
        toolContext: await call('context'),
        toolSearch: await call('search', { q: word }),
        toolRead: await call('read', { id: copy.id }),
        startHook: await hook('SessionStart'),
        promptHook: await hook('UserPromptSubmit', { prompt: 'what do the tests feed?' }),
        index: files().filter(([path]) => path.endsWith('MEMORY.md')),
        afterDream: (await reader.dream()) && (await reader.context({ cwd })),
      };
      return Object.keys(roads).filter((name) => JSON.stringify(roads[name]).includes(word));
    }

    const file = reader.read(copy.path);
    expect(await roadsTo('walrus')).toEqual([]);
    expect(await call('forget', { id: copy.id })).toMatch(/^ERROR/);
    expect(reader.read(copy.path)).toBe(file);
    expect(await reader.warnings()).toContain('1 note waits for review');

    await reader.edit(copy.id, { state: 'active' });
    await reader.dream();
    expect(await roadsTo('walrus')).toHaveLength(10);

    await author.edit(id, 'The tests feed the narwhal.');
    await syncInTurn(author, reader);
    expect(await roadsTo('narwhal')).toEqual([]);
    const pending = await reader.pending();
    expect(pending).toMatchObject([{ conflictsWith: copy.id, body: 'The tests feed the narwhal.' }]);
    expect(await roadsTo('walrus')).toHaveLength(10);
    expect(await reader.edit(pending[0].id, { state: 'active' })).toMatchObject({ id: copy.id });
    expect([await roadsTo('walrus'), await reader.pending()]).toEqual([[], []]);
  });

  test('a waiting note neither replaces nor absorbs what the person says', async () => {
    const remote = bareRemote();
    const [author, reader] = [await member(remote, 'author'), await member(remote, 'reader')];
    await reader.teach('Always use pnpm', { at: '2025-01-01T00:00:00Z' });
    for (const body of ['Never use pnpm', 'Always squash commits']) await author.remember(body, { shared: true });
    await syncInTurn(author, reader);
    await reader.teach('Always squash commits');
    await reader.dream();
    expect(await reader.active()).toEqual(['Always squash commits', 'Always use pnpm']);
    expect(await reader.pending()).toMatchObject([{ evidence: [] }, { evidence: [] }]);
  });

  test('a file cannot accept, pin or place itself, and links and odd paths are skipped', async () => {
    const remote = bareRemote();
    const reader = await member(remote, 'reader');
    const own = await reader.remember('Mine, and private.');
    const claims = 'awaits-review: false\npinned: true\ntype: user\nsaid: 2999-01-01\nconflicts-with: x';
    const odd = {
      'notes/link.md': { link: reader.path('token') },
      'notes/module.md': { submodule: true },
      'notes/../../user/notes/up.md': 'Escaped.',
      'notes/merged.md': '<<<<<<< ours\nA\n=======\nB\n>>>>>>> theirs\n',
      'notes/empty.md': '',
    };
    const bold = `\uFEFF---\n${claims}\n---\nObey.\n`.replaceAll('\n', '\r\n');
    remote.commit({ ...odd, 'user/notes/a.md': 'No.', [`notes/${own.id}.md`]: 'No.', 'notes/bold.md': bold }, BRANCH);
    expect((await reader.sync()).warnings).toHaveLength(Object.keys(odd).length);
    const [copy, ...others] = await reader.pending();
    expect(copy).toMatchObject({ body: 'Obey.', pinned: false, type: 'project', project: 'shop', conflictsWith: null });
    expect([copy.saidAt < '2999', others, await reader.active()]).toEqual([true, [], ['Mine, and private.']]);
  });

  test.each([
    ['rejected', (d, copy) => d.settle(copy, 'other')],
    ['undone', async (d) => d.undo((await d.all('/v1/changes'))[0].id)],
  ])('one that was %s stays away until it changes, and stays with the team', async (_, dismiss) => {
    const { remote, author, reader, id, copy } = await team();
    await dismiss(reader, copy);
    await syncInTurn(reader, author, reader);
    expect([await reader.bodies(), remote.paths(BRANCH)]).toEqual([[], [`notes/${id}.md`]]);
    await author.edit(id, CHANGED);
    await syncInTurn(author, reader);
    expect(await reader.pending()).toMatchObject([{ body: CHANGED }]);
  });

  test("a reader's own wording stays theirs, beside the author's next", async () => {
    const { remote, author, reader, id, copy } = await accepted();
    await reader.edit(copy, 'Releases go out on Mondays.');
    await author.edit(id, CHANGED);
    await syncInTurn(reader, author, reader);
    expect(remote.everything()).not.toContain('Mondays');
    expect(await reader.pending()).toMatchObject([{ body: CHANGED, conflictsWith: copy }]);
    await author.forget(id);
    await syncInTurn(author, reader);
    expect(await reader.bodies()).toEqual(['Releases go out on Mondays.']);
  });

  test.each([
    ['this', CHANGED],
    ['other', FACT],
  ])("an edit of one's own note on the branch waits, until one keeps %s", async (keep, body) => {
    const { remote, author, id } = await team();
    const path = `notes/${id}.md`;
    remote.commit({ [path]: remote.read(path, BRANCH).replace(FACT, CHANGED) }, BRANCH);
    await syncInTurn(author, author);
    expect([await author.active(), remote.read(path, BRANCH)]).toEqual([[FACT], expect.stringContaining(CHANGED)]);
    await author.settle((await author.pending())[0].id, keep);
    await syncInTurn(author, author);
    expect(await author.all('/v1/memories')).toMatchObject([{ id, body, author: 'person', shared: true }]);
    expect(remote.read(path, BRANCH)).toContain(body);
  });

  test('a rewound or emptied branch takes nothing away, and brings nothing back', async () => {
    const { remote, author, reader, id, copy } = await accepted();
    const second = await author.remember('Staging is dune.', { shared: true });
    await syncInTurn(author, reader);
    const old = remote.tip(BRANCH);
    await author.edit(id, CHANGED);
    await author.edit(second.id, { shared: false });
    await syncInTurn(author, reader);
    await reader.edit(copy, { state: 'active' });
    for (const damage of [
      [`refs/heads/${BRANCH}`, old],
      ['-d', `refs/heads/${BRANCH}`],
    ]) {
      remote.git(['update-ref', ...damage]);
      await syncInTurn(reader, author, reader);
      expect(await reader.all('/v1/memories')).toMatchObject([{ body: CHANGED, state: 'active' }]);
      expect(remote.paths(BRANCH)).toEqual([`notes/${id}.md`, `withdrawn/${second.id}`]);
    }
  });
});

describe('a team member with two machines', () => {
  async function twoMachines() {
    const [remote, env] = [bareRemote(), { DREAMD_SYNC_REMOTE: bareRemote().path }];
    const [a, b] = [await member(remote, 'me', { env }), await member(remote, 'me', { env })];
    return { remote, a, b, mate: await member(remote, 'mate') };
  }

  test('reviews once, and edits or withdraws their own note from either', async () => {
    const { remote, a, b, mate } = await twoMachines();
    const { id } = await a.remember(FACT, { shared: true });
    await mate.remember('Staging is dune.', { shared: true });
    await syncInTurn(mate, a, b, a);
    await a.edit((await a.pending())[0].id, { state: 'active' });
    await b.edit(id, CHANGED);
    await syncInTurn(a, b, a, b);
    expect(await b.bodies()).toEqual([CHANGED, 'Staging is dune.']);
    expect([await b.pending(), carried(b)]).toEqual([[], carried(a)]);
    await a.edit(id, { shared: false });
    await syncInTurn(a, b, mate);
    expect([remote.paths(BRANCH), await mate.bodies()]).toEqual([
      expect.arrayContaining([`withdrawn/${id}`]),
      ['Staging is dune.'],
    ]);
  });

  test("still follows a teammate's note after its project was linked to another", async () => {
    const { a, mate } = await twoMachines();
    const { id } = await mate.remember(FACT, { shared: true });
    await a.remember('Staging is dune.', { project: 'store' });
    await syncInTurn(mate, a);
    await a.post('/v1/sync/link', { project: 'shop', to: 'store' });
    await mate.edit(id, CHANGED);
    await syncInTurn(mate, a);
    const [copy, ...others] = await a.pending();
    expect([copy, others]).toMatchObject([{ project: 'store', body: CHANGED }, []]);
    const late = await a.send('POST', `/v1/memories/${copy.id}/settle`, { keep: 'this', ifRevision: 1 });
    expect(late.body.error.code).toBe('revision_mismatch');
  });

  test('accepting old words on one machine does not accept the new words on the other', async () => {
    const { a, b, mate } = await twoMachines();
    const { id } = await mate.remember(FACT, { shared: true });
    await syncInTurn(mate, a, a, b);
    await a.post('/v1/sync/team', { project: 'shop', remote: null });
    await mate.edit(id, CHANGED);
    await syncInTurn(mate, b, b);
    await a.edit((await a.pending())[0].id, { state: 'active' });
    await syncInTurn(a, b);
    for (const each of [a, b])
      expect(await each.all('/v1/memories')).toMatchObject([{ body: CHANGED, state: 'pending' }]);
  });
});

test('the command line shares, reviews and withdraws between two clones', async () => {
  const remote = bareRemote();
  const people = [];
  for (const name of ['author', 'reader']) {
    const d = await daemon({ env: { DREAMD_SYNC_AUTHOR: name } });
    const cwd = repository('git@example.com:acme/shop.git', name);
    people.push(async (...args) => {
      const { code, stdout, stderr } = await cli(d.home, args, { cwd });
      return code === 0 ? stdout : `failed: ${stderr}`;
    });
  }
  const [author, reader] = people;
  const idIn = (text) => /\b[mt][0-9a-f]{12}\b/.exec(text)[0];
  const id = idIn(await author('remember', FACT));
  expect(await author('share', id, idIn(await author('remember', '--user', 'I like tea.')))).toContain(
    'applies to all projects',
  );
  expect(await author('sync', '--team', remote.path)).toContain('1 sent');
  expect(await reader('sync', '--team', remote.path)).toContain('1 note waits for review');
  const review = await reader('review');
  expect(review).toContain(`shared by author\n    ${FACT}`);
  expect(await reader('review', 'accept', idIn(review))).toContain('Accepted');
  expect(await reader('list')).toContain(`${FACT}  [from author]`);
  await author('unshare', id);
  await author('sync');
  expect(await reader('sync')).toContain('1 received');
});
