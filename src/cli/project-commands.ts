import { resolve } from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import type { OutputOf } from '../api/operations/index.js';
import { type Client, connect as connectToDaemon } from '../client/client.js';
import { plural } from '../text/strings.js';
import { connect, type ItemResult, type JsonOption, print, printable, runForEach, withJson } from './terminal.js';

type Project = OutputOf<'projects.list'>['items'][number];

async function allProjects(client: Client, cursor?: string): Promise<Project[]> {
  const { items, next } = await client.call('projects.list', { limit: 1000, cursor });
  return [...items, ...(next ? await allProjects(client, next) : [])];
}

const linesOf = ({ id, remote, folders, sessions, memories, formerIds, mayBelongTo }: Project): string[] => [
  `${id}  ${plural(memories, 'note')}, ${plural(sessions, 'session')}`,
  ...[...(remote ? [remote] : []), ...folders].map((place) => `  ${place}`),
  ...(formerIds.length > 0 ? [`  Formerly ${formerIds.join(', ')}`] : []),
  ...(mayBelongTo ? [`  It may belong to ${mayBelongTo.project}: ${mayBelongTo.reason}.`] : []),
];

const movedLine = ({ from, to, memories, sessions }: OutputOf<'projects.merge'>): string =>
  `Moved ${plural(memories, 'note')} and ${plural(sessions, 'session')} from ${from} to ${to}.`;

const mergeResult = (moved: OutputOf<'projects.merge'>): ItemResult => ({
  data: moved,
  text: `${movedLine(moved)} To take it back: dreamd projects undo ${moved.from}`,
});

export function addProjectCommands(program: Command): void {
  const projects = withJson(program.command('projects').description('list, rename and merge projects'));
  projects.action(async (options: JsonOption) => {
    print(options, { items: await allProjects(await connect()), next: null }, ({ items }) =>
      items.length > 0 ? items.flatMap(linesOf) : ['No project has sessions or notes yet.'],
    );
  });
  projects
    .command('rename <project> <name>')
    .description('give it another id; the old one still finds it')
    .action(async (from: string, to: string) => {
      const client = await connect();
      await runForEach([from], projects.opts(), async () =>
        mergeResult(await client.call('projects.rename', { from, to })),
      );
    });
  projects
    .command('merge <project> <others...>')
    .usage('<project...> <into>')
    .description('move all of one or more projects into the last one named')
    .action(async (first: string, others: string[]) => {
      const client = await connect();
      const to = others.at(-1) ?? '';
      await runForEach([first, ...others.slice(0, -1)], projects.opts(), async (from) =>
        mergeResult(await client.call('projects.merge', { from, to })),
      );
    });
  projects
    .command('undo <ids...>')
    .description('undo the merge or rename of the projects that had these ids')
    .action(async (ids: string[]) => {
      const client = await connect();
      await runForEach(ids, projects.opts(), async (id) => {
        const moved = await client.call('projects.undo', { id });
        return { data: moved, text: movedLine(moved) };
      });
    });
  projects
    .command('keep <projects...>')
    .description('say that they belong to no other project')
    .action(async (names: string[]) => {
      const client = await connect();
      await runForEach(names, projects.opts(), async (name) => {
        const kept = await client.call('projects.keep', { id: name });
        return { data: kept, text: `${kept.id} stays a project of its own.` };
      });
    });
}

/** Before each command: completes a short name in `--project`, or says that no project has that name. */
export async function completeProjectName(_program: Command, command: Command): Promise<void> {
  const name: unknown = command.getOptionValue('project');
  if (typeof name !== 'string') return;
  // Errors are ignored here: the command itself reports a daemon that is down, or an invalid name.
  const found = await connectToDaemon()
    .then((client) => client.call('projects.find', { name }))
    .catch(() => undefined);
  if (found?.id) command.setOptionValue('project', found.id);
  else if (found?.suggestions.length)
    console.error(
      printable(`dreamd: no project is named "${name}" so far. Did you mean ${found.suggestions.join(' or ')}?`),
    );
}

export interface FolderMove {
  from: string;
  to: string;
}

/** Reads one `--map old=new`. */
export function folderMoves(value: string, earlier: FolderMove[] = []): FolderMove[] {
  const [, from, to] = /^(.+?)=(.+)$/s.exec(value) ?? [];
  if (!from || !to) throw new InvalidArgumentError('It must be the old path, "=" and the new one.');
  return [...earlier, { from, to: resolve(to) }];
}
