import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { fire, inUserHome } from '../support/agents.js';
import {
  cli,
  daemon,
  daemonProcess,
  filesUnder,
  git,
  newHome,
  repository,
  tempFolder,
  write,
} from '../support/daemon.js';
import { claudeFile, codexFile, codexPrompt, codexReply, jsonLines, zstdFrame } from '../support/transcripts.js';

const sessionsOf = async (d) => (await d.all('/v1/sessions')).map(({ id, total }) => `${id} ${total}`).sort();
const turn = (text) => [['event_msg', { type: 'task_started' }], ...codexPrompt(text), ...codexReply('done')];

describe('the watcher', () => {
  test("learns from connected agents' files with no hook, and from no other agent's", async () => {
    const [d, cwd] = [await daemon({ env: { DREAMD_EXTRACT_IDLE: '10ms' } }), repository()];
    for (const agent of ['claude-code', 'gemini']) await cli(d.home, ['connect', agent]);
    write(
      inUserHome(d.home, '.codex/sessions/2026/03/01/rollout-a.jsonl'),
      codexFile({ id: 'codex', cwd }, turn('always use yarn')),
    );
    write(inUserHome(d.home, '.claude/projects/-shop/a.jsonl'), claudeFile('claude', ['always use pnpm'], cwd));
    write(inUserHome(d.home, '.gemini/tmp/shop/.project_root'), cwd);
    write(
      inUserHome(d.home, '.gemini/tmp/shop/chats/session.jsonl'),
      jsonLines([
        { sessionId: 'gemini', projectHash: 'h' },
        { id: 'a', type: 'user', content: 'never force push' },
      ]),
    );
    await expect.poll(() => d.bodies({ cwd, only: 'project' })).toEqual(['always use pnpm', 'never force push']);

    await cli(d.home, ['disconnect', 'claude-code']);
    write(inUserHome(d.home, '.claude/projects/-shop/b.jsonl'), claudeFile('after', ['hello'], cwd));
    appendFileSync(
      inUserHome(d.home, '.gemini/tmp/shop/chats/session.jsonl'),
      jsonLines([{ id: 'b', type: 'user', content: 'more' }]),
    );
    await expect.poll(() => sessionsOf(d)).toEqual(['claude 1', 'gemini 2']);
  });

  test('follows a file that grows, is cut short, is rewritten and is compressed, across a restart', async () => {
    const first = await daemon();
    const path = inUserHome(first.home, '.codex/sessions/2026/03/01/rollout-s.jsonl');
    const file = (...texts) => codexFile({ id: 's' }, texts.flatMap(turn));
    await cli(first.home, ['connect', 'codex']);
    write(path, file('one', 'two').slice(0, -260));
    await expect.poll(() => sessionsOf(first)).toEqual(['s 3']);
    await first.stop();

    write(path, file('one', 'two', 'three'));
    const d = await daemon({ home: first.home });
    await expect.poll(() => sessionsOf(d)).toEqual(['s 6']);
    write(path, file('cut'));
    await expect.poll(() => sessionsOf(d)).toEqual(['s 7']);
    write(path, file('new', 'two', 'three', 'four'));
    await expect.poll(() => sessionsOf(d)).toEqual(['s 10']);
    write(`${path}.zst`, zstdFrame(file('new', 'two', 'three', 'four', 'five')));
    rmSync(path);
    await expect.poll(() => sessionsOf(d)).toEqual(['s 12']);
    expect(await d.warnings()).toBe('');
  });

  test('ten thousand old files cost a few watches, and are left to import', async ({ skip }) => {
    skip(!existsSync('/proc/self/fdinfo'), 'it reads /proc');
    const home = newHome();
    const folder = inUserHome(home, '.claude/projects');
    for (let index = 0; index < 10_000; index++) {
      const path = join(folder, `p${index % 10}`, index % 5 ? `${index}.jsonl` : `${index}/subagents/agent.jsonl`);
      write(path, claudeFile(`old${index}`, ['hello']));
      utimesSync(path, 1e9, 1e9);
    }
    await cli(home, ['connect', 'claude-code']);
    const d = await daemonProcess({ home });
    write(join(folder, 'p9/new.jsonl'), claudeFile('new', ['hello']));
    await expect.poll(() => sessionsOf(d)).toEqual(['new 1']);
    const inotify = () =>
      readdirSync(`/proc/${d.pid}/fdinfo`).flatMap((fd) =>
        existsSync(`/proc/${d.pid}/fdinfo/${fd}`)
          ? (readFileSync(`/proc/${d.pid}/fdinfo/${fd}`, 'utf8').match(/^inotify/gm) ?? [])
          : [],
      );
    await expect.poll(() => inotify().length).toBeGreaterThan(10);
    expect(inotify().length).toBeLessThan(20);
  });

  test('keeps out an excluded project with its worktrees, and a run with DREAMD_DISABLE=1', async () => {
    const [cwd, secret, worktree] = [repository(), repository(), join(tempFolder(), 'tree')];
    git(secret, 'worktree', 'add', worktree);
    const d = await daemon({ env: { DREAMD_AGENTS_EXCLUDE: secret } });
    await d.remember('Always squash', { project: undefined });
    await cli(d.home, ['connect', 'claude-code']);
    const pathOf = (id) => inUserHome(d.home, `.claude/projects/p/${id}.jsonl`);
    const start = (id, where, env) =>
      fire(
        d.home,
        'claude-code',
        { hook_event_name: 'SessionStart', session_id: id, transcript_path: pathOf(id), cwd: where },
        { env },
      );
    expect([(await start('off', cwd, { DREAMD_DISABLE: '1' })).output, (await start('tree', worktree)).output]).toEqual(
      ['', ''],
    );
    for (const [id, where] of [
      ['off', cwd],
      ['secret', join(secret, 'src')],
      ['tree', worktree],
      ['kept', cwd],
    ])
      write(pathOf(id), claudeFile(id, ['hello'], where));
    await expect.poll(() => sessionsOf(d)).toEqual(['kept 1']);
    // This has the watcher read the files that it has noticed, without its usual delay.
    await d.get('/v1/context', { cwd, as: 'claude-code' });
    const { skipped } = JSON.parse(
      (await cli(d.home, ['import', inUserHome(d.home, '.claude/projects'), '--json'])).stdout,
    );
    expect([skipped.length, await sessionsOf(d), await d.warnings()]).toEqual([3, ['kept 1'], '']);
  });
});

