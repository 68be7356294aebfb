import { appendFileSync, chmodSync, existsSync, lstatSync, readFileSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parse } from 'jsonc-parser';
import { describe, expect, test } from 'vitest';
import { AGENTS } from '../../src/agents/adapters/index.js';
import { fire, inUserHome, readJson } from '../support/agents.js';
import { cli, daemon, filesUnder, newHome, run, tempFolder, write } from '../support/daemon.js';

const COMMENTED =
  '\uFEFF{\r\n\t// mine\r\n\t"theme": "dark", // why\r\n\t"hooks": {"SessionEnd": [{"hooks": [{"type": "command", "command": "say bye"}]}]},\r\n\t"mcpServers": {"other": {"command": "o"}} /* last */\r\n}\r\n';
const TOML = '# mine\nmodel = "o9" # why\n\n[mcp_servers.other]\ncommand = "o"\n';
const EXISTING = {
  '.claude/settings.json': COMMENTED,
  '.claude.json': '{"projects":{},"mcpServers":{}}',
  '.codex/config.toml': TOML,
  '.gemini/settings.json': COMMENTED,
  '.config/opencode/opencode.jsonc': '// only a comment\n',
};

function homeWith(files = EXISTING) {
  const home = newHome();
  for (const [path, content] of Object.entries(files)) write(inUserHome(home, path), content);
  return home;
}

const agentFiles = (home) =>
  Object.fromEntries(Object.entries(filesUnder(dirname(home))).filter(([path]) => !/^\.dreamd\/|\.bak$/.test(path)));

