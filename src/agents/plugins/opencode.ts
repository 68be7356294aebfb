import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Env } from '../../config/home.js';
import { hookRunner } from './hook-runner.js';

// The types are the parts of @opencode-ai/plugin that are used here.

interface MessagePart {
  id: string;
  type: string;
  text?: string;
  synthetic?: boolean;
}

interface BusEvent {
  type: string;
  properties: { sessionID?: string; info?: { id: string; parentID?: string } };
}

interface Hooks {
  event(input: { event: BusEvent }): Promise<void>;
  dispose(): Promise<void>;
  'chat.message'(
    input: { sessionID: string },
    output: { message: { id: string; agent?: string }; parts: MessagePart[] },
  ): Promise<void>;
  'experimental.chat.system.transform'(input: { sessionID?: string }, output: { system: string[] }): Promise<void>;
  'tool.execute.after'(
    input: { tool: string; sessionID: string; args: unknown },
    output: { output: string; metadata?: { exit?: number | null } },
  ): Promise<void>;
}

const TOOLS = new Set(['bash', 'read', 'edit', 'write', 'apply_patch']);

export function databaseOf(env: Env): string {
  const data = env.XDG_DATA_HOME || join(env.HOME || homedir(), '.local', 'share');
  return resolve(data, 'opencode', env.OPENCODE_DB || 'opencode.db');
}

export function attach({ directory }: { directory: string }, command: string[]): Hooks {
  const runHook = hookRunner(command);
  /** By session: its opening context. opencode builds the system prompt anew for each request. */
  const contexts = new Map<string, string>();
  /** By the session of a sub-agent: its type, once that is known. */
  const subagents = new Map<string, string | undefined>();
  const fire = (event: string, session: string, fields: object = {}): Promise<string> =>
    runHook(event, {
      session_id: session,
      cwd: directory,
      transcript_path: databaseOf(process.env),
      ...(subagents.has(session) && { agent_id: session, agent_type: subagents.get(session) }),
      ...fields,
    });

  return {
    async event({ event: { type, properties } }) {
      const { sessionID, info } = properties;
      if (type === 'session.created' && info?.parentID) subagents.set(info.id, undefined);
      if (type === 'session.idle' && sessionID) await fire('Stop', sessionID);
      if (type === 'session.compacted' && sessionID) await fire('PreCompact', sessionID);
    },

    // opencode waits for this before it exits, which it does not do for `event`.
    async dispose() {
      const sessions = [...contexts.keys()].filter((session) => !subagents.has(session));
      await Promise.all(sessions.map((session) => fire('SessionEnd', session)));
    },

    async 'chat.message'({ sessionID }, { message, parts }) {
      if (subagents.has(sessionID)) subagents.set(sessionID, message.agent);
      // An empty answer means that the daemon was out of reach, so the next prompt asks again.
      if (!contexts.get(sessionID))
        contexts.set(sessionID, await fire('SessionStart', sessionID, { source: 'resume' }));
      const last = parts.at(-1);
      if (!last || !contexts.get(sessionID)) return;
      const prompt = parts
        .flatMap(({ type, text, synthetic }) => (type === 'text' && !synthetic ? text : []))
        .join('\n');
      const text = await fire('UserPromptSubmit', sessionID, { prompt });
      // Parts are ordered by id. A synthetic one reaches the model, and is not shown as the user's.
      const recalled = { id: `${last.id}m`, sessionID, messageID: message.id, type: 'text', text, synthetic: true };
      if (text) parts.push(recalled);
    },

    async 'experimental.chat.system.transform'({ sessionID = '' }, { system }) {
      const context = contexts.get(sessionID);
      // Some local models' templates refuse a second system message.
      if (context) system.push([system.pop() ?? [], context].flat().join('\n\n'));
    },

    async 'tool.execute.after'({ tool, sessionID, args }, result) {
      if (!TOOLS.has(tool)) return;
      const text = await fire('PostToolUse', sessionID, {
        tool_name: tool,
        tool_input: args,
        tool_response: { output: result.output, failed: result.metadata?.exit !== 0 },
      });
      if (text) result.output += `\n\n${text}`;
    },
  };
}
