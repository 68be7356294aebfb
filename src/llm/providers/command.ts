import { basename } from 'node:path';
import { DreamdError } from '../../util/errors.js';
import { plainPrompt } from '../plain-prompt.js';
import type { LlmProvider } from '../provider.js';
import { anthropicVariables, replyIn, runClaudeCode } from './claude-code.js';
import type { ProviderOptions } from './options.js';
import { runProgram } from './program.js';

const NAME = 'model.command';
const LAUNCHER = /^(?:node|npx|pnpx|bun|bunx|env)(?:\.exe|\.cmd)?$/;
const CLAUDE_CODE = /(?:^|[/\\])claude(?:-code)?(?:[.@][^/\\]*)?$|@anthropic-ai[/\\]claude-code[/\\]/;

/** Whether the command starts Claude Code, directly or through a launcher such as `npx`. */
function runsClaudeCode(command: string[]): boolean {
  const program = command.find((word, at) => !LAUNCHER.test(basename(word)) && (at === 0 || !/^-|=/.test(word)));
  return CLAUDE_CODE.test(program ?? '');
}

/** Pipes the whole prompt to a program as plain text, and takes what it prints as the answer. */
export function commandProvider(options: ProviderOptions): LlmProvider {
  const { command, env } = options;
  if (command.length === 0)
    throw new DreamdError(
      'invalid_settings',
      'model.provider is command, but model.command is not set.',
      'Set it to a list such as [claude, -p].',
    );
  return {
    async complete(request, signal) {
      const input = plainPrompt(request);
      if (runsClaudeCode(command)) return runClaudeCode(options, { name: NAME, system: '', input }, request, signal);
      // The program may be a script around Claude Code, which reads these in place of its flags.
      const safety = { CLAUDE_CODE_DISABLE_ATTACHMENTS: '1', CLAUDE_CODE_SAFE_MODE: '1' };
      const variables = { ...anthropicVariables(options), ...safety };
      return replyIn(NAME, request, await runProgram({ name: NAME, command, env, variables, input }, signal));
    },
  };
}
