import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { shellLine } from '../../src/agents/shell-quote.js';
import { inUserHome, readJson } from '../support/agents.js';
import { BIN, cli, daemonProcess, envFor, newHome, ROOT, run, tempFolder } from '../support/daemon.js';
import { asPlatform, findProgram } from '../support/environment.js';

const HOOK_FILES = {
  'claude-code': '.claude/settings.json',
  codex: '.codex/hooks.json',
  gemini: '.gemini/settings.json',
};
const hookOf = (home, agent) => readJson(inUserHome(home, HOOK_FILES[agent])).hooks.SessionStart[0].hooks[0];
const connectOnWindows = (home, agent) =>
  run(process.execPath, [...asPlatform('win32'), BIN, 'connect', agent], { env: envFor(home) });

test('on POSIX the hook stays as Codex has approved it', async () => {
  const home = join(tempFolder(), "it's mine");
  await cli(home, ['connect', 'codex'], { env: { PATH: '' } });
  const program = shellLine([process.execPath, join(ROOT, 'dist/agents/dreamd-hook.cjs')]);
  expect(hookOf(home, 'codex')).toEqual({
    type: 'command',
    command: `${program} codex --home '${home.replace("'", "'\\''")}'`,
    timeout: 3,
  });
});

test('on Windows a quoted program gets the call operator, and nothing in a path is expanded', () => {
  const words = ['C:\\Program Files\\nodejs\\node.exe', 'codex', '--home', "C:\\Users\\O'Neil’s $a,b\\.dreamd"];
  expect(shellLine(words, 'win32')).toBe(
    "& 'C:\\Program Files\\nodejs\\node.exe' codex --home 'C:\\Users\\O''Neil’’s $a,b\\.dreamd'",
  );
  expect(shellLine(['dreamd', 'import', 'C:\\a'], 'win32')).toBe("dreamd import 'C:\\a'");
});

test('on Windows, Claude Code is told to run the hook in PowerShell, as the others do anyway', async () => {
  const home = newHome();
  for (const agent of Object.keys(HOOK_FILES)) await connectOnWindows(home, agent);
  expect(Object.keys(HOOK_FILES).map((agent) => [hookOf(home, agent).command[0], hookOf(home, agent).shell])).toEqual([
    ['&', 'powershell'],
    ['&', undefined],
    ['&', undefined],
  ]);
});

test('PowerShell runs the command for Windows, whatever the path of the home', async ({ skip }) => {
  skip(!findProgram('pwsh'), 'PowerShell is not installed');
  const d = await daemonProcess({ home: join(tempFolder(), "it's ‘my’ $home `a;b") });
  await d.remember('Always squash', { project: undefined });
  await connectOnWindows(d.home, 'gemini');
  const { stdout } = spawnSync(
    'pwsh',
    ['-NoProfile', '-NonInteractive', '-Command', hookOf(d.home, 'gemini').command],
    {
      env: envFor(newHome(), {
        DOTNET_ROOT: process.env.DOTNET_ROOT,
        POWERSHELL_TELEMETRY_OPTOUT: '1',
        POWERSHELL_UPDATECHECK: 'Off',
      }),
      input: JSON.stringify({ hook_event_name: 'BeforeAgent', session_id: 's', prompt: 'hello' }),
      encoding: 'utf8',
    },
  );
  expect(stdout).toContain('Always squash');
});
