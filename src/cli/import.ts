import { createReadStream } from 'node:fs';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import type { OutputOf } from '../api/operations/index.js';
import type { Client } from '../client/client.js';
import { plural } from '../text/strings.js';
import { groupBy } from '../util/collections.js';
import { DreamdError, messageOf } from '../util/errors.js';
import { filesToImport, type ImportFile } from './import-files.js';
import { type FolderMove, folderMoves } from './project-commands.js';
import { connect, type JsonOption, print, printable, progressBar, type ScopeOptions, withScope } from './terminal.js';

export interface ImportOptions extends JsonOption, ScopeOptions {
  session?: string;
  agent?: string;
  format?: string;
  extract: boolean;
  model?: boolean;
  estimate?: boolean;
  map?: FolderMove[];
}

type Problem = { file: string; reason: string };

export interface Report {
  /** Messages. */
  added: number;
  /** Notes copied from an agent's own memory. */
  memories: number;
  /** Files that had nothing new since an earlier import. */
  unchanged: number;
  imported: ({ file: string } & (Omit<OutputOf<'transcripts.post'>, 'extraction'> | { memories: number }))[];
  skipped: Problem[];
  failed: Problem[];
}

/**
 * A file in a folder that fails with one of these codes is only skipped: history folders hold other JSON and empty
 * sessions.
 */
const NOT_A_TRANSCRIPT = new Set([
  'unknown_format',
  'no_messages',
  'empty_body',
  'binary_body',
  'invalid_json',
  'excluded',
]);
const SKIP_REASONS = {
  'working file': "It is one of Codex's working files.",
  'broken link': 'It is a link that leads nowhere.',
};
const EXAMPLES = 3;
const MAX_LISTED_FILES = 20;

async function importFile(
  client: Client,
  { path, kind, session: inDatabase }: ImportFile,
  options: ImportOptions,
  report: Report,
): Promise<void> {
  const place = { project: options.project, cwd: options.cwd && resolve(options.cwd), defaultCwd: process.cwd() };
  if (kind === 'working file' || kind === 'broken link') {
    report.skipped.push({ file: path, reason: SKIP_REASONS[kind] });
    return;
  }
  if (kind === 'memory') {
    const { memories } = await client.call('memories.import', { path, ...place });
    report.memories += memories;
    if (memories > 0) report.imported.push({ file: path, memories });
    else report.unchanged++;
    return;
  }
  const { session, subagent, agent, format, extract } = options;
  const facts = {
    ...place,
    session: inDatabase ?? session,
    subagent,
    agent,
    format,
    ended: true,
    history: !options.model,
    ...(!extract && { extract }),
  };
  const read =
    kind === 'stream'
      ? await client.upload(createReadStream(path), facts)
      : (await client.call('transcripts.import', { path, ...facts })).read;
  if (!read) {
    report.unchanged++;
    return;
  }
  report.added += read.added;
  report.imported.push({ file: path, ...read });
  // Extract now, so that the next command sees what was learned. If this is interrupted, the job stays queued.
  // A model may take hours or wait at its cap, so with --model the daemon extracts in the background.
  if (extract && !options.model && read.added > 0) await client.call('sessions.extract', { id: read.session });
}

function fileLines(result: Report['imported'][number]): string[] {
  if ('memories' in result) return [`${result.file}: ${plural(result.memories, 'note')}`];
  const { file, format, added, total, project, skipped, skippedCount } = result;
  return [
    `${file}: ${format}, ${added} of ${plural(total, 'message')} new, ${project ? `project ${project}` : 'no project'}`,
    ...skipped.slice(0, EXAMPLES).map(({ line, reason }) => `  skipped line ${line}: ${reason}`),
    ...(skippedCount > EXAMPLES ? [`  and ${plural(skippedCount - EXAMPLES, 'more line')}`] : []),
  ];
}

