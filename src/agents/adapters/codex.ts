import { join } from 'node:path';
import type { Env, Home } from '../../config/home.js';
import { asObject } from '../../util/json.js';
import { keyPathOf, readConfig, valueAt } from '../config-files/edit.js';
import { hookCommand, mcpCommand } from '../launch.js';
import type { AgentAdapter, ConfigFile } from './adapter.js';
import {
  folderFrom,
  HOOK_TIMEOUT_SECONDS,
  hookEntries,
  joinedText,
  serverEntry,
  USUAL_CONTEXT_BYTES,
} from './common.js';
import { firstIn, foldersInCheckout } from './instruction-paths.js';

const EVENTS = ['SessionStart', 'UserPromptSubmit', 'SubagentStart', 'Stop', 'PreCompact', 'SessionEnd', 'PostToolUse'];
const TOOLS = '^(Bash|apply_patch)$';
/** Codex gives an MCP server little more than HOME, USER and PATH, and the server may have to start the daemon. */
const MCP_VARIABLES = [
  'DREAMD_DISABLE',
  'DREAMD_PORT',
  'SSH_AUTH_SOCK',
  'DBUS_SESSION_BUS_ADDRESS',
  'XDG_CONFIG_HOME',
  'CLAUDE_CONFIG_DIR',
  'CODEX_HOME',
  'GEMINI_CLI_HOME',
  'NODE_EXTRA_CA_CERTS',
  'SSL_CERT_FILE',
  'HTTP_PROXY',
  'HTTPS_PROXY',
  'NO_PROXY',
  'http_proxy',
  'https_proxy',
  'no_proxy',
];

const folder = (env: Env): string => folderFrom(env.CODEX_HOME, '~/.codex', env);
const settingsPath = (env: Env): string => join(folder(env), 'config.toml');

function hooks(home: Home, env: Env): ConfigFile {
  const hook = { type: 'command', command: hookCommand('codex', home, env), timeout: HOOK_TIMEOUT_SECONDS };
  return { path: join(folder(env), 'hooks.json'), entries: hookEntries(EVENTS, TOOLS, { hooks: [hook] }) };
}

/** Codex names a hook by its file, event, group and position. */
function approvedHooks(home: Home, env: Env): Map<string, string> {
  const { path, entries } = hooks(home, env);
  const config = readConfig(path);
  const states = Object.entries(asObject(valueAt(readConfig(settingsPath(env)), ['hooks', 'state'])));
  const approved = new Map<string, string>();
  for (const entry of entries) {
    const event = String(entry.at[1]);
    const snakeCaseEvent = event.replace(/(?<=.)[A-Z]/g, '_$&').toLowerCase();
    const group = keyPathOf(config, entry).at(-1);
    const key = `hooks.json:${snakeCaseEvent}:${group}:`;
    const { trusted_hash: hash, enabled } = asObject(states.find(([name]) => name.includes(key))?.[1]);
    if (hash && enabled !== false) approved.set(event, String(hash));
  }
  return approved;
}

export const codex: AgentAdapter = {
  program: 'codex',
  folder,
  history: (env) => ['sessions', 'archived_sessions', 'memories'].map((name) => join(folder(env), name)),
  transcripts: {
    root: (env) => join(folder(env), 'sessions'),
    folders: /^\d+(?:\/\d+){0,2}$/,
    files: /(?:^|\/)rollout-[^/]+\.jsonl(?:\.zst)?$/,
  },
  events: EVENTS,
  hooks,
  server(home, env) {
    const value = { ...mcpCommand(home, env), env_vars: MCP_VARIABLES, default_tools_approval_mode: 'approve' };
    return { path: settingsPath(env), entries: [serverEntry(value, 'mcp_servers')] };
  },
  approval: "Codex skips a hook until you approve it: start codex, type /hooks, and trust dreamd's hooks.",
  approvedHooks,
  context: { servedAt: 'start', maxBytes: USUAL_CONTEXT_BYTES, survivesResume: true, compaction: 'reopened' },
  instructionFiles: (cwd, env) => firstIn([folder(env), ...foldersInCheckout(cwd)], 'AGENTS.override.md', 'AGENTS.md'),
  instructionBytes: 32 * 1024,
  // Its hook gets the output, and no exit code.
  commandResult: (result) => ({ output: joinedText(result), failed: undefined }),
};
