import type { Command } from 'commander';
import { DreamdError } from '../base/errors.js';
import type { Client } from '../client/client.js';
import { listAll, type Memory, placeOf } from './memory-text.js';
import { connect, type JsonOption, print, withJson } from './terminal.js';

const indented = (text: string): string => text.replace(/^/gm, '    ');

async function otherVersionOf(client: Client, { conflictsWith }: Memory): Promise<string[]> {
  if (conflictsWith === null) return [];
  try {
    const other = await client.call('memories.get', { id: conflictsWith });
    return [`  It conflicts with ${other.id}, which says:`, indented(other.body)];
  } catch (error) {
    if (!(error instanceof DreamdError)) throw error;
    return [
      `  It is an edit of ${conflictsWith}, which ${error.code === 'not_found' ? 'was forgotten' : 'is broken'}.`,
    ];
  }
}

/** In full, with its labels: all that an agent would get to see. */
async function reviewLines(client: Client, memory: Memory): Promise<string[]> {
  const labels = [memory.name, memory.description].filter(
    (label) => !memory.body.replace(/\s+/g, ' ').includes(label.replace(/…$/, '')),
  );
  return [
    `${memory.id}  ${memory.type} note for ${placeOf(memory)}, ${memory.sharedBy ? `shared by ${memory.sharedBy}` : 'set aside by sync'}`,
    ...labels.map((label) => `  Label: ${label}`),
    indented(memory.body),
    ...(await otherVersionOf(client, memory)),
    '',
  ];
}

function addReview(program: Command): void {
  const review = withJson(program.command('review').description('show the team notes and conflicts that wait for you'));
  review.action(async (options: JsonOption) => {
    const client = await connect();
    const items = await listAll(client, { state: 'pending' });
    const lines: string[] = [];
    for (const memory of items) lines.push(...(await reviewLines(client, memory)));
    print(options, { items, next: null }, () =>
      items.length > 0
        ? [...lines, 'Next: "dreamd review accept <id>", "reject <id>", or in a conflict "keep-both <id>"']
        : ['Nothing waits for review.'],
    );
  });
  const actions = [
    ['accept', 'this', 'Accepted', 'serve it, in place of the note that it conflicts with'],
    ['reject', 'other', 'Rejected', 'forget it'],
    ['keep-both', 'both', 'Kept', 'serve it beside the note that it conflicts with'],
  ] as const;
  for (const [name, keep, done, description] of actions) {
    review
      .command(`${name} <ids...>`)
      .description(description)
      .action(async (ids: string[]) => {
        const client = await connect();
        await forEach(ids, review.opts(), async (id) => {
          // A sync may have changed it since it was listed, so it is shown once more.
          const { body, revision } = await client.call('memories.get', { id });
          const settled = await client.call('memories.settle', { id, keep, ifRevision: revision });
          return [
            { id, ...settled },
            `${done} ${id}:\n${indented(body)}\nTo take it back: dreamd undo ${settled.change}`,
          ];
        });
      });
  }
}

/** What was done is printed also when a later id fails. */
async function forEach(
  ids: string[],
  options: JsonOption,
  act: (id: string) => Promise<[unknown, string]>,
): Promise<void> {
  const results: [unknown, string][] = [];
  try {
    for (const id of ids) results.push(await act(id));
  } finally {
    if (results.length > 0)
      print(options, { items: results.map(([item]) => item), next: null }, () => results.map(([, line]) => line));
  }
}

function assertShareable({ id, project, subagent, type, state, sharedBy }: Memory): void {
  const obstacle =
    (project === null && 'applies to all projects') ||
    (subagent !== null && "is a sub-agent's") ||
    (type === 'user' && 'describes you') ||
    (state === 'pending' && 'waits for review') ||
    (sharedBy !== null && `was shared by ${sharedBy}`);
  if (obstacle)
    throw new DreamdError('invalid_request', `Memory ${id} ${obstacle}.`, 'Only your own project notes go to a team.');
}

export function addReviewCommands(program: Command): void {
  addReview(program);
  const commands = [
    ['share', true, "mark project notes for the project's team", 'is shared, and goes to the team with the next sync'],
    ['unshare', false, 'withdraw notes from the team', 'is private, and is withdrawn with the next sync'],
  ] as const;
  for (const [name, shared, description, outcome] of commands) {
    withJson(program.command(`${name} <ids...>`).description(description)).action(
      async (ids: string[], options: JsonOption) => {
        const client = await connect();
        await forEach(ids, options, async (id) => {
          const memory = await client.call('memories.get', { id });
          if (shared || memory.sharedBy !== null) assertShareable(memory);
          return [await client.call('memories.update', { id, shared }), `${id} ${outcome}.`];
        });
      },
    );
  }
}
