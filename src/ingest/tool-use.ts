import type { Message, Part, ToolUse } from '../storage/messages/types.js';

/** How the agents that have no flag for it say that a command failed. */
const EXIT_CODE =
  /^(?:Error: )?(?:Exit [Cc]ode:?|(?:Process|Command) exited with code) -?[1-9]|"exit_code": ?-?[1-9]|<exited with exit code [1-9]|^<tool_use_error>/m;
const ENDS_CHARS = 1000;

export const reportsFailure = (text: string): boolean =>
  EXIT_CODE.test(text.slice(0, ENDS_CHARS)) || EXIT_CODE.test(text.slice(-ENDS_CHARS));

/** Merges the tool calls and results of the parts that make up one message. */
export function joinToolUse(parts: Part[]): ToolUse | undefined {
  const calls: ToolUse['calls'] = [];
  const results: ToolUse['results'] = [];
  for (const { tools } of parts) {
    calls.push(...(tools?.calls ?? []));
    results.push(...(tools?.results ?? []));
  }
  if (calls.length === 0) return results.length === 0 ? undefined : { results };
  return results.length === 0 ? { calls } : { calls, results };
}

type Stored = Pick<Message, 'role' | 'origin' | 'text' | 'tools'>;

export const isCall = ({ origin, text }: Pick<Part, 'origin' | 'text'>): boolean =>
  origin === 'tool' && text.startsWith('[call ');

/** A message's tool calls and results. For one that was stored without them, they are inferred from its text. */
export function toolUseOf({ origin, text, tools }: Stored): ToolUse {
  if (tools !== null) return JSON.parse(tools);
  return origin === 'tool' && !isCall({ origin, text }) ? { results: [{ failed: reportsFailure(text) }] } : {};
}

export const hasFailed = (message: Stored): boolean =>
  toolUseOf(message).results?.some(({ failed }) => failed) ?? false;

const AGENT_MEMORY =
  /^(?:file_path|path|filePath): .*(?:[/\\]memor(?:y|ies)[/\\]|\b(?:MEMORY|CLAUDE|AGENTS|GEMINI)\.md$)|^\[call \S*memory/m;

/** Whether it is a call that reads or writes the files in which the agent keeps its own memory. */
export const isAboutAgentMemory = (message: Pick<Part, 'origin' | 'text'>): boolean =>
  isCall(message) && AGENT_MEMORY.test(message.text);
