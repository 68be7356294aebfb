import { Command } from 'commander';
import { DreamdError, messageOf, systemCode } from '../util/errors.js';
import { VERSION } from '../util/version.js';
import { addAgentCommands } from './agent-commands.js';
import { addBackupCommands } from './backup-commands.js';
import { addDaemonCommands } from './daemon-commands.js';
import { addHistoryCommands } from './history-commands.js';
import { addImportCommand } from './import.js';
import { addMemoryCommands } from './memory-commands.js';
import { addProjectCommands, completeProjectName } from './project-commands.js';
import { addPromoteCommand } from './promote.js';
import { addReviewCommand } from './review-commands.js';
import { addSetupCommand } from './setup/command.js';
import { addSyncCommands } from './sync-commands.js';
import { printable } from './terminal.js';
import { addWebCommands } from './web-commands.js';

const program = new Command('dreamd')
  .description('A local memory daemon for AI coding agents.')
  .version(VERSION)
  .showHelpAfterError('Run "dreamd help" for the commands.');
addSetupCommand(program);
addDaemonCommands(program);
addAgentCommands(program);
addImportCommand(program);
addMemoryCommands(program);
addReviewCommand(program);
addHistoryCommands(program);
addProjectCommands(program);
addPromoteCommand(program);
addSyncCommands(program);
addWebCommands(program);
addBackupCommands(program);
program.hook('preAction', completeProjectName);

// A pager or `head` may close the pipe early.
process.stdout.on('error', (error) => process.exit(systemCode(error) === 'EPIPE' ? 0 : 1));

try {
  await program.parseAsync();
} catch (error) {
  console.error(
    printable(`dreamd: ${messageOf(error)}${error instanceof DreamdError && error.hint ? `\n${error.hint}` : ''}`),
  );
  process.exitCode ||= 1;
}
