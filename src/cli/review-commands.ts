import type { Command } from 'commander';
import type { InputOf, OutputOf } from '../api/operations/index.js';
import type { Client } from '../client/client.js';
import { dayAt } from '../text/dates.js';
import { clip, plural } from '../text/strings.js';
import { type Memory, scopeLabel } from './memory-text.js';
import { reword, setTrigger } from './review-edit.js';
import { connect, type JsonOption, print, runForEach, say, withJson } from './terminal.js';

type Item = OutputOf<'review.list'>['items'][number];
type Keep = InputOf<'memories.settle'>['keep'];

const QUOTES_SHOWN = 2;

const indented = (text: string): string => text.replace(/^/gm, '    ');

function whatItIs({ kind, memory }: Item): string {
  const sessions = new Set(memory.evidence.map(({ session }) => session)).size;
  if (kind === 'suggestion') return `suggested, from ${plural(sessions, 'session')}`;
  if (kind === 'pair') return 'which may replace an older note';
  if (kind === 'repeated') return 'which you had to repeat, though the agent had it';
  if (kind === 'unconfirmed') return 'learned by an earlier version, and served until you decide';
  return memory.sharedBy ? `shared by ${memory.sharedBy}` : 'set aside by sync';
}

function otherLines({ kind, memory, other }: Item): string[] {
  if (!other)
    return memory.conflictsWith
      ? [`  It is an edit of ${memory.conflictsWith}, which was forgotten or is broken.`]
      : [];
  const relation = kind === 'conflict' ? 'conflicts with' : 'may replace';
  return [`  It ${relation} ${other.id}, which says:`, indented(other.body)];
}

const quoteLines = ({ evidence }: Memory): string[] =>
  evidence.slice(-QUOTES_SHOWN).map(({ quote, at }) => `  Said${at ? ` on ${dayAt(at)}` : ''}: "${clip(quote, 300)}"`);

/** Shows the note in full and with its labels, so that the person reviews everything that an agent would see. */
function linesOf(item: Item): string[] {
  const { memory } = item;
  const labels = [memory.name, memory.description].filter(
    (label) => !memory.body.replace(/\s+/g, ' ').includes(label.replace(/…$/, '')),
  );
  return [
    `${memory.id}  ${memory.type} note for ${scopeLabel(memory)}, ${whatItIs(item)}`,
    ...[...labels, ...(memory.when ? [`when ${memory.when}`] : [])].map((label) => `  Label: ${label}`),
    indented(memory.body),
    ...quoteLines(memory),
    ...otherLines(item),
    ...(item.kind === 'repeated'
      ? [`  Better words or a trigger may help: edit ${memory.path} in the home, or use "dreamd ui".`]
      : []),
    '',
  ];
}

/** Asks about one item, and returns the key that was pressed. Escape and Ctrl+C count as "q". */
async function askAbout({ kind, other }: Item, progress: string, mayUndo: boolean): Promise<string> {
  const { selectKey, isCancel } = await import('@clack/prompts');
  const options = [
    { value: 'y', label: other ? 'keep this one' : 'keep it' },
    { value: 'n', label: other ? 'keep the other' : 'drop it' },
    ...(other ? [{ value: 'b', label: 'keep both' }] : []),
    ...(kind === 'conflict'
      ? []
      : [
          { value: 'e', label: 'reword it' },
          { value: 't', label: 'set a trigger' },
        ]),
    { value: 's', label: 'skip' },
    ...(mayUndo ? [{ value: 'u', label: 'undo the last' }] : []),
    { value: 'q', label: 'quit' },
  ];
  const key = await selectKey({ message: progress, options });
  return isCancel(key) ? 'q' : String(key);
}

const KEEP_BY_KEY: Record<string, Keep> = { y: 'this', n: 'other', b: 'both' };

/** Returns the id of the changeset, if the decision made one. */
async function settle(client: Client, { memory, other }: Item, keep: Keep): Promise<string[]> {
  const { change } = await client.call('memories.settle', {
    id: memory.id,
    keep,
    ifRevision: memory.revision,
    ifOtherRevision: other?.revision,
  });
  return change ? [change] : [];
}

/** The list is read again after each key, since one decision can settle another. */
async function reviewByKey(client: Client): Promise<void> {
  const skipped = new Set<string>();
  const changes: string[] = [];
  for (;;) {
    const { items, total } = await client.call('review.list', { limit: skipped.size + 1 });
    const item = items.find(({ memory }) => !skipped.has(memory.id));
    if (!item) break;
    say('', ...linesOf(item).slice(0, -1));
    const key = await askAbout(item, `${total - skipped.size} to go`, changes.length > 0);
    const keep = KEEP_BY_KEY[key];
    if (key === 'q') break;
    if (key === 'u') await client.call('changes.revert', { id: changes.pop() ?? '' });
    else if (key === 'e') changes.push(...(await reword(client, item.memory)));
    else if (key === 't') changes.push(...(await setTrigger(client, item.memory)));
    else if (keep) changes.push(...(await settle(client, item, keep)));
    else skipped.add(item.memory.id);
  }
  say(changes.length > 0 ? `Settled ${changes.length}. "dreamd undo" takes back the last.` : 'Nothing was changed.');
}

export function addReviewCommand(program: Command): void {
  const review = withJson(
    program
      .command('review')
      .description('decide on suggestions, doubtful pairs, team notes and conflicts, one key each'),
  ).option('--list', 'only list them, as it does without a terminal');
  review.action(async (options: JsonOption & { list?: boolean }) => {
    const client = await connect();
    const { items } = await client.call('review.list', {});
    if (items.length > 0 && !options.json && !options.list && process.stdin.isTTY && process.stdout.isTTY)
      return reviewByKey(client);
    const memories = items.map(({ kind, memory, other }) => ({ ...memory, review: { kind, other } }));
    print(options, { items: memories, next: null }, () =>
      items.length > 0
        ? [
            ...items.flatMap(linesOf),
            'Next: "dreamd review accept <id>", "reject <id>", or for two notes "keep-both <id>"',
          ]
        : ['Nothing waits for review.'],
    );
  });
  const actions = [
    ['accept', 'this', 'Accepted', 'serve it, in place of the note that it conflicts with or may replace'],
    ['reject', 'other', 'Rejected', 'forget it'],
    ['keep-both', 'both', 'Kept', 'serve it beside the other note'],
  ] as const;
  for (const [name, keep, done, description] of actions) {
    review
      .command(`${name} <ids...>`)
      .description(description)
      .action(async (ids: string[]) => {
        const client = await connect();
        await runForEach(ids, review.opts(), async (id) => {
          // A sync may have changed it since it was listed, so it is shown once more.
          const { body, revision } = await client.call('memories.get', { id });
          const settled = await client.call('memories.settle', { id, keep, ifRevision: revision });
          return {
            data: { id, ...settled },
            text: `${done} ${id}:\n${indented(body)}\nTo take it back: dreamd undo ${settled.change}`,
          };
        });
      });
  }
}
