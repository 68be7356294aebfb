import { Command } from 'commander';
import { DreamdError, messageOf, systemCode } from '../util/errors.js';
import { VERSION } from '../util/version.js';
import { printable } from './terminal.js';

const program = new Command('dreamd')
  .description('A local memory daemon for AI coding agents.')
  .version(VERSION)
  .showHelpAfterError('Run "dreamd help" for the commands.');
// The daemon starts sooner, and idles smaller, without the code of the other commands.
if (process.argv[2] === 'serve') (await import('./serve.js')).addServeCommand(program);
else (await import('./commands.js')).addAllCommands(program);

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