describe('connect', () => {
  test.each(AGENTS)(
    '%s: a dry run and a second run change nothing, and disconnect gives every byte back',
    async (agent) => {
      const home = homeWith();
      const before = filesUnder(dirname(home));
      expect((await cli(home, ['connect', agent, '--dry-run'])).stdout).toContain('Would');
      expect(filesUnder(dirname(home))).toEqual(before);

      expect((await cli(home, ['connect', agent])).code).toBe(0);
      const connected = filesUnder(dirname(home));
      expect(Object.values(agentFiles(home)).join()).toContain('"mcp"');
      expect((await cli(home, ['connect', agent])).stdout).toContain('Nothing to change');
      expect(filesUnder(dirname(home))).toEqual(connected);

      await cli(home, ['disconnect', agent]);
      expect(agentFiles(home)).toEqual(before);
    },
  );

  test('keeps comments and other settings, also when the user edits the file before disconnecting', async () => {
    const home = homeWith();
    const [json, toml] = ['.gemini/settings.json', '.codex/config.toml'].map((path) => inUserHome(home, path));
    const { changes } = JSON.parse((await cli(home, ['connect', 'gemini', '--json'])).stdout);
    await cli(home, ['connect', 'codex']);
    expect(readFileSync(changes[0].backup, 'utf8')).toBe(COMMENTED);
    write(json, readFileSync(json, 'utf8').replace('dark', 'light'));
    appendFileSync(toml, '\n[tui]\nwide = true\n');
    for (const agent of ['gemini', 'codex']) await cli(home, ['disconnect', agent]);

    const text = readFileSync(json, 'utf8');
    expect(parse(text.slice(1))).toEqual({ ...parse(COMMENTED.slice(1)), theme: 'light' });
    expect(text).toMatch(/^\uFEFF\{\r\n\t\/\/ mine\r\n.*\/\/ why[\s\S]*\/\* last \*\//);
    expect(readFileSync(toml, 'utf8')).toBe(`${TOML}\n[tui]\nwide = true\n`);
  });

  test.each([
    ['claude-code', '.claude.json', '{"a": '],
    ['claude-code', '.claude/settings.json', '{"hooks": []}'],
    ['codex', '.codex/config.toml', 'model = '],
    ['gemini', '.gemini/settings.json', '[1]'],
    ['pi', '.pi/agent/extensions/dreamd.js', 'export default () => {};'],
  ])('%s: refuses %s holding %j, and touches no file', async (agent, path, content) => {
    const home = homeWith({ [path]: content });
    expect(await cli(home, ['connect', agent])).toMatchObject({ code: 1, stderr: expect.stringContaining(path) });
    expect(filesUnder(dirname(home))).toEqual({ [path]: content });
  });

  test("leaves Cursor's file version to the hooks that the user has added since", async () => {
    const home = newHome();
    await cli(home, ['connect', 'cursor']);
    const path = inUserHome(home, '.cursor/hooks.json');
    const config = readJson(path);
    config.hooks.stop.push({ command: 'say done' });
    write(path, JSON.stringify(config));
    await cli(home, ['disconnect', 'cursor']);
    expect(readJson(path)).toEqual({ version: 1, hooks: { stop: [{ command: 'say done' }] } });
  });

  test('a plugin does nothing once dreamd is gone', async () => {
    const home = newHome();
    await cli(home, ['connect', 'opencode']);
    const script = readFileSync(inUserHome(home, '.config/opencode/plugins/dreamd.js'), 'utf8');
    const hooksOf = async (text, name) => {
      write(inUserHome(home, name), text);
      const load = `import('./${name}').then((plugin) => plugin.default({})).then((hooks) => console.log(Object.keys(hooks).length))`;
      return (await run(process.execPath, ['-e', load], { cwd: dirname(home), env: {} })).stdout;
    };
    expect([
      await hooksOf(script, 'here.mjs'),
      await hooksOf(script.replaceAll('/dist/', '/gone/'), 'gone.mjs'),
    ]).toEqual(['5\n', '0\n']);
  });

  test('writes through a link, and keeps the mode', async () => {
    const home = homeWith({ 'dotfiles/mcp.json': '{}', '.cursor/keep': '' });
    const [link, target] = ['.cursor/mcp.json', 'dotfiles/mcp.json'].map((path) => inUserHome(home, path));
    symlinkSync(target, link);
    chmodSync(target, 0o640);
    await cli(home, ['connect', 'cursor']);
    expect([
      lstatSync(link).isSymbolicLink(),
      statSync(target).mode & 0o777,
      Object.keys(readJson(target).mcpServers),
    ]).toEqual([true, 0o640, ['dreamd']]);
  });

  test('keeps a link to a file that is not there yet, and so does disconnect', async () => {
    const home = homeWith({ 'dotfiles/keep': '', '.cursor/keep': '' });
    const [link, target] = ['.cursor/mcp.json', 'dotfiles/mcp.json'].map((path) => inUserHome(home, path));
    symlinkSync('../dotfiles/mcp.json', link);
    await cli(home, ['connect', 'cursor']);
    expect(Object.keys(readJson(target).mcpServers)).toEqual(['dreamd']);
    await cli(home, ['disconnect', 'cursor']);
    expect([lstatSync(link).isSymbolicLink(), existsSync(target)]).toEqual([true, false]);
  });

  test("the hook's command survives spaces, quotes and a bare PATH", async () => {
    const home = join(tempFolder(), `it's "my" $home`);
    const d = await daemon({ home });
    await d.remember('Always squash', { project: undefined });
    await cli(home, ['connect', 'claude-code']);
    const { command } = readJson(inUserHome(home, '.claude/settings.json')).hooks.SessionStart[0].hooks[0];
    const { stdout } = await run('/bin/sh', ['-c', `echo '{"hook_event_name":"SessionStart"}' | ${command}`], {
      env: { PATH: '/nowhere' },
    });
    expect(stdout).toContain('Always squash');
  });
});

describe('doctor', () => {
  async function problems(home) {
    const { code, stdout } = await cli(home, ['doctor', '--json']);
    const failed = JSON.parse(stdout)
      .checks.filter((check) => check.fix)
      .map(({ subject, finding, fix }) => `${subject}: ${finding} -> ${fix}`);
    expect(code).toBe(failed.length > 0 ? 1 : 0);
    return failed;
  }

  test('says when hooks last fired, and notices a stale path that connect then mends', async () => {
    const { home } = await daemon();
    await cli(home, ['connect', 'claude-code']);
    await fire(home, 'claude-code', { hook_event_name: 'Stop' });
    expect((await cli(home, ['doctor'])).stdout).toMatch(/claude-code +hooks last fired at 2.*\(Stop\)/);
    expect(await problems(home)).toEqual([]);

    const settings = inUserHome(home, '.claude/settings.json');
    write(settings, readFileSync(settings, 'utf8').replaceAll('"command": "/', '"command": "/gone/'));
    expect(await problems(home)).toEqual([expect.stringMatching(/stale.*-> dreamd connect claude-code/)]);
    await cli(home, ['connect', 'claude-code']);
    expect([await problems(home), readJson(settings).hooks.Stop.length]).toEqual([[], 1]);
  });

  test("connect leaves Codex's approval to the user, and doctor notices when it is missing or out of date", async () => {
    const home = newHome();
    expect((await cli(home, ['connect', 'codex'])).stdout).toContain('/hooks');
    const [toml, hooks] = ['.codex/config.toml', '.codex/hooks.json'].map((path) => inUserHome(home, path));
    expect(readFileSync(toml, 'utf8')).not.toContain('trusted_hash');
    expect(await problems(home)).toEqual([expect.stringMatching(/not yet approved.*\/hooks/)]);

    for (const event of [
      'session_start',
      'user_prompt_submit',
      'subagent_start',
      'stop',
      'pre_compact',
      'session_end',
      'post_tool_use',
    ]) {
      appendFileSync(toml, `\n[hooks.state."${hooks}:${event}:0:0"]\ntrusted_hash = "sha256:${event}"\n`);
    }
    expect(await problems(home)).toEqual([]);
    write(hooks, readFileSync(hooks, 'utf8').replaceAll('"command": "/', '"command": "/gone/'));
    await cli(home, ['connect', 'codex']);
    expect(await problems(home)).toEqual([expect.stringContaining('not yet approved')]);
  });

  test('says that a connection predates these hooks, and connecting again costs Codex only the new approval', async () => {
    const home = newHome();
    for (const agent of ['codex', 'pi']) await cli(home, ['connect', agent]);
    const [hooks, toml] = ['.codex/hooks.json', '.codex/config.toml'].map((path) => inUserHome(home, path));
    const { PostToolUse: _, ...older } = readJson(hooks).hooks;
    write(hooks, JSON.stringify({ hooks: older }));
    for (const event of Object.keys(older).map((name) => name.replace(/\B[A-Z]/g, '_$&').toLowerCase()))
      appendFileSync(toml, `\n[hooks.state."${hooks}:${event}:0:0"]\ntrusted_hash = "sha256:${event}"\n`);
    rmSync(inUserHome(home, '.pi/agent/extensions/dreamd.js'));
    expect(await problems(home)).toEqual(
      [/^codex: hooks are missing/, /^pi: hooks are missing/].map((pattern) => expect.stringMatching(pattern)),
    );

    const record = join(home, 'connections.json');
    write(
      record,
      JSON.stringify(readJson(record), (key, value) => (key === 'events' ? undefined : value)),
    );
    expect(await problems(home)).toEqual(
      [/^codex: .*predates.*: PostToolUse -> dreamd connect codex/, /^pi: .*predates/].map((pattern) =>
        expect.stringMatching(pattern),
      ),
    );
    for (const agent of ['codex', 'pi']) await cli(home, ['connect', agent]);
    expect(await problems(home)).toEqual([expect.stringContaining('not yet approved: PostToolUse ->')]);
  });

  test('notices a session in which no hook ran, and what waits in the spool', async () => {
    const home = newHome();
    await cli(home, ['connect', 'gemini']);
    await cli(home, ['stop']);
    write(inUserHome(home, '.gemini/tmp/shop/chats/session.jsonl'), '');
    await fire(home, 'codex', { hook_event_name: 'Stop', transcript_path: '/somewhere.jsonl' });
    expect(await problems(home)).toEqual(
      [/stopped.*dreamd start/, /1 hand-over/, /gemini: no hook has fired.*trust/].map((pattern) =>
        expect.stringMatching(pattern),
      ),
    );
  });

  test('reports a failed hook once, under its agent', async () => {
    const d = await daemon();
    await cli(d.home, ['connect', 'claude-code']);
    await fire(d.home, 'claude-code', 'not json');
    expect(await d.warnings()).toContain('no event came on stdin');
    expect(await problems(d.home)).toEqual([expect.stringMatching(/^claude-code: .*no event came on stdin/)]);
  });

  test('still runs when the SQLite binding does not load', async () => {
    const home = newHome();
    const { stdout } = await cli(home, ['doctor'], { env: { NODE_OPTIONS: '--no-addons' } });
    expect(stdout).toMatch(/FIX node .*\n.*npm rebuild better-sqlite3[\s\S]*claude-code +not connected/);
    expect(existsSync(home)).toBe(false);
  });
});
