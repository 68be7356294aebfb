import type { Command } from 'commander';
import type { OutputOf } from '../api/operations/index.js';
import type { Client } from '../client/client.js';
import { DreamdError } from '../util/errors.js';
import { changeLine, diffLines, dreamLines } from './change-text.js';
import {
  connect,
  type JsonOption,
  print,
  type ScopeOptions,
  scopeFrom,
  wholeNumber,
  withJson,
  withScope,
} from './terminal.js';

const EDITS_IN_A_LIST = 5;

async function printDream(client: Client, dream: OutputOf<'dreams.get'>, options: JsonOption): Promise<void> {
  const change = dream.change ? await client.call('changes.get', { id: dream.change }) : undefined;
  print(options, dream, () => dreamLines(dream, change));
  if (dream.status === 'failed') process.exitCode = 1;
}

function addDreamCommand(program: Command): void {
  const dream = withScope(program.command('dream').description("tidy this project's memory now, or review a dream"))
    .option('--all', 'in every project, and in your own notes')
    .option('--review', 'propose the changes, and wait for apply or discard')
    .option('--no-wait', 'return while it runs')
    .action(async (options: JsonOption & ScopeOptions & { all?: boolean; review?: boolean; wait: boolean }) => {
      const client = await connect();
      const { review, wait } = options;
      await printDream(
        client,
        await client.call('dreams.create', { ...(!options.all && scopeFrom(options)), review, wait }),
        options,
      );
    });
  const actions = [
    ['show', 'dreams.get', 'show a dream and its changes'],
    ['apply', 'dreams.apply', 'apply a dream that waits for review'],
    ['discard', 'dreams.discard', 'drop a dream that waits for review'],
    ['cancel', 'dreams.cancel', 'stop a dream'],
  ] as const;
  for (const [name, method, description] of actions) {
    dream
      .command(`${name} <id>`)
      .description(description)
      .action(async (id: string) => {
        const client = await connect();
        await printDream(client, await client.call(method, { id }), dream.opts());
      });
  }
}

/** The newest change that is neither undone nor an undo, so that a second `undo` goes further back. */
async function lastUndoable(client: Client, memory: string | undefined): Promise<string> {
  const { items } = await client.call('changes.list', { memory });
  const isUndoable = ({ cause, edits, pages }: (typeof items)[number]): boolean => {
    if (cause === 'revert') return false;
    if (memory) return edits.some((edit) => !edit.reverted && edit.memory === memory);
    return (edits.length > 0 ? edits : pages).some((edit) => !edit.reverted);
  };
  const change = items.find(isUndoable);
  if (!change) throw new DreamdError('not_found', 'There is no recent change to undo.', 'Name one from "dreamd log".');
  return change.id;
}

export function addHistoryCommands(program: Command): void {
  addDreamCommand(program);

  withJson(program.command('log').description('show the changes to memory, newest first'))
    .argument('[change]', 'show this one in full')
    .option('--limit <count>', 'how many', wholeNumber, 20)
    .action(async (id: string | undefined, options: JsonOption & { limit: number }) => {
      const client = await connect();
      if (id)
        return print(options, await client.call('changes.get', { id }), (change) => [
          changeLine(change),
          ...diffLines(change),
        ]);
      print(options, await client.call('changes.list', { limit: options.limit }), ({ items }) =>
        items.length > 0
          ? items.flatMap((change) => [changeLine(change), ...diffLines(change, EDITS_IN_A_LIST)])
          : ['No changes yet.'],
      );
    });

  withJson(program.command('undo').description('take back a change, by default the last'))
    .argument('[change]', 'from "dreamd log"')
    .option('--memory <id>', 'only what it did to this note')
    .action(async (named: string | undefined, options: JsonOption & { memory?: string }) => {
      const client = await connect();
      const id = named ?? (await lastUndoable(client, options.memory));
      print(options, await client.call('changes.revert', { id, memory: options.memory }), (change) => [
        `Undid ${id} as ${change.id}:`,
        ...diffLines(change),
      ]);
    });
}
