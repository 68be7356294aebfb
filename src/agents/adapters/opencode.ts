import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Env } from '../../config/home.js';
import { mcpCommand, pluginScript } from '../launch.js';
import { databaseOf } from '../plugins/opencode.js';
import type { AgentAdapter } from './adapter.js';
import { folderFrom, pluginResult, serverEntry } from './common.js';
import { allIn, foldersInCheckout } from './instruction-paths.js';

const folder = (env: Env): string => join(folderFrom(env.XDG_CONFIG_HOME, '~/.config', env), 'opencode');

export const opencode: AgentAdapter = {
  program: 'opencode',
  folder,
  history: (env) => [databaseOf(env)],
  events: ['SessionStart', 'UserPromptSubmit', 'Stop', 'PreCompact', 'SessionEnd', 'PostToolUse'],
  hooks: (home, env) => ({
    path: join(folder(env), 'plugins', 'dreamd.js'),
    content: pluginScript('opencode', home, env),
  }),
  server(home, env) {
    const path = join(folder(env), 'opencode.json');
    const { command, args } = mcpCommand(home, env);
    return {
      path: existsSync(`${path}c`) ? `${path}c` : path,
      entries: [serverEntry({ type: 'local', command: [command, ...args], enabled: true }, 'mcp')],
    };
  },
  // The plugin holds the text, and adds it to the system prompt of each request.
  context: { servedAt: 'start', maxBytes: 200_000, survivesResume: false, compaction: 'kept' },
  instructionFiles: (cwd, env) => [
    ...allIn([folder(env)], 'AGENTS.md'),
    ...allIn(foldersInCheckout(cwd), 'AGENTS.md').slice(-1),
  ],
  commandResult: pluginResult,
};
