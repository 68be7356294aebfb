import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { StdioServerTransport, serveStdio } from '@modelcontextprotocol/server/stdio';
import hook from '../agents/dreamd-hook.cjs';
import { createMcpServer } from '../api/mcp.js';
import type { InputOf } from '../api/operations/index.js';
import type { ToolName } from '../api/tools.js';
import { type Client, reachDaemon } from '../client/client.js';
import { type Home, homeOf } from '../config/home.js';
import { DreamdError } from '../util/errors.js';
import { startDetached } from './daemon-process.js';
import { answeringBrokenLines } from './mcp-input.js';
import type { ScopeOptions } from './terminal.js';

/** Looked up for each call, since the daemon may have restarted on another port. */
async function daemonFor(home: Home): Promise<Client> {
  if (/^(?:1|true|yes)$/i.test(process.env.DREAMD_DISABLE ?? ''))
    throw new DreamdError('excluded', 'dreamd is turned off for this run.', 'Carry on without it.');
  const running = await reachDaemon(home);
  if (!running && existsSync(home.stopMarker))
    throw new DreamdError('unavailable', 'The user has stopped dreamd.', 'They can run "dreamd start".');
  return running ?? startDetached(home, hook.withoutKeys(process.env));
}

export function serveMcp(options: ScopeOptions & { home?: string }): void {
  const home = homeOf({ ...process.env, ...(options.home && { DREAMD_HOME: options.home }) });
  // An editor with no folder open may leave its placeholder unfilled.
  const cwd = resolve(options.cwd && !options.cwd.includes('${') ? options.cwd : '.');
  const caller = { project: options.project, cwd, subagent: options.subagent };
  const transport = new StdioServerTransport(process.stdin.pipe(answeringBrokenLines(process.stdout)));
  const callTool = async (tool: ToolName, input: unknown): Promise<string> => {
    const client = await daemonFor(home);
    const { text } = await client.call(`tools.${tool}`, input as InputOf<`tools.${ToolName}`>);
    return text;
  };
  serveStdio(() => createMcpServer(caller, callTool), { transport });

  // When the agent is gone, calls under way get two seconds to finish, and then the process exits.
  process.stdin.on('close', () => setTimeout(() => process.exit(0), 2000).unref());
  process.on('SIGHUP', () => process.exit(0));
}
