import type { Message, Part, ToolUse } from '../storage/message.js';

/** How the agents that have no flag for it say that a command failed. */
const EXIT_CODE =
  /^(?:Error: )?(?:Exit [Cc]ode:?|(?:Process|Command) exited with code) -?[1-9]|"exit_code": ?-?[1-9]|<exited with exit code [1-9]|^<tool_use_error>/m;
const ENDS_CHARS = 1000;

export const reportsFailure = (text: string): boolean =>
  EXIT_CODE.test(text.slice(0, ENDS_CHARS)) || EXIT_CODE.test(text.slice(-ENDS_CHARS));

/** The tool use of the parts that one message joins. */
export function joinToolUse(parts: Part[]): ToolUse | undefined {
  const calls = parts.flatMap(({ tools }) => tools?.calls ?? []);
  const results = parts.flatMap(({ tools }) => tools?.results ?? []);
  if (calls.length + results.length === 0) return undefined;
  return { ...(calls.length > 0 && { calls }), ...(results.length > 0 && { results }) };
}

type Stored = Pick<Message, 'role' | 'origin' | 'text' | 'tools'>;

export const isCall = ({ origin, text }: Pick<Part, 'origin' | 'text'>): boolean =>
  origin === 'tool' && text.startsWith('[call ');

/** For a message that was stored without its structure, as much as its text shows. */
export function toolUseOf({ origin, text, tools }: Stored): ToolUse {
  if (tools !== null) return JSON.parse(tools);
  return origin === 'tool' && !isCall({ origin, text }) ? { results: [{ failed: reportsFailure(text) }] } : {};
}

export const hasFailed = (message: Stored): boolean =>
  toolUseOf(message).results?.some(({ failed }) => failed) ?? false;

const AGENT_MEMORY =
  /^(?:file_path|path|filePath): .*(?:[/\\]memor(?:y|ies)[/\\]|\b(?:MEMORY|CLAUDE|AGENTS|GEMINI)\.md$)|^\[call \S*memory/m;

/** Whether it is a call that reads or writes the files in which the agent keeps its own notes. */
export const isAboutAgentMemory = (message: Pick<Part, 'origin' | 'text'>): boolean =>
  isCall(message) && AGENT_MEMORY.test(message.text);