function reportLines({ added, memories, unchanged, imported, skipped, failed }: Report): string[] {
  const transcripts = imported.filter((result) => 'format' in result);
  const lines = transcripts.reduce((sum, result) => sum + result.skippedCount, 0);
  const unknown = transcripts.flatMap((result) => Object.values(result.unknown)).reduce((sum, count) => sum + count, 0);
  const listed =
    imported.length <= MAX_LISTED_FILES
      ? imported
      : transcripts.filter((result) => result.skippedCount > 0).slice(0, MAX_LISTED_FILES);
  return [
    ...listed.flatMap(fileLines),
    ...[...groupBy(skipped, ({ reason }) => reason)].flatMap(([reason, files]) => [
      `Skipped ${plural(files.length, 'file')}. ${reason}`,
      ...files.slice(0, EXAMPLES).map(({ file }) => `  ${file}`),
    ]),
    `Read ${plural(imported.length, 'file')}: ${plural(added, 'new message')}, ${plural(memories, 'note')} copied. ${unchanged} unchanged, ${skipped.length} skipped, ${failed.length} failed.`,
    ...(lines + unknown > 0
      ? [`Within them, ${plural(lines, 'line')} skipped and ${plural(unknown, 'record')} of unknown types.`]
      : []),
  ];
}

/** The daemon records how far it has read each file, so an import that was cut off carries on where it stopped. */
export async function importFiles(client: Client, files: ImportFile[], options: ImportOptions): Promise<Report> {
  const report: Report = { added: 0, memories: 0, unchanged: 0, imported: [], skipped: [], failed: [] };
  const bar = await progressBar('{value}/{total} files, {added} messages');
  bar.start(files.length, 0, { added: 0 });
  for (const file of files) {
    try {
      await importFile(client, file, options, report);
    } catch (error) {
      const code = error instanceof DreamdError ? error.code : '';
      const problems = !file.isNamed && NOT_A_TRANSCRIPT.has(code) ? report.skipped : report.failed;
      problems.push({ file: file.path, reason: messageOf(error) });
      if (code === 'unavailable') break;
    }
    bar.increment({ added: report.added });
  }
  bar.stop();
  return report;
}

async function importAll(paths: string[], options: ImportOptions): Promise<void> {
  const files = paths.flatMap(filesToImport);
  if (options.session && files.length > 1)
    throw new DreamdError('invalid_request', '--session names one file, not several.', 'Import them one at a time.');
  const client = await connect();
  const status = await client.call('status.get', {});
  if (options.model && status.engine !== 'model')
    throw new DreamdError(
      'invalid_request',
      '--model needs a model, and none is set.',
      'Run "dreamd setup", or leave it out.',
    );
  if (options.estimate || (status.engine === 'model' && options.extract)) {
    const { estimateFor, estimateLines } = await import('./import-estimate.js');
    const estimate = await estimateFor(status, files, options);
    if (options.estimate) return print(options, estimate, estimateLines);
    for (const line of estimateLines(estimate)) console.error(line);
  }
  for (const move of options.map ?? []) await client.call('projects.mapFolder', move);
  const report = await importFiles(client, files, options);
  for (const { file, reason } of report.failed) console.error(printable(`${file}: ${reason}`));
  print(options, report, reportLines);
  if (report.failed.length > 0) process.exitCode = 1;
}

export function addImportCommand(program: Command): void {
  withScope(
    program.command('import').description("learn from transcripts, and copy Claude Code's or Codex's own memory"),
  )
    .argument('<path...>', 'files, or folders of them')
    .option('--session <id>', "instead of the file's own")
    .option('--agent <name>', 'the program that held the conversation')
    .option('--format <name>', 'instead of detecting it')
    .option('--no-extract', 'store for search only')
    .option('--model', 'have the model read them, instead of rules')
    .option('--map <old=new>', 'where a folder that the transcripts name is now; may be repeated', folderMoves)
    .option('--estimate', 'only say what the model would cost')
    .action(importAll);
}
