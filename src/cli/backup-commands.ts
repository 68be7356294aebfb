import type { Command } from 'commander';
import { homeOf } from '../config/home.js';
import { plural } from '../text/strings.js';
import { throwExplained } from '../util/errors.js';
import { type JsonOption, print, withJson } from './terminal.js';

export function addBackupCommands(program: Command): void {
  const home = homeOf(process.env);

  withJson(program.command('backup').description('copy the home as of one instant, also while the daemon runs'))
    .argument('[folder]', 'a new or empty folder; by default one beside the home')
    .action(async (folder: string | undefined, options: JsonOption) => {
      const { backUp } = await import('../maintenance/backup.js');
      print(options, await backUp(home, folder).catch(throwExplained), ({ path, files, bytes }) => [
        `Backed up ${plural(files, 'file')} (${(bytes / 1e6).toFixed(1)} MB) to ${path}`,
      ]);
    });

  withJson(program.command('restore').description('bring a backup back, and move aside what it replaces'))
    .argument('<backup>', 'a folder from "dreamd backup", or a database from backups/ in the home')
    .action(async (backup: string, options: JsonOption) => {
      const { restore } = await import('../maintenance/restore.js');
      print(options, await restore(home, backup).catch(throwExplained), ({ previous }) => [
        `Restored ${home.root}. Run "dreamd start".`,
        ...(previous ? [`What it held before is in ${previous}`] : []),
      ]);
    });
}
