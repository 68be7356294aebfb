import { resolve } from 'node:path';
import type { SingleBar } from 'cli-progress';
import { type Command, InvalidArgumentError } from 'commander';
import { type Client, connect as connectToDaemon } from '../client/client.js';
import { VERSION } from '../util/version.js';

/** Replaces control characters, so that stored text cannot send escape sequences to the terminal. */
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

/** What a command did to one item: the data for `--json`, and the text to print otherwise. */
export interface ItemResult {
  data: unknown;
  text: string;
}

/** Acts on each id and prints the results. If one fails, the results of the earlier ones are still printed. */
export async function runForEach(
  ids: string[],
  options: JsonOption,
  act: (id: string) => Promise<ItemResult>,
): Promise<void> {
  const results: ItemResult[] = [];
  try {
    for (const id of ids) results.push(await act(id));
  } finally {
    if (results.length > 0)
      print(options, { items: results.map(({ data }) => data), next: null }, () => results.map(({ text }) => text));
  }
}

/** The bar is drawn only on a terminal, and is cleared when it stops. */
export async function progressBar(text: string): Promise<SingleBar> {
  const { SingleBar } = (await import('cli-progress')).default;
  return new SingleBar({ format: `{bar} ${text}`, clearOnComplete: true, gracefulExit: false, linewrap: true });
}
