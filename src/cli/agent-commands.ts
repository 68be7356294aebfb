import { existsSync } from 'node:fs';
import { Argument, type Command } from 'commander';
import { ADAPTERS, AGENTS, type Agent } from '../agents/adapters/index.js';
import type { FileChange, Outcome } from '../agents/connect.js';
import { shellLine } from '../agents/shell-quote.js';
import { findDaemon } from '../client/client.js';
import { homeOf } from '../config/home.js';
import { type JsonOption, print, withJson } from './terminal.js';

type Options = JsonOption & { dryRun?: boolean };

const dataOf = (agent: Agent, { changes }: Outcome, { dryRun = false }: Options) => ({
  agent,
  dryRun,
  changes: changes.map(({ path, backup, entries }) => ({
    path,
    backup: backup ?? null,
    entries: entries.map(({ at, value }) => ({ at, value })),
  })),
});

function verbFor({ before, after }: FileChange, dryRun: boolean | undefined): string {
  if (before === null) return dryRun ? 'Would create' : 'Created';
  if (after === null) return dryRun ? 'Would remove' : 'Removed';
  return dryRun ? 'Would change' : 'Changed';
}

function changeLines({ changes }: Outcome, { dryRun }: Options, sign: '+' | '-'): string[] {
  if (changes.length === 0) return ['Nothing to change.'];
  const showsValues = dryRun && sign === '+';
  return changes.flatMap((change) => [
    `${verbFor(change, dryRun)} ${change.path}${change.backup ? ` (backup: ${change.backup})` : ''}`,
    ...change.entries.map(
      ({ at, value }) => `  ${sign} ${at.join('.')}${showsValues ? `: ${JSON.stringify(value)}` : ''}`,
    ),
  ]);
}

function nextSteps(agent: Agent): string[] {
  const { approval, history } = ADAPTERS[agent];
  const [transcripts] = history(process.env);
  const lines = [`${agent} is connected, from its next session on. dreamd's own tools may run without asking.`];
  if (approval) lines.push(`One step is yours. ${approval}`);
  if (transcripts && existsSync(transcripts)) {
    const then = process.platform === 'win32' ? ';' : ' &&';
    lines.push(
      `To learn from earlier sessions too: dreamd start${then} ${shellLine(['dreamd', 'import', transcripts])}`,
    );
  }
  return lines;
}

export function addAgentCommands(program: Command): void {
  const home = homeOf(process.env);
  const onAgent = (name: string, description: string): Command =>
    withJson(program.command(name).description(description))
      .addArgument(new Argument('<agent>').choices(AGENTS))
      .option('--dry-run', 'show the changes, and make none');
  const tellDaemon = async ({ dryRun }: Options): Promise<void> => {
    if (!dryRun) await (await findDaemon(home))?.call('agents.reload', {});
  };

  onAgent('connect', "add dreamd's hooks and MCP server to an agent").action(async (agent: Agent, options: Options) => {
    const { connectAgent } = await import('../agents/connect.js');
    const outcome = connectAgent(agent, home, process.env, options.dryRun ?? false);
    print(options, { ...dataOf(agent, outcome, options), approval: ADAPTERS[agent].approval ?? null }, () => [
      ...changeLines(outcome, options, '+'),
      ...(options.dryRun ? [] : nextSteps(agent)),
      ...(existsSync(home.stopMarker) ? ['dreamd was stopped, and stays so until you run "dreamd start".'] : []),
    ]);
    await tellDaemon(options);
  });

  onAgent('disconnect', 'remove what connect added').action(async (agent: Agent, options: Options) => {
    const { disconnectAgent } = await import('../agents/connect.js');
    const outcome = disconnectAgent(agent, home, process.env, options.dryRun ?? false);
    print(options, dataOf(agent, outcome, options), () => changeLines(outcome, options, '-'));
    await tellDaemon(options);
  });

  withJson(
    program
      .command('doctor')
      .description('check the daemon and each connected agent, and say how to fix what is wrong'),
  ).action(async (options: JsonOption) => (await import('./doctor.js')).doctor(home, options));

  // bin.ts runs this command itself. It is declared here only to appear in the help.
  program.command('hook <agent>').description('what an agent runs on its events, which come on stdin');

  program
    .command('mcp')
    .description('serve MCP over stdio, for the project of the current folder')
    .option('--project <name>', 'the project, instead of that of the current folder')
    .option('--cwd <folder>', 'take the project from this folder')
    .option('--subagent <name>', "a sub-agent's scope")
    .option('--home <folder>', 'instead of DREAMD_HOME')
    .action(async (options) => (await import('./mcp.js')).serveMcp(options));
}
