import { join } from 'node:path';
import type { Env } from '../../config/home.js';
import { parseIfJsonObject } from '../../ingest/formats/content.js';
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
import { allIn } from './instruction-paths.js';

/** Not beforeSubmitPrompt, for which its docs give no way to add text. */
const EVENTS = ['sessionStart', 'stop', 'preCompact', 'sessionEnd', 'postToolUse', 'postToolUseFailure'];
const TOOLS = 'Shell|Read|Write';
// biome-ignore lint/suspicious/noTemplateCurlyInString: Cursor fills it in, since it starts servers outside the project
const WORKSPACE = '${workspaceFolder}';

const folder = (env: Env): string => folderFrom(undefined, '~/.cursor', env);

export const cursor: AgentAdapter = {
  program: 'cursor-agent',
  folder,
  history: (env) => [join(folder(env), 'projects')],
  transcriptLacksFolder: true,
  events: EVENTS,
  hooks(home, env) {
    const hook = { command: hookCommand('cursor', home, env), timeout: HOOK_TIMEOUT_SECONDS };
    return { path: join(folder(env), 'hooks.json'), entries: [FORMAT_VERSION, ...hookEntries(EVENTS, TOOLS, hook)] };
  },
  server(home, env) {
    const { command, args } = mcpCommand(home, env);
    return {
      path: join(folder(env), 'mcp.json'),
      entries: [serverEntry({ command, args: [...args, '--cwd', WORKSPACE] })],
    };
  },
  // The text becomes part of the conversation's system context.
  context: { servedAt: 'start', maxBytes: USUAL_CONTEXT_BYTES, survivesResume: true, compaction: 'kept' },
  instructionFiles: (cwd) => allIn([cwd], 'AGENTS.md'),
  commandResult(result) {
    // It is JSON in a string, which the hook may have cut.
    const { exitCode, stdout, stderr, output } = asObject(parseIfJsonObject(result));
    return typeof exitCode === 'number'
      ? { output: joinedText(stdout, stderr, output), failed: exitCode !== 0 }
      : { output: joinedText(result), failed: undefined };
  },
  reply: (text) => ({ additional_context: text }),
};
