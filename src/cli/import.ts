import { createReadStream, readdirSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Command } from 'commander';
import type { OutputOf } from '../api/operations/index.js';
import { DreamdError, messageOf } from '../base/errors.js';
import { plural } from '../text/strings.js';
import { connect, type JsonOption, print, printable, type ScopeOptions, say, withScope } from './terminal.js';

interface ImportOptions extends JsonOption, ScopeOptions {
  session?: string;
  agent?: string;
  format?: string;
  extract: boolean;
}

type Imported = { file: string } & OutputOf<'transcripts.post'>;

const TRANSCRIPT_NAME = /\.(?:jsonl?|ndjson)(?:\.(?:gz|zst))?$/i;

function filesIn(path: string): string[] {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats)
    throw new DreamdError(
      'not_found',
      `There is no file or folder ${path}.`,
      'Name a transcript, or a folder of them.',
    );
  if (!stats.isDirectory()) return [path];
  const names = readdirSync(path, { recursive: true, encoding: 'utf8' }).filter((name) => TRANSCRIPT_NAME.test(name));
  if (names.length === 0)
    throw new DreamdError(
      'not_found',
      `${path} holds no transcripts.`,
      'They end in .json or .jsonl, with .gz or .zst if compressed.',
    );
  return names.sort().map((name) => join(path, name));
}

function report({ file, format, added, total, project, skipped, skippedCount }: Imported): void {
  say(
    `${file}: ${format}, ${added} of ${plural(total, 'message')} new, ${project ? `project ${project}` : 'no project'}`,
  );
  for (const { line, reason } of skipped.slice(0, 5)) say(`  skipped line ${line}: ${reason}`);
  if (skippedCount > 5) say(`  and ${skippedCount - 5} more lines`);
}

async function importFiles(paths: string[], options: ImportOptions): Promise<void> {
  const files = paths.flatMap(filesIn);
  if (options.session && files.length > 1)
    throw new DreamdError('invalid_request', '--session names one file, not several.', 'Import them one at a time.');
  const client = await connect();
  const { session, project, subagent, agent, format } = options;
  const place = { project, cwd: options.cwd && resolve(options.cwd), defaultCwd: process.cwd() };
  const imported: Imported[] = [];
  const failed: { file: string; error: string }[] = [];
  for (const file of files) {
    try {
      const result = await client.upload(createReadStream(file), {
        ...place,
        session,
        subagent,
        agent,
        format,
        ended: true,
        extract: options.extract,
      });
      imported.push({ file, ...result });
      if (!options.json) report({ file, ...result });
      // So that the next command already sees what was learned. If this fails, the job stays queued.
      if (options.extract) await client.call('sessions.extract', { id: result.session });
    } catch (error) {
      failed.push({ file, error: messageOf(error) });
      console.error(printable(`${file}: ${messageOf(error)}`));
      if (error instanceof DreamdError && error.code === 'unavailable') throw error;
    }
  }
  const added = imported.reduce((sum, result) => sum + result.added, 0);
  print(options, { added, imported, failed }, () => [
    `Read ${plural(imported.length, 'file')} with ${plural(added, 'new message')}; ${failed.length} failed.`,
  ]);
  if (failed.length > 0) process.exitCode = 1;
}

export function addImportCommand(program: Command): void {
  withScope(program.command('import').description('store transcripts and learn from them'))
    .argument('<path...>', 'files, or folders of them')
    .option('--session <id>', "instead of the file's own")
    .option('--agent <name>', 'the program that held the conversation')
    .option('--format <name>', 'instead of detecting it')
    .option('--no-extract', 'store for search only')
    .action(importFiles);
}
