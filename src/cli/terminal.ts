import { resolve } from 'node:path';
import type { SingleBar } from 'cli-progress';
import { type Command, InvalidArgumentError } from 'commander';
import { type Client, connect as connectToDaemon } from '../client/client.js';
import { VERSION } from '../util/version.js';

/** Stored text must not be able to steer the terminal. */
export const printable = (text: string): string => text.replace(/[^\P{Cc}\n\t]/gu, '\uFFFD');

export const say = (...lines: string[]): void => console.log(printable(lines.join('\n')));

export interface JsonOption {
  json?: boolean;
}

export const withJson = (command: Command): Command => command.option('--json', 'print JSON');

export function print<Data>({ json }: JsonOption, data: Data, lines: (data: Data) => string[]): void {
  if (json) console.log(JSON.stringify(data, null, 2));
  else say(...lines(data));
}

export interface ScopeOptions {
  project?: string;
  cwd?: string;
  subagent?: string;
}

export const withScope = (command: Command): Command =>
  withJson(command)
    .option('--project <name>', 'the project, instead of that of the current folder')
    .option('--cwd <folder>', 'take the project from this folder')
    .option('--subagent <name>', "a sub-agent's scope");

export const scopeFrom = ({ project, cwd, subagent }: ScopeOptions): ScopeOptions => ({
  ...(project === undefined ? { cwd: resolve(cwd ?? '.') } : { project }),
  ...(subagent !== undefined && { subagent }),
});

export function wholeNumber(value: string): number {
  if (!/^\d+$/.test(value)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(value);
}

export async function connect(): Promise<Client> {
  const client = await connectToDaemon();
  if (client.version !== VERSION) {
    console.error(
      printable(
        `dreamd: the daemon is version ${client.version} and this command is ${VERSION}. Run "dreamd stop", then "dreamd start".`,
      ),
    );
  }
  return client;
}

/** What was done is printed also when a later id fails. */
export async function forEach(
  ids: string[],
  options: JsonOption,
  act: (id: string) => Promise<[unknown, string]>,
): Promise<void> {
  const results: [unknown, string][] = [];
  try {
    for (const id of ids) results.push(await act(id));
  } finally {
    if (results.length > 0)
      print(options, { items: results.map(([item]) => item), next: null }, () => results.map(([, line]) => line));
  }
}

/** It draws only on a terminal, and leaves no trace. */
export async function progressBar(text: string): Promise<SingleBar> {
  const { SingleBar } = (await import('cli-progress')).default;
  return new SingleBar({ format: `{bar} ${text}`, clearOnComplete: true, gracefulExit: false, linewrap: true });
}
