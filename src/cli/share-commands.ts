import type { Command } from 'commander';
import { DreamdError } from '../util/errors.js';
import type { Memory } from './memory-text.js';
import { connect, type JsonOption, runForEach, withJson } from './terminal.js';

function obstacleToSharing({ project, subagent, type, state, sharedBy }: Memory): string | undefined {
  if (project === null) return 'applies to all projects';
  if (subagent !== null) return "is a sub-agent's";
  if (type === 'user') return 'describes you';
  if (state === 'pending') return 'waits for review';
  return sharedBy === null ? undefined : `was shared by ${sharedBy}`;
}

function assertShareable(memory: Memory): void {
  const { id } = memory;
  const obstacle = obstacleToSharing(memory);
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
        await runForEach(ids, options, async (id) => {
          const memory = await client.call('memories.get', { id });
          if (shared || memory.sharedBy !== null) assertShareable(memory);
          return { data: await client.call('memories.update', { id, shared }), text: `${id} ${outcome}.` };
        });
      },
    );
  }
}
