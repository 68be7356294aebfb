import { existsSync, realpathSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Env, Home } from '../config/home.js';
import { PACKAGE_ROOT } from '../util/version.js';
import { shellLine } from './shell-quote.js';

export const BIN_PATH = fileURLToPath(new URL('dist/cli/bin.js', PACKAGE_ROOT));
const HOOK_PATH = fileURLToPath(new URL('dist/agents/dreamd-hook.cjs', PACKAGE_ROOT));

/** Links that a version manager makes for one shell, or that a package manager makes for one run. */
const TEMPORARY_LINK = /multishell|node_modules|^\/(?:tmp|run|var\/folders)\//;

/**
 * Agents run hooks without a version manager's PATH, so Node is named in full. A link to it on the PATH, such as
 * Homebrew's, outlives an upgrade that removes the versioned folder behind it.
 */
export function stableNodePath(env: Env): string {
  // On Windows, execPath may itself lead through the link of one shell.
  const node = realpathSync(process.execPath);
  const links = (env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, node.endsWith('.exe') ? 'node.exe' : 'node'));
  return (
    links.find(
      (link) => isAbsolute(link) && !TEMPORARY_LINK.test(link) && existsSync(link) && realpathSync(link) === node,
    ) ?? node
  );
}

/** The command contains no version number, since Codex asks for approval again whenever a hook's command changes. */
const hookWords = (agent: string, home: Home, env: Env): string[] => [
  stableNodePath(env),
  HOOK_PATH,
  agent,
  '--home',
  home.root,
];

export const hookCommand = (agent: string, home: Home, env: Env): string => shellLine(hookWords(agent, home, env));

export const isOwnHookCommand = (command: unknown): command is string =>
  typeof command === 'string' && command.includes('dreamd-hook.cjs');

/**
 * A stub that loads the plugin from dreamd's folder. An upgrade needs no new `connect`, and uninstalling breaks
 * nothing.
 */
export function pluginScript(agent: string, home: Home, env: Env): string {
  const plugin = new URL(`dist/agents/plugins/${agent}.js`, PACKAGE_ROOT);
  return `// Written by "dreamd connect ${agent}", and removed by "dreamd disconnect ${agent}".
const hook = ${JSON.stringify(hookWords(agent, home, env))};
export default async (host) => {
  const plugin = await import(${JSON.stringify(plugin)}).catch(() => undefined);
  return plugin?.attach(host, hook) ?? {};
};
`;
}

/** The hook command in what `pluginScript` wrote. Undefined for any other text. */
export function hookCommandInPlugin(script: string): string | undefined {
  try {
    const command = shellLine(JSON.parse(/^const hook = (\[.*\]);\r?$/m.exec(script)?.[1] ?? '[]'));
    return isOwnHookCommand(command) ? command : undefined;
  } catch {
    return undefined;
  }
}

export const mcpCommand = (home: Home, env: Env): { command: string; args: string[] } => ({
  command: stableNodePath(env),
  args: [BIN_PATH, 'mcp', '--home', home.root],
});
