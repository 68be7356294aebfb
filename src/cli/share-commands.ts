import type { Command } from 'commander';
import { DreamdError } from '../util/errors.js';
import type { Memory } from './memory-text.js';
import { connect, forEach, type JsonOption, withJson } from './terminal.js';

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

export function addShareCommands(program: Command): void {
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
