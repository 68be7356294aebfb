import { McpServer } from '@modelcontextprotocol/server';
import { explain } from '../util/errors.js';
import type { JsonObject } from '../util/json.js';
import { VERSION } from '../util/version.js';
import { INSTRUCTIONS, TOOLS, type ToolName } from './tools.js';

export interface CallerScope {
  project?: string | undefined;
  cwd?: string | undefined;
  subagent?: string | undefined;
}

/** The same server stands behind stdio and HTTP. `call` runs the operation of a tool, and returns its text. */
export function createMcpServer(
  caller: CallerScope,
  call: (tool: ToolName, input: JsonObject) => Promise<string>,
): McpServer {
  const server = new McpServer({ name: 'dreamd', version: VERSION }, { instructions: INSTRUCTIONS });
  for (const name of Object.keys(TOOLS) as ToolName[]) {
    const { description, input, annotations } = TOOLS[name];
    server.registerTool(name, { description, inputSchema: input, annotations }, async (given: JsonObject) => {
      // Models often send "" for a parameter that they mean to leave out.
      const named = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== ''));
      const scope = named.cwd || named.project ? { subagent: caller.subagent } : caller;
      try {
        return { content: [{ type: 'text' as const, text: await call(name, { ...scope, ...named }) }] };
      } catch (thrown) {
        const { message, hint } = explain(thrown);
        return { isError: true, content: [{ type: 'text' as const, text: `${message} ${hint}` }] };
      }
    });
  }
  return server;
}
