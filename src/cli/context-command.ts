import { resolve } from 'node:path';
import type { Command } from 'commander';
import type { InputOf } from '../api/operations/index.js';
import { writeBlock } from '../sync/marked-block.js';
import { plural } from '../text/strings.js';
import { DreamdError } from '../util/errors.js';
import { connect, type JsonOption, print, type ScopeOptions, scopeFrom, wholeNumber, withScope } from './terminal.js';

interface ContextOptions
  extends JsonOption,
    ScopeOptions,
    Pick<InputOf<'context.get'>, 'goal' | 'budget' | 'maxChars' | 'recent' | 'as'> {
  write?: string;
  private?: boolean;
}

async function contextOf(options: ContextOptions) {
  const { goal, budget, maxChars, recent, as } = options;
  return (await connect()).call('context.get', { ...scopeFrom(options), goal, budget, maxChars, recent, as });
}

async function sharedContextOf(options: ContextOptions) {
  const { budget, maxChars } = options;
  const personal = (['goal', 'recent', 'subagent', 'as'] as const).find((name) => options[name] !== undefined);
  if (personal) {
    throw new DreamdError(
      'invalid_request',
      `--${personal} would write more than the shared notes.`,
      'Add --private, if the file is never committed.',
    );
  }
  return (await connect()).call('context.shared', { ...scopeFrom(options), budget, maxChars });
}

async function writeContext(file: string, options: ContextOptions): Promise<void> {
  const { text, included, omittedCount } = await (options.private ? contextOf(options) : sharedContextOf(options));
  const path = resolve(file);
  // A hand-written note has not been redacted yet. The redactor is slow to load, so it is imported only here.
  const changed = writeBlock(path, options.private ? (await import('../text/redact.js')).redact(text) : text);
  const isEmpty = included.length + omittedCount === 0 && !options.private;
  print(options, { path, changed, included, omittedCount }, () => [
    `${changed ? 'Wrote' : 'Already current:'} ${plural(included.length, 'note')} in ${file}.`,
    ...(omittedCount > 0 ? [`The budget has no room for ${omittedCount} more.`] : []),
    ...(isEmpty ? ['No note of this project is shared yet. "dreamd share <id>" shares one.'] : []),
  ]);
}

export function addContextCommand(program: Command): void {
  withScope(program.command('context').description('print what an agent would start with here'))
    .option('--as <agent>', "exactly what this agent's next session here will get")
    .option('--goal <text>', 'what the session is about to do')
    .option('--budget <tokens>', 'instead of context.budget', wholeNumber)
    .option('--max-chars <count>', 'a limit in characters', wholeNumber)
    .option('--recent <count>', 'add where the last sessions stopped', wholeNumber)
    .option('--write <file>', "keep a marked block in this file current, with the project's shared notes")
    .option('--private', 'with --write: the whole context, for a file that is never committed')
    .action(async (options: ContextOptions) => {
      if (options.write !== undefined) return writeContext(options.write, options);
      const context = await contextOf(options);
      if (context.text || options.json) print(options, context, ({ text }) => [text]);
      else console.error(context.omittedCount > 0 ? 'Nothing fits in that budget.' : 'Nothing is remembered here yet.');
    });
}
