import { join } from 'node:path';
import type { Env } from '../../config/home.js';
import { asObject } from '../../util/json.js';
import { hookCommand, mcpCommand } from '../launch.js';
import type { AgentAdapter } from './adapter.js';
import {
  FORMAT_VERSION,
  folderFrom,
  HOOK_TIMEOUT_SECONDS,
  hookEntries,
  joinedText,
  serverEntry,
  USUAL_CONTEXT_BYTES,
} from './common.js';
import { allIn, foldersInCheckout } from './instruction-paths.js';

/**
 * With these spellings it sends Claude Code's fields. Not SubagentStart, whose input has other fields and no event
 * name: a sub-agent is served at its prompt.
 */
const EVENTS = ['SessionStart', 'UserPromptSubmit', 'Stop', 'PreCompact', 'PostToolUse', 'PostToolUseFailure'];
const TOOLS = 'bash|powershell|view|edit|create|apply_patch';
/** It counts a command as a success whatever its exit code, which stands at the end of the output. */
const FAILURE = /with exit code -?[1-9]\d*>\s*$/;

const folder = (env: Env): string => folderFrom(env.COPILOT_HOME, '~/.copilot', env);

export const copilot: AgentAdapter = {
  program: 'copilot',
  folder,
  history: (env) => [join(folder(env), 'session-state')],
  writesLate: true,
  events: EVENTS,
  hooks(home, env) {
    const shell = process.platform === 'win32' ? 'powershell' : 'bash';
    const hook = { type: 'command', [shell]: hookCommand('copilot', home, env), timeoutSec: HOOK_TIMEOUT_SECONDS };
    return {
      path: join(folder(env), 'hooks', 'dreamd.json'),
      entries: [FORMAT_VERSION, ...hookEntries(EVENTS, TOOLS, hook)],
    };
  },
  server: (home, env) => ({
    path: join(folder(env), 'mcp-config.json'),
    entries: [serverEntry({ type: 'local', ...mcpCommand(home, env), tools: ['*'] })],
  }),
  context: { servedAt: 'start', maxBytes: USUAL_CONTEXT_BYTES, survivesResume: false, compaction: 'dropped' },
  instructionFiles: (cwd) => allIn(foldersInCheckout(cwd).slice(0, 1), 'AGENTS.md', '.github/copilot-instructions.md'),
  commandResult(result) {
    const output = joinedText(asObject(result).text_result_for_llm);
    return { output, failed: FAILURE.test(output) };
  },
  reply: (additionalContext) => ({ additionalContext }),
};
