import { betaMemoryTool } from '@anthropic-ai/sdk/helpers/beta/memory';
import { describe, expect, test } from 'vitest';
import { connect, DreamdError, memoryToolHandlers } from '../../src/client/index.js';
import { daemon, newHome } from '../support/daemon.js';

test('the client finds a daemon by its home or its address, and throws errors with their codes', async () => {
  const d = await daemon();
  const { id } = await (await connect({ home: d.home })).call('memories.create', { body: 'Always squash' });
  const client = await connect({ url: d.url, token: d.token });
  expect((await client.call('context.get', {})).included).toEqual([id]);
  await expect(client.call('memories.get', { id: 'nope' })).rejects.toMatchObject({ code: 'not_found' });
  await expect((await connect({ url: d.url, token: 'wrong' })).call('status.get', {})).rejects.toMatchObject({
    code: 'unauthorized',
  });
  await expect(connect({ home: newHome() })).rejects.toBeInstanceOf(DreamdError);
});

describe("Anthropic's memory tool", () => {
  async function setUp() {
    const d = await daemon();
    const client = await connect({ home: d.home });
    const toolFor = (scope) => {
      const tool = betaMemoryTool(memoryToolHandlers(client, scope));
      return (command, input) => tool.run({ command, ...input });
    };
    return { d, toolFor, run: toolFor({ project: 'shop' }) };
  }

  test('runs all six commands on the journaled store', async () => {
    const { d, run } = await setUp();
    const path = '/memories/plans/today.md';
    await run('create', { path, file_text: 'one\nthree tomorrow\n' });
    await run('insert', { path, insert_line: 1, insert_text: 'two\n' });
    await run('str_replace', { path, old_str: 'one', new_str: '$& 1' });
    await run('rename', { old_path: '/memories/plans', new_path: '/memories/done' });
    await d.dream();
    expect(await run('view', { path: '/memories' })).toMatch(/\t\/memories\/done\/today.md$/);
    expect(await run('view', { path: '/memories/done/today.md' })).toMatch(
      /\n +1\t\$& 1\n +2\ttwo\n +3\tthree tomorrow$/,
    );
    expect(await run('view', { path: '/memories/done/today.md', view_range: [2, 2] })).toMatch(/:\n +2\ttwo$/);
    expect(await d.context()).toContain('observation');

    await run('delete', { path: '/memories/done' });
    const { items } = await d.get('/v1/changes');
    expect([items.map(({ cause }) => cause), await d.bodies()]).toEqual([Array(5).fill('agent'), []]);
    await d.post(`/v1/changes/${items[0].id}/revert`);
    expect(await run('view', { path: '/memories/done' })).toContain('today.md');
  });

  test("takes what the SDK's own handler takes: no new_str, and a range from 0", async () => {
    const { run } = await setUp();
    const path = '/memories/a.md';
    await run('create', { path, file_text: 'one two' });
    await run('str_replace', { path, old_str: ' two' });
    expect(await run('view', { path, view_range: [0, -1] })).toMatch(/:\n +1\tone$/);
    await expect(run('str_replace', { path, old_str: 'one' })).rejects.toThrow('would leave /memories/a.md empty');
  });

  test('is confined to its scope, and refuses what is unclear', async () => {
    const { d, run, toolFor } = await setUp();
    await run('create', { path: '/memories/a.md', file_text: 'x x' });
    await run('create', { path: '/memories/b.md', file_text: 'y' });
    const theirs = `/memories/notes/${(await d.remember('Always squash')).id}.md`;
    const before = d.memoryFiles();
    const refused = [
      ...[
        '/etc/passwd',
        '/memories/../token',
        '/memories/%2e%2e/x',
        '/memories\\..\\x',
        '/memoriesx/a',
        '/memories',
        '/memories/a.md/b',
      ].map((path) => ['create', { path, file_text: 'x' }]),
      ['str_replace', { path: '/memories/a.md', old_str: 'x', new_str: 'y' }],
      ['insert', { path: '/memories/a.md', insert_line: 9, insert_text: 'y' }],
      ['rename', { old_path: '/memories/a.md', new_path: '/memories/b.md' }],
      ['delete', { path: '/memories' }],
      ['delete', { path: '/memories/notes' }],
      ['create', { path: theirs, file_text: 'Never squash' }],
      ['str_replace', { path: theirs, old_str: 'Always', new_str: 'Never' }],
      ['rename', { old_path: theirs, new_path: '/memories/mine.md' }],
    ];
    for (const [command, input] of refused)
      await expect(run(command, input), JSON.stringify(input)).rejects.toBeInstanceOf(DreamdError);
    expect(d.memoryFiles()).toEqual(before);
    expect(await run('view', { path: theirs })).toContain('Always squash');
    for (const scope of [{ project: 'other' }, { project: 'shop', subagent: 'helper' }, {}])
      expect(await toolFor(scope)('view', { path: '/memories' })).not.toContain('.md');
  });
});
