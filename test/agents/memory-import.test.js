import { mkdirSync, renameSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { describe, expect, test } from 'vitest';
import { digest } from '../../src/util/ids.js';
import { daemon, repository, tempFolder, write } from '../support/daemon.js';
import { claudeFile } from '../support/transcripts.js';

const [MARCH, JUNE] = ['2025-03-01T10:00:00.000Z', '2025-06-01T10:00:00.000Z'];

async function setUp({ agent = 'claude', env } = {}) {
  const [d, root, cwd] = [await daemon({ env }), tempFolder(), repository()];
  const project = join(root, 'projects', cwd.replace(/[^A-Za-z0-9]/g, '-'));
  const folder = agent === 'claude' ? join(project, 'memory') : join(root, 'memories');
  const load = async (name = 'MEMORY.md') =>
    (await d.post('/v1/memories/import', { path: join(folder, name) })).memories;
  function save(text, { name = 'MEMORY.md', at = MARCH } = {}) {
    write(join(folder, name), text);
    utimesSync(join(folder, name), new Date(at), new Date(at));
    return load(name);
  }
  const notes = async () => Object.fromEntries((await d.all('/v1/memories')).map((note) => [note.body, note]));
  const ages = async () => Object.fromEntries(Object.values(await notes()).map(({ body, saidAt }) => [body, saidAt]));
  return { d, cwd, project, folder, load, save, notes, ages };
}

describe('the text of a copied note', () => {
  test.each([
    ['backticks', '```sh\n# install first\nnpm ci\n## then\nnpm test\n```'],
    ['tildes', '~~~\n# install first\n```\n# still code\n~~~'],
    ['a longer fence around a shorter one', '````md\n```\n# one\n```\n# two\n````'],
    ['a fence in a list', '- ```sh\n# install first\n  ```'],
    ['a line that looks like an index', '```md\n- [Mocks](mocks.md) - an example\n```'],
    ['links to documents', '- [The runbook](docs/release.md) comes first\n- [Style](https://example.com/style.md) too'],
  ])('is whole with %s', async (_, text) => {
    const { d, save } = await setUp();
    const sections = [
      `## Build\n${text}\nThat is all.`,
      '## Deploy\nOn Tuesdays, with ```make ship```.',
      '## Logs\nIn S3.',
    ];
    await save(`\uFEFF# Memory\n- [Mocks](mocks.md) - no mocks\n\n${sections.join('\n\n')}\n`.replaceAll('\n', '\r\n'));
    expect(await d.bodies()).toEqual(sections);
  });

  test('keeps a list of links in a file that is no index', async () => {
    const { d, save } = await setUp();
    await save('## Reading\n- [Design](design.md) explains the queue', { name: 'reading.md' });
    expect(await d.bodies()).toEqual(['## Reading\n- [Design](design.md) explains the queue']);
  });
});

describe('importing again', () => {
  test('follows sections that are renamed, edited, moved and removed, and only new text is new', async () => {
    const { d, save, load, notes, ages } = await setUp();
    await save('## Build\nNeeds 8 GB.\n## Tip\nUse make.\n## Seeds\nAre slow.\n## CI\nIs Jenkins.\n## Old\nGone soon.');
    const { id } = (await notes())['## Build\nNeeds 8 GB.'];
    const changed =
      '## Tip\nUse ccache.\n## Tip\nUse make.\n## Building\nNeeds 8 GB.\n## Seeds\nAre fast.\n## Pipeline\nIs Buildkite.';
    await save(changed, { at: JUNE });
    expect(await ages()).toEqual({
      '## Building\nNeeds 8 GB.': MARCH,
      '## Tip\nUse make.': MARCH,
      '## Tip\nUse ccache.': JUNE,
      '## Seeds\nAre fast.': JUNE,
      '## Pipeline\nIs Buildkite.': JUNE,
    });
    expect([(await notes())['## Building\nNeeds 8 GB.'].id, await load()]).toEqual([id, 0]);

    await save(`${changed}\n## Build\nHas a new section.\n## Old\nGone soon.`, { at: JUNE });
    expect(await d.bodies()).toHaveLength(7);
  });

  test('leaves what a person forgot, edited, pinned or undid, whatever becomes of the section', async () => {
    const { d, save, load, notes } = await setUp();
    await save('## A\nForgotten text.\n## B\nEdited text.\n## C\nPinned text.\n## D\nRestored text.');
    const [a, b, c] = Object.values(await notes()).sort((one, other) => one.body.localeCompare(other.body));
    await d.delete(`/v1/memories/${a.id}`);
    await d.patch(`/v1/memories/${b.id}`, { body: 'My own text.' });
    await d.patch(`/v1/memories/${c.id}`, { pinned: true });
    await save('## A2\nForgotten text.\n## B2\nEdited text.', { at: JUNE });
    await d.post(`/v1/changes/${(await d.get('/v1/changes')).items[0].id}/revert`);
    await load();
    await save('## A\nForgotten text.', { name: 'copy.md' });
    expect(await d.bodies()).toEqual(['## C\nPinned text.', '## D\nRestored text.', 'My own text.']);
  });

  test('knows a file under a new name, and through a link to its folder', async () => {
    const { d, project, folder, save, load, ages } = await setUp();
    await save('---\nname: mocks\n---\nDo not mock the database.', { name: 'mocks.md' });
    renameSync(join(folder, 'mocks.md'), join(folder, 'testing.md'));
    await save('---\nname: testing\n---\nDo not mock the database.', { name: 'testing.md', at: JUNE });
    const link = join(tempFolder(), 'projects');
    symlinkSync(join(project, '..'), link);
    const path = join(folder, 'testing.md').replace(join(project, '..'), link);
    expect([await load('testing.md'), await d.post('/v1/memories/import', { path })]).toEqual([0, { memories: 0 }]);
    expect([await ages(), await d.all('/v1/memories')]).toMatchObject([
      { 'Do not mock the database.': MARCH },
      [{ name: 'testing' }],
    ]);
  });

  test('mends the pieces and the stale sections that an earlier version left', async () => {
    const { d, folder, save, notes } = await setUp();
    await save('## Build\nRun this:\n## install first\nnpm ci\n## Old name\nSeeds are slow.');
    const keptNoRecord = new Sqlite(d.path('dreamd.db'));
    expect(keptNoRecord.prepare("DELETE FROM state WHERE key LIKE 'imported %'").run().changes).toBe(1);
    keptNoRecord.close();
    const sections = ['## Build\nRun this:\n```\n## install first\nnpm ci\n```', '## New name\nSeeds are slow.'];
    await save(sections.join('\n'));
    expect(await d.bodies()).toEqual(sections);
    expect((await notes())[sections[0]].id).toBe(`i${digest(`${join(folder, 'MEMORY.md')}\nBuild\n1`, 12)}`);
  });
});

test('a note is as old as its front matter says, or else as its file, and is never from the future', async () => {
  const { save, ages } = await setUp();
  await save(`---\nname: a\nmetadata:\n  modified: ${MARCH}\n---\nDated.`, { name: 'a.md', at: JUNE });
  await save('---\nname: b\n---\nAhead.', { name: 'b.md', at: '2062-01-01T00:00:00Z' });
  await save('---\nname: c\n---\nNewer.', { name: 'c.md', at: JUNE });
  await save('---\nname: c\n---\nPut back.', { name: 'c.md' });
  expect(await ages()).toEqual({
    'Dated.': MARCH,
    'Ahead.': expect.toSatisfy((time) => Date.parse(time) <= Date.now()),
    'Put back.': MARCH,
  });
});

describe('the scope of a copied note', () => {
  const inProject = (d, cwd) => d.bodies({ cwd, only: 'project' });

  test("is the project that Claude Code's folder is named after, though a session there began elsewhere", async () => {
    const { d, cwd, project, save } = await setUp();
    write(join(project, 'a.jsonl'), claudeFile('a', ['hello'], repository()));
    await save('## Build\nPass cwd=/srv to the runner.');
    expect(await inProject(d, cwd)).toHaveLength(1);
  });

  test("is what Codex's `applies_to` names, and follows it", async () => {
    const { d, cwd, save } = await setUp({ agent: 'codex' });
    const [spaced, own] = [repository(undefined, 'my shop'), d.path('../code')];
    mkdirSync(own);
    const group = (name, folder) =>
      `# Task Group: ${name}\nscope: runs with cwd=/srv\napplies_to: cwd=${folder}; reuse_rule=always\n## Task 1\nOf ${name}.`;
    await save(`v1\n${group('shop', `${spaced} and its worktrees`)}`);
    expect(await inProject(d, spaced)).toEqual([expect.stringContaining('Of shop.')]);
    await save([group('shop', cwd), group('own', '~/code'), group('all', 'any checkout')].join('\n'));
    const scopes = [await inProject(d, spaced), await inProject(d, cwd), await inProject(d, own)];
    expect([...scopes, await d.bodies({ only: 'user' })].map((bodies) => bodies.map((body) => body.slice(-5)))).toEqual(
      [[], ['shop.'], [' own.'], [' all.']],
    );
  });

  test('keeps out an excluded project alone', async () => {
    const secret = repository();
    const { d, save } = await setUp({ agent: 'codex', env: { DREAMD_AGENTS_EXCLUDE: secret } });
    await save(`# Task Group: a\napplies_to: cwd=${secret}\n# Task Group: b\nLikes short answers.`);
    expect(await d.bodies()).toEqual(['# Task Group: b\nLikes short answers.']);
  });
});
