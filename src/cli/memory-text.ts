import type { InputOf, OutputOf } from '../api/operations/index.js';
import type { Client } from '../client/client.js';
import { dayAt } from '../text/dates.js';
import { clip } from '../text/strings.js';

export type Memory = OutputOf<'memories.get'>;

export const scopeLabel = ({ project, subagent }: Memory): string =>
  `${project ? `project ${project}` : 'all projects'}${subagent ? `, sub-agent ${subagent}` : ''}`;

export function memoryLine(memory: Memory): string {
  const flags = [
    memory.project === null && 'everywhere',
    memory.pinned && 'pinned',
    memory.sharedBy ? `from ${memory.sharedBy}` : memory.shared && 'shared',
    memory.state !== 'active' && memory.state,
  ].filter(Boolean);
  const line = `${memory.id}  ${dayAt(memory.saidAt)}  ${memory.type.padEnd(9)}  ${clip(memory.body, 100)}`;
  return flags.length > 0 ? `${line}  [${flags.join(', ')}]` : line;
}

export async function listAll(client: Client, params: InputOf<'memories.list'>): Promise<Memory[]> {
  const items: Memory[] = [];
  let cursor: string | undefined;
  do {
    const page = await client.call('memories.list', { ...params, limit: 1000, cursor });
    items.push(...page.items);
    cursor = page.next ?? undefined;
  } while (cursor);
  return items;
}
