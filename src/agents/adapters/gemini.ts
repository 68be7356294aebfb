import { join } from 'node:path';
import type { Env } from '../../config/home.js';
import { reportsFailure } from '../../ingest/tool-use.js';
import { asObject } from '../../util/json.js';
import { hookCommand, mcpCommand } from '../launch.js';
import type { AgentAdapter } from './adapter.js';
import { folderFrom, HOOK_TIMEOUT_SECONDS, hookEntries, joinedText, serverEntry } from './common.js';
import { allIn, foldersInCheckout } from './instruction-paths.js';

/** Not PreCompress: it fires before every model request, and compression takes nothing out of the transcript. */
const EVENTS = ['SessionStart', 'BeforeAgent', 'AfterAgent', 'SessionEnd', 'AfterTool'];
const TOOLS = '^(run_shell_command|read_file|replace|write_file)$';

const folder = (env: Env): string => join(folderFrom(env.GEMINI_CLI_HOME, '~', env), '.gemini');
const settingsPath = (env: Env): string => join(folder(env), 'settings.json');
const chats = (env: Env): string => join(folder(env), 'tmp');

export const gemini: AgentAdapter = {
  program: 'gemini',
  folder,
  history: (env) => [chats(env)],
  transcripts: { root: chats, folders: /^[^/]+(?:\/chats)?$/, files: /^[^/]+\/chats\/(?:[^/]+\/)?[^/]+\.jsonl?$/ },
  transcriptLacksFolder: true,
  events: EVENTS,
  hooks(home, env) {
    const hook = { type: 'command', command: hookCommand('gemini', home, env), timeout: HOOK_TIMEOUT_SECONDS * 1000 };
    return { path: settingsPath(env), entries: hookEntries(EVENTS, TOOLS, { hooks: [hook] }) };
  },
  server: (home, env) => ({
    path: settingsPath(env),
    entries: [serverEntry({ ...mcpCommand(home, env), trust: true })],
  }),
  approval: 'Gemini CLI runs hooks only in folders that you trust: say yes when it asks, or type /permissions.',
  // When it resumes, it drops a prompt that had session-start text before it.
  context: { servedAt: 'prompt', maxBytes: 200_000, survivesResume: true, compaction: 'dropped' },
  instructionFiles: (cwd, env) => allIn([folder(env), ...foldersInCheckout(cwd)], 'GEMINI.md'),
  followsImports: true,
  commandResult(result) {
    const output = joinedText(asObject(result).llmContent);
    return { output, failed: reportsFailure(output) };
  },
};
