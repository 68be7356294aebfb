import { join } from 'node:path';
import type { Env } from '../../config/home.js';
import { asObject } from '../../util/json.js';
import type { Entry } from '../config-files/edit.js';
import { hookCommand, mcpCommand } from '../launch.js';
import type { AgentAdapter } from './adapter.js';
import {
  folderFrom,
  HOOK_TIMEOUT_SECONDS,
  hookEntries,
  joinedText,
  serverEntry,
  USUAL_CONTEXT_BYTES,
} from './common.js';
import { allIn, foldersAbove, foldersInCheckout } from './instruction-paths.js';

const EVENTS = [
  'SessionStart',
  'UserPromptSubmit',
  'SubagentStart',
  'Stop',
  'PreCompact',
  'SessionEnd',
  'PostToolUse',
  'PostToolUseFailure',
];
const TOOLS = 'Bash|PowerShell|Read|Edit|MultiEdit|Write|NotebookEdit';
const ALLOW_OWN_TOOLS: Entry = {
  at: ['permissions', 'allow'],
  value: 'mcp__dreamd',
  isOwnItem: (item) => item === 'mcp__dreamd',
};

const folder = (env: Env): string => folderFrom(env.CLAUDE_CONFIG_DIR, '~/.claude', env);
const projects = (env: Env): string => join(folder(env), 'projects');

export const claudeCode: AgentAdapter = {
  program: 'claude',
  folder,
  history: (env) => [projects(env)],
  transcripts: { root: projects, folders: /^[^/]+$/, files: /^[^/]+\/(?:[^/]+\/subagents\/)?[^/]+\.jsonl$/ },
  events: EVENTS,
  hooks(home, env) {
    // On Windows it would take Git Bash if that is installed, and the command is written for PowerShell.
    const shell = process.platform === 'win32' && { shell: 'powershell' };
    const command = hookCommand('claude-code', home, env);
    const group = { hooks: [{ type: 'command', command, timeout: HOOK_TIMEOUT_SECONDS, ...shell }] };
    return {
      path: join(folder(env), 'settings.json'),
      entries: [...hookEntries(EVENTS, TOOLS, group), ALLOW_OWN_TOOLS],
    };
  },
  server: (home, env) => ({
    path: join(folderFrom(env.CLAUDE_CONFIG_DIR, '~', env), '.claude.json'),
    entries: [serverEntry(mcpCommand(home, env))],
  }),
  context: { servedAt: 'start', maxBytes: USUAL_CONTEXT_BYTES, survivesResume: true, compaction: 'reopened' },
  instructionFiles(cwd, env) {
    const own = allIn(foldersAbove(cwd), 'CLAUDE.md', '.claude/CLAUDE.md', 'CLAUDE.local.md');
    return [
      ...allIn([folder(env)], 'CLAUDE.md'),
      ...(own.length > 0 ? own : allIn(foldersInCheckout(cwd), 'AGENTS.md')),
    ];
  },
  followsImports: true,
  commandResult(result) {
    const { stdout, stderr } = asObject(result);
    // A command that fails has an event of its own.
    return { output: joinedText(stdout, stderr), failed: false };
  },
};
