import type { Command } from 'commander';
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
import { addWebCommands } from './web-commands.js';

/** In the order in which the help lists them. */
export function addAllCommands(program: Command): void {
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
}
