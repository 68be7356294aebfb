import { join } from 'node:path';
import type { Env } from '../../config/home.js';
import { mcpCommand, pluginScript } from '../launch.js';
import type { AgentAdapter } from './adapter.js';
import { folderFrom, pluginResult, serverEntry } from './common.js';
import { firstIn, foldersAbove } from './instruction-paths.js';

const folder = (env: Env): string => folderFrom(env.PI_CODING_AGENT_DIR, '~/.pi/agent', env);
const sessions = (env: Env): string => join(folder(env), 'sessions');

/** It has no `program`, since `pi` is also the name of unrelated programs. */
export const pi: AgentAdapter = {
  folder,
  history: (env) => [sessions(env)],
  transcripts: { root: sessions, folders: /^[^/]+$/, files: /^[^/]+\/[^/]+\.jsonl$/ },
  events: ['SessionStart', 'UserPromptSubmit', 'Stop', 'PreCompact', 'SessionEnd', 'PostToolUse', 'PostToolUseFailure'],
  hooks: (home, env) => ({
    path: join(folder(env), 'extensions', 'dreamd.js'),
    content: pluginScript('pi', home, env),
  }),
  server: (home, env) => ({
    path: join(folder(env), 'mcp.json'),
    // Otherwise the model has to search for the tools before it can call them.
    entries: [serverEntry({ ...mcpCommand(home, env), exposure: 'direct' })],
  }),
  context: { servedAt: 'prompt', maxBytes: 200_000, survivesResume: true, compaction: 'dropped' },
  instructionFiles: (cwd, env) =>
    firstIn([folder(env), ...foldersAbove(cwd)], 'AGENTS.override.md', 'AGENTS.md', 'CLAUDE.md'),
  commandResult: pluginResult,
};
