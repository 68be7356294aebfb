import { type Command, Option } from 'commander';
import type { InputOf } from '../api/operations/index.js';
import type { Client } from '../client/client.js';
import { dayAt } from '../text/dates.js';
import { clip } from '../text/strings.js';
import { DreamdError } from '../util/errors.js';
import { changeLine } from './change-text.js';
import { addContextCommand } from './context-command.js';
import { listAll, memoryLine, scopeLabel } from './memory-text.js';
import { addSearchCommands } from './search-commands.js';
import { connect, type JsonOption, print, type ScopeOptions, scopeFrom, withJson, withScope } from './terminal.js';

type Options<Name extends Parameters<Client['call']>[0], Key extends keyof InputOf<Name>> = JsonOption &
  ScopeOptions &
  Pick<InputOf<Name>, Key>;

const typeOption = (): Option =>
  new Option('--type <type>', 'the kind of note').choices(['user', 'feedback', 'project', 'reference']);

function addReading(program: Command): void {
  addSearchCommands(program);

  withScope(program.command('list').description('list the notes that apply here'))
    .option('--all', 'of every project')
    .addOption(typeOption())
    .action(async (options: Options<'memories.list', 'type'> & { all?: boolean }) => {
      const items = await listAll(await connect(), { ...(!options.all && scopeFrom(options)), type: options.type });
      print(options, { items, next: null }, () =>
        items.length > 0
          ? items.map(memoryLine)
          : [options.all ? 'No memories yet.' : 'No memories here yet. "dreamd list --all" shows every project.'],
      );
    });

  withJson(program.command('why').description('show where a note came from'))
    .argument('<id>')
    .action(async (id: string, options: JsonOption) => {
      const client = await connect();
      const memory = await client.call('memories.get', { id });
      const { items: changes } = await client.call('changes.list', { memory: id });
      print(options, memory, () => [
        memory.body,
        '',
        `A ${memory.type} note for ${scopeLabel(memory)}, in ${memory.path}`,
        ...(memory.sharedBy ? [`Shared by ${memory.sharedBy}`] : []),
        ...(memory.state === 'pending' ? ['No agent sees it until you accept it: dreamd review'] : []),
        ...(memory.stale ? [`Stale: ${memory.stale}`] : []),
        '',
        ...(memory.evidence.length === 0 ? ['It was written directly, and rests on no transcript.'] : []),
        ...memory.evidence.map(
          ({ quote, session, message, at }) =>
            `"${quote}"\n  ${at ? dayAt(at) : 'said'} in session ${session}, message ${message}`,
        ),
        '',
        ...changes.map(changeLine),
      ]);
    });
}

/** For `forget` with words instead of an id. Words may match the wrong note, so it only lists the ids of matches. */
async function suggestIds(client: Client, words: string, error: unknown): Promise<never> {
  if (!(error instanceof DreamdError) || error.code !== 'not_found') throw error;
  const { hits } = await client.call('search', { ...scopeFrom({}), q: words, in: 'memories', limit: 5 });
  const choices = hits.flatMap(({ kind, id, text }) =>
    kind === 'memory' ? `  dreamd forget ${id}   # ${clip(text, 80)}` : [],
  );
  throw new DreamdError(
    'not_found',
    `No note has the id "${words}".`,
    choices.join('\n') || '"dreamd list" shows them.',
  );
}

function addWriting(program: Command): void {
  withScope(program.command('remember').description('write a note for this project'))
    .argument('<text...>')
    .option('--user', 'for every project')
    .option('--pin', 'always serve it first')
    .addOption(new Option('--share', "for the project's team too").conflicts(['user', 'subagent']))
    .addOption(typeOption())
    .action(
      async (
        words: string[],
        options: Options<'memories.create', 'type'> & { user?: boolean; pin?: boolean; share?: boolean },
      ) => {
        const scope = options.user ? { subagent: options.subagent } : scopeFrom(options);
        const memory = await (await connect()).call('memories.create', {
          ...scope,
          body: words.join(' '),
          type: options.type,
          pinned: options.pin,
          shared: options.share,
        });
        print(options, memory, () => [
          `Remembered as ${memory.id}, for ${scopeLabel(memory)}.`,
          ...(memory.redacted ? [`A secret or private text was left out. It reads: ${memory.body}`] : []),
        ]);
      },
    );

  withJson(program.command('forget').description('forget a note, so that old transcripts cannot teach it again'))
    .argument('<id>', 'from "dreamd list" or "dreamd search"')
    .option('--purge', 'also erase its text from the journal, for good')
    .option('--session', 'the id is that of a session: erase it, and what only it supported, for good')
    .action(async (id: string, options: JsonOption & { purge?: boolean; session?: boolean }) => {
      const client = await connect();
      if (options.session) {
        const erased = await client.call('sessions.forget', { id });
        return print(options, erased, ({ forgotten }) => [
          `Erased session ${id}.`,
          ...forgotten.map((memory) => `Forgot ${memory}.`),
        ]);
      }
      const forgotten = await client
        .call('memories.forget', { id, purge: options.purge })
        .catch((error: unknown) => suggestIds(client, id, error));
      print(options, forgotten, ({ change, quotedIn }) =>
        quotedIn
          ? [
              `Purged ${id}.`,
              ...quotedIn.map(
                (session) => `Session ${session} still holds its quote. "dreamd forget --session" erases a session.`,
              ),
            ]
          : [`Forgot ${id}. To bring it back: dreamd undo ${change}`],
      );
    });
}

export function addMemoryCommands(program: Command): void {
  addContextCommand(program);
  addReading(program);
  addWriting(program);
}
