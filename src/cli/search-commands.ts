import { type Command, Option } from 'commander';
import type { InputOf, OutputOf } from '../api/operations/index.js';
import { dayAt } from '../text/dates.js';
import { oneLine, plural } from '../text/strings.js';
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

type SearchOptions = JsonOption &
  ScopeOptions &
  Pick<InputOf<'search'>, 'in' | 'limit' | 'since' | 'until'> & { all?: boolean };
type Hit = Omit<OutputOf<'search'>['hits'][number], 'score'>;

const SPEAKERS = { human: 'you', assistant: 'the agent', tool: 'a tool', harness: 'the harness' };

const headingOf = ({ kind, id, session, timestamp, origin, speaker, copies }: Hit): string =>
  [
    kind,
    id,
    timestamp && dayAt(timestamp),
    session && `in session ${session}`,
    origin && `by ${speaker ?? SPEAKERS[origin]}`,
    copies && `and ${plural(copies, 'copy', 'copies')}`,
  ]
    .filter(Boolean)
    .join('  ');

function openedLines({ request, reply, ...hit }: OutputOf<'search.read'>): string[] {
  const parts = [
    request && `Asked in ${headingOf({ kind: 'message', ...request })}\n${request.text}`,
    `${headingOf(hit)}\n${hit.text}`,
    reply && `Settled in ${headingOf({ kind: 'message', ...reply })}\n${reply.text}`,
  ];
  return [parts.filter(Boolean).join('\n\n')];
}

export function addSearchCommands(program: Command): void {
  withScope(program.command('search').description('search notes, wiki pages and messages'))
    .argument('<words...>')
    .option('--all', 'in every project')
    .addOption(new Option('--in <where>', 'what to search').choices(['all', 'memories', 'transcripts']))
    .option('--limit <count>', 'how many hits', wholeNumber)
    .option('--since <time>', 'from this ISO date or time')
    .option('--until <time>', 'up to this ISO date or time')
    .action(async (words: string[], options: SearchOptions) => {
      const { limit, since, until } = options;
      const found = await (await connect()).call('search', {
        ...(!options.all && scopeFrom(options)),
        q: words.join(' '),
        in: options.in,
        limit,
        since,
        until,
      });
      print(options, found, ({ hits }) =>
        hits.length === 0 ? ['No hits.'] : hits.map((hit) => `${headingOf(hit)}\n  ${oneLine(hit.text)}`),
      );
    });

  withJson(
    program.command('read').description('show all of a search hit, with its request and the reply that settled it'),
  )
    .argument('<id>')
    .option('--session <id>', "the hit's session, if several have a message with this id")
    .action(async (id: string, options: JsonOption & { session?: string }) => {
      print(options, await (await connect()).call('search.read', { id, session: options.session }), openedLines);
    });
}
