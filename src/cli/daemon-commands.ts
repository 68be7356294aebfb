import { Argument, type Command } from 'commander';
import { reachDaemon } from '../client/client.js';
import { homeOf } from '../config/home.js';
import { plural } from '../text/strings.js';
import { startDetached, stopDaemon } from './daemon-process.js';
import { addServeCommand } from './serve.js';
import { statusLines } from './status-text.js';
import { connect, type JsonOption, print, say, withJson } from './terminal.js';

export function addDaemonCommands(program: Command): void {
  const home = homeOf(process.env);

  addServeCommand(program);

  withJson(program.command('start').description('start the daemon in the background')).action(
    async (options: JsonOption) => {
      const running = await reachDaemon(home);
      const { pid, url, version } = running ?? (await startDetached(home, process.env));
      print(options, { pid, url, version }, () => [
        `dreamd is ${running ? 'already ' : ''}running at ${url} (pid ${pid}).`,
      ]);
    },
  );

  withJson(program.command('stop').description('stop the daemon, and keep hooks from starting it')).action(
    async (options: JsonOption) => {
      const stopped = await stopDaemon(home);
      print(options, { stopped }, () => [stopped ? 'dreamd has stopped.' : 'dreamd is not running.']);
    },
  );

  withJson(program.command('status').description('show what the daemon holds, and any warnings')).action(
    async (options: JsonOption) => {
      const client = await connect();
      print(options, await client.call('status.get', {}), (status) => statusLines(status, client, home));
    },
  );

  withJson(program.command('config').description('check the settings, and show where each comes from')).action(
    async (options: JsonOption) => {
      const { listSettings, loadSettings, nested } = await import('../config/settings.js');
      const { scheduleCautions } = await import('../config/schedules.js');
      const settings = listSettings(home, process.env);
      print(options, nested(settings), () => [
        `# ${home.config}`,
        ...settings.map(
          ({ key, value, from, variable }) =>
            `${`${key}: ${JSON.stringify(value)}`.padEnd(36)} # ${from === 'environment' ? variable : from}`,
        ),
        ...scheduleCautions(loadSettings(home, process.env)).map((caution) => `# ${caution}`),
      ]);
    },
  );

  withJson(program.command('reindex').description('build the search index again from the stored messages')).action(
    async (options: JsonOption) => {
      print(options, await (await connect()).call('search.rebuild', {}), ({ messages }) => [
        `Indexed ${plural(messages, 'message')}.`,
      ]);
    },
  );

  withJson(program.command('expire').description('remove now what the retention settings no longer keep')).action(
    async (options: JsonOption) => {
      print(options, await (await connect()).call('retention.run', {}), ({ messages, toolResults }) => [
        `Removed the text of ${plural(messages, 'message')}, and ${plural(toolResults, 'tool result')}.`,
      ]);
    },
  );

  withJson(program.command('confirm').description('end the pause after a mass deletion under memory/'))
    .addArgument(
      new Argument('<action>', 'write the missing files again, or forget them').choices(['restore', 'forget']),
    )
    .action(async (action: 'restore' | 'forget', options: JsonOption) => {
      const result = await (await connect()).call('deletion.confirm', { action });
      print(options, result, ({ files }) => [
        `${action === 'restore' ? 'Restored' : 'Forgot'} ${plural(files, 'file')}.`,
      ]);
    });

  program
    .command('service')
    .description('run the daemon as a service')
    .command('install')
    .description('write a systemd user unit, or on macOS a launchd agent')
    .option('--dry-run', 'print it instead')
    .action(async ({ dryRun }: { dryRun?: boolean }) => {
      const { installService, serviceFor } = await import('./service.js');
      const service = serviceFor(home, process.env);
      if (dryRun) return say(service.content.trimEnd());
      installService(home, service);
      say(
        `Wrote ${service.path}`,
        ...service.cautions,
        'To start it now and at every login:',
        ...['dreamd stop', ...service.commands].map((command) => `  ${command}`),
      );
    });

  program
    .command('demo')
    .description('show the whole loop on a short example, in a throwaway home')
    .action(async () => (await import('./demo.js')).demo());
}
