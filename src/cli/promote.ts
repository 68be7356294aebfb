import { mkdirSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import type { Command } from 'commander';
import type { Client } from '../client/client.js';
import { locate } from '../projects/git.js';
import { readMarkdownFile, writeMarkdownFile } from '../sync/marked-block.js';
import { DreamdError } from '../util/errors.js';
import type { Memory } from './memory-text.js';
import { connect, type JsonOption, print, say, withJson } from './terminal.js';

interface PromoteOptions extends JsonOption {
  to?: string;
  skill?: boolean | string;
  cwd?: string;
  yes?: boolean;
}

const refusal = (id: string, obstacle: string, hint: string): DreamdError =>
  new DreamdError('invalid_request', `Memory ${id} ${obstacle}, so it was not promoted.`, hint);

/**
 * Every agent and teammate reads the repository, so a note that is personal, stale or waiting for review is refused.
 */
async function assertSettled(client: Client, { id, type, state, stale, project }: Memory): Promise<void> {
  if (type === 'user') throw refusal(id, 'describes you', 'Only what holds for the project goes into its repository.');
  if (state === 'stale')
    throw refusal(id, `could not be confirmed (${stale})`, 'Reword it, or let a dream confirm it.');
  const { items } = await client.call('review.list', { project: project ?? undefined });
  const isOpen = items.some(({ kind, memory, other }) => kind !== 'repeated' && [memory.id, other?.id].includes(id));
  if (isOpen || state === 'pending') throw refusal(id, 'waits for review', 'Run "dreamd review" first.');
}

async function mayWrite({ yes, json }: PromoteOptions): Promise<boolean> {
  if (yes || json || !process.stdin.isTTY || !process.stdout.isTTY) return Boolean(yes);
  const { confirm } = await import('@clack/prompts');
  return (await confirm({ message: 'Write this?', initialValue: false })) === true;
}

async function promote(id: string, options: PromoteOptions): Promise<void> {
  const client = await connect();
  const cwd = resolve(options.cwd ?? '.');
  const memory = await client.call('memories.get', { id });
  await assertSettled(client, memory);
  if (!options.to && memory.project !== null && memory.project !== (await client.call('projects.find', { cwd })).id)
    throw refusal(
      id,
      `is of project ${memory.project}, and this folder is not`,
      'Run this in that project, or name the file with --to.',
    );

  // Loaded only here, since the redactor is slow to load.
  const [{ asRule, asSkill, isProcedure }, { createPatch }] = await Promise.all([
    import('./promoted-file.js'),
    import('diff'),
  ]);
  const { checkout } = locate(cwd);
  const to = options.to && resolve(options.to);
  const isSkill = options.skill === undefined ? isProcedure(memory) && !to?.endsWith('.md') : options.skill !== false;
  const { path, before, after } = isSkill
    ? asSkill(memory, checkout, typeof options.skill === 'string' ? options.skill : undefined, to)
    : asRule(memory, to ?? join(checkout, 'AGENTS.md'));
  const shown = relative(process.cwd(), path);
  if (before === after)
    return print(options, { path, diff: '', written: false }, () => [`${shown} holds that already.`]);

  const diff = createPatch(shown, before, after).replace(/^Index: .*\n=+\n/, '');
  if (!options.json) say(diff.replaceAll('\r', ''));
  const written = await mayWrite(options);
  if (written) {
    if (readMarkdownFile(path) !== before)
      throw new DreamdError('conflict', `${shown} was edited in the meantime.`, 'Run this again.');
    if (isSkill) mkdirSync(dirname(path), { recursive: true });
    writeMarkdownFile(path, after);
  }
  print(options, { path, diff, written }, () => [
    written
      ? `Wrote ${shown}. The note stays in memory${isSkill ? '' : ', for the agents that do not read that file'}.`
      : 'Nothing was written. --yes writes it without asking.',
  ]);
}

export function addPromoteCommand(program: Command): void {
  withJson(
    program.command('promote <id>').description('write a settled rule into AGENTS.md, or a procedure as a skill'),
  )
    .option('--to <path>', 'another instruction file, or for a skill another folder of skills')
    .option('--skill [name]', 'as an Agent Skill, which is the default for numbered steps')
    .option('--no-skill', 'as a rule, even if it has steps')
    .option('--cwd <folder>', 'into the checkout that holds this folder')
    .option('--yes', 'write it after showing the diff, without asking')
    .action(promote);
}
