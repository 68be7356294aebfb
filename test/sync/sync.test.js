import { cpSync, existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { paragraphLine } from '../../src/notes/composed-line.js';
import { renderPage } from '../../src/notes/page.js';
import { git, newHome, repository, tempFolder, write } from '../support/daemon.js';
import { bareRemote, carried, machine, pair, syncInTurn } from '../support/sync.js';

const RULE = 'Always run the linter before you commit';
const LONG_AGO = '2025-03-01T10:00:00Z';

/** Two machines that both hold one note. */
async function sharing(body = 'Releases go out on Tuesdays.') {
  const { a, b, remote } = await pair();
  const { id, path } = await a.remember(body);
  await syncInTurn(a, b);
  return { a, b, remote, id, path };
}

describe('personal sync', () => {
  test('carries notes and pages byte for byte, rebuilds the index, and leaves transcripts behind', async () => {
    const { a, b, remote } = await pair();
    await a.teach([RULE, { role: 'assistant', content: 'The walrus module is fine.' }]);
    await a.post('/v1/memories', { body: 'I am a data engineer.' });
    await a.remember('Check the 数据库 migration first.', { project: '商店/后端', subagent: 'reviewer' });
    write(a.path('memory/projects/shop/notes/team/My "note".md'), '\uFEFFPlain text,\r\nwith no front matter.');
    write(a.path('memory/projects/shop/wiki/plans.md'), '# Plans\n\nMy own page.\n');
    expect(await a.sync()).toMatchObject({ sent: 5, received: 0, warnings: [] });
    expect(await b.sync()).toMatchObject({ sent: 0, received: 5, warnings: [] });

    expect(carried(b)).toEqual(carried(a));
    expect(await b.context()).toContain(RULE);
    expect(b.read('memory/projects/shop/MEMORY.md')).toContain(RULE);
    expect(remote.paths().filter((path) => !(path in carried(a)) && !path.includes('商店'))).toEqual(['dreamd.json']);
    expect(remote.everything()).not.toContain('walrus');
    const tip = remote.tip();
    await syncInTurn(a, b, a);
    expect(remote.tip()).toBe(tip);
    expect(existsSync(a.path('sync'))).toBe(false);
  });

  test('a note whose transcript is elsewhere survives dreams, and its stale mark stays on that machine', async () => {
    const { a, b, remote } = await pair();
    const [id] = (await a.teach(RULE)).kept;
    await syncInTurn(a, b);
    const tip = remote.tip();
    await b.dream();
    await syncInTurn(b, a);
    expect(await b.context()).toContain(RULE);
    expect((await b.note(id)).evidence).toHaveLength(1);
    expect(remote.tip()).toBe(tip);
    await b.edit(id, { pinned: true });
    await syncInTurn(b, a);
    expect(await a.note(id)).toMatchObject({ pinned: true, state: 'active' });
  });

  test('a forget travels, and the same transcript cannot teach it on the other machine', async () => {
    const { a, b } = await pair();
    const [id] = (await a.teach(RULE, { at: LONG_AGO })).kept;
    await syncInTurn(a, b);
    await a.forget(id);
    await syncInTurn(a, b);
    await b.teach(RULE, { at: LONG_AGO });
    expect(await b.bodies()).toEqual([]);
    await b.teach(RULE, { at: new Date(Date.now() + 1000).toISOString() });
    await syncInTurn(b, a);
    expect(await a.bodies()).toEqual([RULE]);
  });

  test.each(['forgetter', 'other'])('a twin that was learned from old words goes too (%s first)', async (first) => {
    const { a, b } = await pair();
    await b.teach(RULE, { at: LONG_AGO });
    await a.forget((await a.teach(RULE, { at: LONG_AGO })).kept[0]);
    await syncInTurn(...(first === 'forgetter' ? [a, b, a] : [b, a, b]));
    expect([await a.bodies(), await b.bodies()]).toEqual([[], []]);
  });

  test('an old copy of memory/ brings back neither a forgotten note nor an old wording', async () => {
    const { a, remote, id } = await sharing();
    const other = await a.remember('The staging host is called dune.');
    await a.sync();
    const home = newHome();
    cpSync(a.path('memory'), join(home, 'memory'), { recursive: true });
    await a.forget(id);
    await a.edit(other.id, 'The staging host is called oasis.');
    await a.sync();
    const copy = await machine(remote, { home });
    await syncInTurn(copy, a);
    for (const each of [a, copy]) expect(await each.bodies()).toEqual(['The staging host is called oasis.']);
  });

  test('an incoming change is a changeset, and undoing one fact of it travels back', async () => {
    const { a, b, id } = await sharing();
    await a.forget(id);
    await a.remember('Invoices are kept for ten years.');
    await a.sync();
    const { changes } = await b.sync();
    expect(await b.get(`/v1/changes/${changes[0]}`)).toMatchObject({ cause: 'sync', source: 'personal' });
    await b.undo(changes[0], id);
    await syncInTurn(b, a, b);
    expect(await a.bodies()).toEqual(['Invoices are kept for ten years.', 'Releases go out on Tuesdays.']);
    expect(carried(a)).toEqual(carried(b));
    expect(Object.keys(carried(a)).join()).not.toContain('forgotten');
  });

  test('holds back a secret or private text, says so, and sends the rest', async () => {
    const { a, b, remote, path } = await sharing();
    const token = `ghp_${'a1B2'.repeat(9)}`;
    write(a.path(path), a.read(path).replace(/Tuesdays\.\n$/, `Tuesdays, with ${token}.\n`));
    write(a.path('memory/user/notes/own.md'), 'I live <private>in Ghent</private> far away.');
    write(a.path('memory/user/notes/key.md'), `---\nextra: ${token}\n---\nHarmless.`);
    await a.remember('The password is hunter2hunter2 on staging, so rotate it.');
    expect((await a.sync()).warnings).toHaveLength(3);
    expect(await a.warnings()).toContain(`${path} was not sent`);
    expect(remote.everything()).not.toMatch(/ghp_|Ghent|hunter2/);
    await b.sync();
    expect(await b.bodies()).toEqual(['Releases go out on Tuesdays.', expect.stringContaining('so rotate it')]);
    write(a.path('memory/user/notes/own.md'), 'I live far away.');
    expect(await a.sync()).toMatchObject({ sent: 1 });
  });

  test('a secret that was taken out of the body, but is still in a label, stays too', async () => {
    const { a, remote } = await pair();
    const path = a.path('memory/user/notes/key.md');
    write(path, `Use ghp_${'a1B2'.repeat(9)} to deploy.`);
    await a.sync();
    await a.edit('key', { pinned: true });
    write(path, a.read('memory/user/notes/key.md').replace(/[^\n]*\n$/, 'Use the vault to deploy.\n'));
    expect((await a.sync()).warnings).toHaveLength(1);
    expect(remote.everything()).not.toContain('ghp_');
  });

  test('ids that look like keys hold nothing back', async () => {
    const { a } = await pair();
    await a.teach(RULE, { session: 'aB3xK9mQ2zR7vL4pW8nT5yH1cJ6dF0gSe7U' });
    expect(await a.sync()).toMatchObject({ sent: 1, warnings: [] });
  });

  test('a mass deletion pauses sync in both directions until it is confirmed', async () => {
    const { a, b, remote } = await sharing();
    await b.remember('Invoices are kept for ten years.');
    await b.sync();
    const tip = remote.tip();
    rmSync(a.path('memory/projects/shop/notes'), { recursive: true });
    expect((await a.trySync())[0]).toMatchObject({ received: 0, error: { code: 'memory_paused' } });
    expect(remote.tip()).toBe(tip);
    await a.post('/v1/deletion/confirm', { action: 'restore' });
    await syncInTurn(a, b);
    expect(await a.bodies()).toHaveLength(2);
    expect(carried(a)).toEqual(carried(b));
  });

  test('a file that is broken here is neither overwritten nor removed elsewhere', async () => {
    const { a, b, id, path } = await sharing();
    const good = b.read(path);
    write(b.path(path), '---\nname: [\n---\nHalf an edit');
    await a.edit(id, 'Releases go out on Fridays.');
    await a.sync();
    expect((await b.sync()).warnings).toEqual([expect.stringContaining('was not updated')]);
    expect(b.read(path)).toContain('Half an edit');
    write(b.path(path), good);
    await syncInTurn(b, a);
    for (const each of [a, b]) expect(await each.bodies()).toEqual(['Releases go out on Fridays.']);
  });
});

describe('changes on two machines', () => {
  test.each([
    ['this', ['Releases go out on Mondays.']],
    ['other', ['Releases go out on Fridays.']],
    ['both', ['Releases go out on Fridays.', 'Releases go out on Mondays.']],
  ])('two wordings are both kept until a person keeps %s', async (keep, left) => {
    const { a, b, id } = await sharing();
    await a.edit(id, 'Releases go out on Mondays.');
    await b.edit(id, 'Releases go out on Fridays.');
    await syncInTurn(a, b, a);
    expect(carried(a)).toEqual(carried(b));
    const [aside] = await a.pending();
    expect(aside).toMatchObject({ body: 'Releases go out on Mondays.', conflictsWith: id });
    expect(await a.context()).not.toMatch(/Mondays|<<<|===/);
    expect(await a.warnings()).toContain('1 sync conflict');
    expect((await a.settle(aside.id, keep)).kept).toContain(id);
    await syncInTurn(a, b);
    expect([await b.active(), await b.pending()]).toEqual([left, []]);
  });

  test('a move, a pin and a key of your own join a rewording without a conflict', async () => {
    const { a, b, id } = await sharing();
    const { path } = await a.edit(id, { project: null, pinned: true });
    write(a.path(path), a.read(path).replace('---\n', '---\nticket: 42\n'));
    await b.edit(id, 'Releases go out on Fridays.');
    await syncInTurn(a, b, a);
    expect(await b.all('/v1/memories')).toMatchObject([
      { id, project: null, pinned: true, body: 'Releases go out on Fridays.' },
    ]);
    expect(b.read(path)).toContain('ticket: 42');
    expect(carried(a)).toEqual(carried(b));
  });

  test('files that were named by hand keep apart, and a move of one can be undone', async () => {
    const { a, b } = await pair();
    write(a.path('memory/projects/shop/notes/style.md'), 'Tabs in the shop.');
    write(b.path('memory/projects/blog/notes/style.md'), 'Spaces in the blog.');
    write(a.path('memory/projects/shop/notes/hosts.md'), 'Staging is dune.');
    await syncInTurn(a, b, a);
    expect(await a.active()).toEqual(['Spaces in the blog.', 'Staging is dune.', 'Tabs in the shop.']);
    renameSync(a.path('memory/projects/shop/notes/hosts.md'), a.path('memory/projects/blog/notes/hosts.md'));
    await a.sync();
    const { changes } = await b.sync();
    expect(await b.note('hosts')).toMatchObject({ project: 'blog' });
    await b.undo(changes[0]);
    await syncInTurn(b, a);
    expect(await a.note('hosts')).toMatchObject({ project: 'shop' });
    expect(carried(a)).toEqual(carried(b));
  });

  test.each(['forgetter', 'editor'])('a forget holds against an edit, which waits (%s first)', async (first) => {
    const { a, b, id } = await sharing();
    const pinned = await a.remember('The staging host is called dune.');
    await syncInTurn(a, b);
    await a.forget(id);
    await a.delete(`/v1/memories/${pinned.id}?purge=true`);
    await b.edit(id, 'Releases go out on Fridays.');
    await b.edit(pinned.id, { pinned: true });
    await syncInTurn(...(first === 'forgetter' ? [a, b, a] : [b, a, b]));
    for (const each of [a, b]) {
      expect(await each.all('/v1/memories')).toMatchObject([
        { state: 'pending', conflictsWith: id, body: 'Releases go out on Fridays.' },
      ]);
    }
  });

  test('dreams on both machines lose no fact, and the wiki drops what either forgot', async () => {
    const { a, b } = await pair();
    const facts = [
      'tests use vitest',
      'tests need a database',
      'tests run in parallel',
      'tests are seeded',
      'tests mock time',
    ];
    const notes = [];
    for (const fact of facts) notes.push(await a.remember(`The ${fact}.`));
    const page = 'projects/shop/wiki/testing.md';
    const lines = notes.map((note) =>
      paragraphLine(page, `Mind this: ${note.body}`, [{ ...note, path: note.path.slice('memory/'.length) }], []),
    );
    write(a.path('memory', page), renderPage(['# Testing', ...lines].join('\n\n')));
    await expect.poll(() => a.all('/v1/pages')).toHaveLength(1);
    await b.remember('The tests mock time.');
    await syncInTurn(a, b, a);
    await Promise.all([a.dream(), b.dream()]);
    await a.forget(notes[0].id);
    await b.forget(notes[1].id);
    await syncInTurn(a, b, a, b);
    expect(await a.bodies()).toEqual(['The tests are seeded.', 'The tests mock time.', 'The tests run in parallel.']);
    expect(carried(a)).toEqual(carried(b));
    expect(Object.keys(carried(a)).join()).toContain('/wiki/');
    expect(Object.values(carried(a)).join()).not.toMatch(/vitest|database/);
  });

  test('a page that was edited by hand on both is kept twice', async () => {
    const { a, b } = await pair();
    const page = 'memory/user/wiki/plans.md';
    write(a.path(page), '# Plans\n');
    await syncInTurn(a, b);
    write(a.path(page), '# Plans\n\nLearn Rust.\n');
    write(b.path(page), '# Plans\n\nLearn Go.\n');
    await syncInTurn(a, b, a);
    expect(Object.values(carried(a)).sort()).toEqual(['# Plans\n\nLearn Go.\n', '# Plans\n\nLearn Rust.\n']);
    expect(await a.warnings()).toMatch(/wiki\/plans\.conflict-\w+\.md/);
  });

  test('erasing a session reaches a version that waits', async () => {
    const { a, b } = await pair();
    const [id] = (await a.teach(RULE, { session: 'erased' })).kept;
    await syncInTurn(a, b);
    await a.edit(id, 'Format the code on save.');
    await b.edit(id, 'Format the code by hand.');
    await syncInTurn(a, b, a);
    expect((await a.pending())[0].evidence).toHaveLength(1);
    await a.delete('/v1/sessions/erased');
    await syncInTurn(a, b);
    for (const each of [a, b]) expect(Object.values(carried(each)).join()).not.toContain('linter');
  });

  test('the quotes of an erased session do not come back with an edit from elsewhere', async () => {
    const { a, b } = await pair();
    const [id] = (await a.teach(RULE, { session: 'erased', at: LONG_AGO })).kept;
    await syncInTurn(a, b);
    await a.delete('/v1/sessions/erased');
    await b.edit(id, 'Format the code on save.');
    await syncInTurn(b, a, b);
    expect(await a.pending()).toMatchObject([{ body: 'Format the code on save.', evidence: [] }]);
    expect(Object.values(carried(b)).join()).not.toContain('linter');
  });
});

describe('one project on two machines', () => {
  const ORIGIN = 'git@example.com:acme/shop.git';

  test('clones in different folders share their notes, and no folder leaves its machine', async () => {
    const { a, b, remote } = await pair();
    const [here, there] = [repository(ORIGIN, 'one'), repository('https://example.com/acme/shop', 'two')];
    await a.remember(RULE, { cwd: here });
    await syncInTurn(a, b);
    expect(await b.context({ cwd: there })).toContain(RULE);
    expect(remote.everything()).not.toContain(here);
  });

  test('two ids for one repository become one, with their sessions', async () => {
    const { a, b } = await pair();
    const [here, there] = [repository(undefined, 'one'), repository(ORIGIN, 'two')];
    const old = (await a.remember('Releases go out on Tuesdays.', { cwd: here })).project;
    await a.teach('The walrus module looks odd today.', { cwd: here });
    await b.teach([RULE, 'The narwhal module looks odd today.'], { cwd: there });
    await syncInTurn(a, b, a);
    git(here, 'remote', 'add', 'origin', ORIGIN);
    await a.context({ cwd: here });
    await syncInTurn(a, b, a);
    for (const [each, cwd, q] of [
      [a, here, 'walrus'],
      [b, there, 'narwhal'],
    ]) {
      expect(await each.bodies({ cwd })).toEqual([RULE, 'Releases go out on Tuesdays.']);
      expect((await each.get('/v1/search', { q, cwd })).hits).toHaveLength(1);
    }
    expect(await a.bodies({ project: old })).toHaveLength(2);
    expect(carried(a)).toEqual(carried(b));
  });

  test('folders with no git remote are linked by hand, even from both sides at once', async () => {
    const remote = bareRemote();
    const [a, b] = [await machine(remote), await machine(remote)];
    const [here, there] = [tempFolder(), tempFolder()];
    const ours = await a.remember('Releases go out on Tuesdays.', { cwd: here });
    const theirs = await b.remember(RULE, { cwd: there });
    await syncInTurn(a, b, a);
    expect((await a.send('POST', '/v1/sync/link', { cwd: here, to: 'nowhere' })).status).toBe(404);
    await a.post('/v1/sync/link', { cwd: here, to: theirs.project });
    await b.post('/v1/sync/link', { cwd: there, to: ours.project });
    await syncInTurn(a, b, a);
    expect(await a.bodies({ cwd: here })).toHaveLength(2);
    expect(await b.bodies({ cwd: there })).toHaveLength(2);
    expect(carried(a)).toEqual(carried(b));
  });
});
