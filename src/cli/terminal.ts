import { resolve } from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import { VERSION } from '../base/version.js';
import { type Client, connect as connectToDaemon } from '../client/client.js';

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
