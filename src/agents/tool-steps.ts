import { isAbsolute, relative, resolve, sep } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { Step } from '../context/triggers.js';
import { PATH_ARGUMENTS } from '../ingest/calls.js';
import { locate } from '../projects/git.js';
import { wordSet } from '../text/strings.js';
import { asText, type JsonObject } from '../util/json.js';
import type { AgentAdapter, CommandResult } from './adapters/adapter.js';
import { isUnder, realPath } from './folders.js';
import { mayHideFailure, simpleCommands } from './shell-parse.js';

export interface ToolCall {
  name: string;
  input: JsonObject;
  /** In the agent's own shape. On an event for failures, the error's text. */
  result?: unknown;
}

const PATCHED_FILE = /(?<=^\*\*\* (?:(?:Add|Update|Delete) File|Move to): ).+/gm;
/** Codex has no tool for reading, and other agents use these too. */
const FILE_READERS = wordSet('cat sed head tail nl less bat Get-Content');
/** These only display text, so an error message in their output does not mean that anything failed. */
const ONLY_SHOW = wordSet(...FILE_READERS, 'rg grep find ls cd pwd echo printf wc sort uniq cut awk jq diff true');
const GIT_SHOWS = wordSet('diff show log grep blame status');
/** A word with which programs report a problem, near the start of a line. */
const TROUBLE = /^.{0,30}\b(?:error|fatal|warning|failed|panic|traceback|rejected)\b/im;
const MAX_PATHS = 50;

/** Not an option, a redirection, or a count of lines. */
const mayBeFile = (word: string): boolean => !/^(?:-|\d*[<>]|[\d,$]+p?$|$)/.test(word);

function patchedFiles(text: unknown): string[] {
  if (typeof text !== 'string' || !text.startsWith('*** Begin Patch')) return [];
  return text.match(PATCHED_FILE) ?? [];
}

const onlyShows = ([program = '', subcommand = '']: string[]): boolean =>
  ONLY_SHOW.has(program) || (program === 'git' && GIT_SHOWS.has(subcommand));

function outcomeOf(adapter: AgentAdapter, line: string, commands: string[][], result: unknown): CommandResult {
  if (!line) return { output: '', failed: false };
  const { output, failed } = adapter.commandResult(result);
  if (failed) return { output, failed };
  const isInDoubt = (failed === undefined || mayHideFailure(line)) && !commands.every(onlyShows);
  return { output, failed: isInDoubt ? undefined : false };
}

/** Makes the paths inside the checkout relative to its root, and the others absolute. */
function fromCheckout(paths: string[], cwd: string): string[] {
  if (paths.length === 0 || !isAbsolute(cwd)) return paths;
  const { checkout } = locate(cwd);
  return paths.slice(0, MAX_PATHS).map((path) => {
    const file = realPath(resolve(cwd, path));
    return (isUnder(file, checkout) ? relative(checkout, file) : file).replaceAll(sep, '/');
  });
}

/** What a tool call did, in the terms of triggers. `hasFailed`: the agent reported it as a failure. */
export function stepOf(
  adapter: AgentAdapter,
  { name, input, result }: ToolCall,
  cwd: string,
  hasFailed: boolean,
): Step {
  // Codex passes a patch as a command.
  const line = name === 'apply_patch' ? '' : (asText(input.command) ?? '');
  const commands = simpleCommands(line);
  const paths = [
    ...PATH_ARGUMENTS.flatMap((key) => asText(input[key]) ?? []),
    ...Object.values(input).flatMap(patchedFiles),
    ...commands.flatMap(([program = '', ...words]) => (FILE_READERS.has(program) ? words.filter(mayBeFile) : [])),
  ];
  const { output, failed } = hasFailed
    ? { output: asText(result) ?? '', failed: true }
    : outcomeOf(adapter, line, commands, result);
  const failure = failed === false ? undefined : stripVTControlCharacters(output);
  return { paths: fromCheckout(paths, cwd), commands, failure, wentWrong: failed ?? TROUBLE.test(failure ?? '') };
}
