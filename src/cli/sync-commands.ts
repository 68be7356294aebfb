import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import type { OutputOf } from '../api/operations/index.js';
import type { Client } from '../client/client.js';
import { expandTilde } from '../config/home.js';
import { titleOf } from '../sync/report.js';
import { plural } from '../text/strings.js';
import { DreamdError } from '../util/errors.js';
import { isLocalPath } from '../util/remote-url.js';
import { addShareCommands } from './share-commands.js';
import { connect, type JsonOption, print, printable, type ScopeOptions, scopeFrom, withJson } from './terminal.js';

interface SyncOptions extends JsonOption, Pick<ScopeOptions, 'project' | 'cwd'> {
  remote?: string;
  team?: string;
  branch?: string;
  link?: string;
  status?: boolean;
}

/** The daemon runs in another folder, so a path is made absolute here. */
function addressOf(given: string): string | null {
  if (given === 'off') return null;
  return isLocalPath(given) ? resolve(expandTilde(given, process.env)) : given;
}

const waitingLines = (pending: number): string[] =>
  pending > 0 ? [`${plural(pending, 'note waits', 'notes wait')} for review: dreamd review`] : [];

function statusLines({ remotes, next, pending }: OutputOf<'sync.get'>): string[] {
  const lines = remotes.map(({ last, ...channel }) => {
    const outcome = last ? `${last.error ? 'failed' : 'synced'} at ${last.at}` : 'not synced yet';
    return `${titleOf(channel)} (branch ${channel.branch}): ${outcome}`;
  });
  if (lines.length === 0) return ['No remote is set.', ...waitingLines(pending)];
  return [
    ...lines,
    next ? `Next sync: ${next}` : 'Sync runs by hand (sync.schedule is off).',
    ...waitingLines(pending),
  ];
}

async function runSync(client: Client, options: JsonOption): Promise<void> {
  const outcome = await client.call('sync.run', {});
  const lines = outcome.results.flatMap((report) => [
    `${titleOf(report)}: ${report.error ? 'did not finish' : `${report.received} received, ${report.sent} sent`}.`,
    ...report.changes.map((change) => `  To see what came in: dreamd log ${change}`),
  ]);
  print(options, outcome, ({ pending }) => [...lines, ...waitingLines(pending)]);
  for (const { error, warnings } of outcome.results) {
    // An unreachable remote is only a warning, since being offline is normal.
    const isFault = error !== null && error.code !== 'unavailable';
    for (const warning of warnings) console.error(printable(`dreamd: warning: ${warning}`));
    if (error) console.error(printable(`dreamd: ${isFault ? '' : 'warning: '}${error.message}\n${error.hint}`));
    if (isFault) process.exitCode = 1;
  }
}

export function addSyncCommands(program: Command): void {
  withJson(program.command('sync').description('sync memory with your other machines and your teams, through git'))
    .option('--remote <url>', 'set the personal remote first, or "off"')
    .option('--team <url>', 'set this project\'s team remote first, or "off"')
    .option('--branch <name>', 'with --team: the branch, instead of dreamd-team')
    .option('--link <project>', 'say that this project is the one with that id on another machine')
    .option('--project <name>', 'the project, instead of that of the current folder')
    .option('--cwd <folder>', 'take the project from this folder')
    .addOption(new Option('--status', 'show the remotes, and do not sync').conflicts(['remote', 'team', 'link']))
    .action(async (options: SyncOptions) => {
      const { remote, team, branch, link } = options;
      if (branch !== undefined && team === undefined)
        throw new DreamdError('invalid_request', '--branch needs --team.', 'Personal sync uses the branch "dreamd".');
      const client = await connect();
      if (remote !== undefined) await client.call('sync.setRemote', { remote: addressOf(remote) });
      if (link !== undefined) await client.call('sync.link', { ...scopeFrom(options), to: link });
      if (team !== undefined)
        await client.call('sync.setTeam', { ...scopeFrom(options), remote: addressOf(team), branch });
      if (options.status || remote === 'off' || team === 'off')
        print(options, await client.call('sync.get', {}), statusLines);
      else await runSync(client, options);
    });
  addShareCommands(program);
}
