import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { asObject, asText } from '../../util/json.js';
import { jsonIn } from '../answer.js';
import { plainTurns } from '../plain-prompt.js';
import type { LlmProvider, LlmReply, LlmRequest } from '../provider.js';
import { stopOf, usageOf } from './anthropic-messages.js';
import { keyFromFile } from './api-key.js';
import type { ProviderOptions } from './options.js';
import { DEFAULT_SYSTEM, type Exit, errorLineOf, programFailure, runProgram, withCallFolder } from './program.js';

/** --safe-mode turns off hooks, CLAUDE.md, skills, plugins and MCP servers. `--tools` takes a list, so it comes last. */
const SAFETY_FLAGS = [
  '--safe-mode',
  '--disable-slash-commands',
  '--strict-mcp-config',
  '--no-session-persistence',
  '--tools',
  '',
];

/** The variables by which Claude Code is told of a key and a server. Only configured ones are passed. */
export function anthropicVariables({ settings, env }: ProviderOptions): Record<string, string> {
  const key = keyFromFile(settings, env);
  const baseUrl = settings['model.baseUrl'];
  return { ...(key && { ANTHROPIC_API_KEY: key }), ...(baseUrl && { ANTHROPIC_BASE_URL: baseUrl }) };
}

/** Reads the result of `--output-format json`. Any other output is taken as the answer itself. */
export function replyIn(name: string, request: LlmRequest, exit: Exit): LlmReply {
  // With the user's `verbose` setting, the result is the last of a list of events.
  const printed = asObject([jsonIn(exit.stdout)].flat().at(-1));
  if (printed.type !== 'result') {
    if (exit.code === 0) return { text: exit.stdout, stop: 'end', usage: undefined };
    throw programFailure(name, request, exit, errorLineOf(exit));
  }
  const text = asText(printed.result)?.trim() ?? '';
  const usage = usageOf(printed.usage);
  const lastStop = stopOf(printed.stop_reason);
  // At the limit it asks the model to go on, and then reports only the last part of the answer.
  const stop = lastStop === 'end' && (usage?.outputTokens ?? 0) > request.maxTokens ? 'maxTokens' : lastStop;
  if (stop !== 'end' || (exit.code === 0 && !printed.is_error)) return { text, stop, usage };
  throw programFailure(name, request, exit, text || errorLineOf(exit), usage);
}

/** Has Claude Code answer `input` under this system text, with all else that it would read or run turned off. */
export function runClaudeCode(
  options: ProviderOptions,
  { name, system, input }: Record<'name' | 'system' | 'input', string>,
  request: LlmRequest,
  signal: AbortSignal,
): Promise<LlmReply> {
  const { command, env } = options;
  const unlessGiven = (flags: string[], ...value: string[]): string[] =>
    command.some((word) => flags.includes(word.split('=')[0] ?? '')) ? [] : [...flags.slice(0, 1), ...value];
  const variables = {
    ...anthropicVariables(options),
    // It would otherwise send the file that an "@path" in a transcript names, unredacted.
    CLAUDE_CODE_DISABLE_ATTACHMENTS: '1',
    CLAUDE_CODE_MAX_OUTPUT_TOKENS: String(request.maxTokens),
    // Its ten retries would outlast model.timeout and hide the cause. dreamd tries again by itself.
    CLAUDE_CODE_MAX_RETRIES: '1',
  };
  return withCallFolder(env, async (folder) => {
    const systemFile = join(folder, 'system.md');
    writeFileSync(systemFile, system || DEFAULT_SYSTEM);
    const flags = [
      ...unlessGiven(['-p', '--print']),
      ...unlessGiven(['--model'], request.model),
      ...unlessGiven(['--effort'], request.effort),
      ...unlessGiven(['--output-format'], 'json'),
      ...unlessGiven(['--system-prompt-file', '--system-prompt'], systemFile),
      ...SAFETY_FLAGS,
    ];
    const exit = await runProgram({ name, command: [...command, ...flags], env, variables, input }, signal);
    return replyIn(name, request, exit);
  });
}

/** The user's own Claude Code, on the account that it is signed in to. */
export const claudeCodeProvider = (options: ProviderOptions): LlmProvider => ({
  complete: (request, signal) =>
    runClaudeCode(
      options,
      { name: 'Claude Code', system: request.system, input: plainTurns(request) },
      request,
      signal,
    ),
});