describe('import', () => {
  const importing = async (d, ...args) => JSON.parse((await cli(d.home, ['import', ...args, '--json'])).stdout);

  test('reads a history folder, counts what it skips, and carries on where it stopped', async () => {
    const [d, folder, cwd] = [await daemon(), tempFolder(), repository()];
    write(join(folder, 'a/one.jsonl'), `${claudeFile('one', ['always use pnpm', { type: 'hologram' }], cwd)}broken\n`);
    write(join(folder, 'settings.json'), '{"theme": "dark"}');
    const slug = cwd.slice(1).replace(/\W/g, '-');
    const cursorLine = (text) => jsonLines([{ role: 'user', message: { content: [{ type: 'text', text }] } }]);
    write(join(folder, `projects/${slug}/agent-transcripts/two/two.jsonl`), cursorLine('never force push'));
    write(join(folder, `projects/${slug}/agent-transcripts/two/subagents/three.jsonl`), cursorLine('always use yarn'));
    write(
      join(cwd, '.aider.chat.history.md'),
      '# aider chat started at 2026-03-01 10:00:00\n\n#### always pin versions  \n',
    );
    expect((await cli(d.home, ['import', folder, cwd])).stdout).toMatch(
      /Read 4 files: 4 new messages.*1 skipped, 0 failed.\n.*1 line skipped and 1 record of unknown/,
    );
    expect(await d.bodies({ cwd, only: 'project' })).toEqual([
      'always pin versions',
      'always use pnpm',
      'never force push',
    ]);

    appendFileSync(join(folder, 'a/one.jsonl'), claudeFile('one', [{ content: 'more', uuid: 'later' }]));
    expect(await importing(d, folder)).toMatchObject({
      added: 1,
      unchanged: 2,
      imported: [{ skippedCount: 0 }],
      skipped: [{}],
    });
    expect((await cli(d.home, ['import', join(folder, 'settings.json')])).code).toBe(1);
  });

  test("copies agents' own memory as observations, leaves it untouched, and does not bring back what was forgotten", async () => {
    const [d, folder, cwd] = [await daemon(), tempFolder(), repository()];
    write(join(folder, 'projects/-x/s.jsonl'), claudeFile('s', ['hello'], cwd));
    write(
      join(folder, 'projects/-x/memory/MEMORY.md'),
      '# Memory\n- [Mocks](mocks.md) - no mocks\n\n## Build\nThe build needs 8 GB.\n',
    );
    write(
      join(folder, 'projects/-x/memory/mocks.md'),
      '---\nname: mocks\ndescription: no mocks\ntype: feedback\n---\nDo not mock the database.\n',
    );
    write(
      join(folder, 'memories/MEMORY.md'),
      `# Task Group: shop\napplies_to: cwd=${cwd}; always\n## Task 1\nSeeds are slow.\n# Task Group: general\nLikes short answers.\n`,
    );
    write(join(folder, 'memories/raw_memories.md'), 'raw');
    const before = filesUnder(folder);
    expect(await importing(d, folder)).toMatchObject({ memories: 4, skipped: [{}], failed: [] });
    expect(filesUnder(folder)).toEqual(before);
    expect(await d.bodies({ only: 'user' })).toEqual([expect.stringContaining('short answers')]);
    expect(await d.context({ cwd })).toMatch(/## Lessons \(agents' observations[\s\S]*Do not mock the database/);

    const [mocks] = await d
      .all('/v1/memories', { type: 'feedback' })
      .then((all) => all.filter(({ name }) => name === 'mocks'));
    await d.delete(`/v1/memories/${mocks.id}`);
    expect((await importing(d, folder)).memories).toBe(0);
    expect(await d.bodies({ cwd })).toHaveLength(3);
  });
});
