import type { MemoryCommand } from '../agents/memory-tool.js';
import type { InputOf } from '../api/operations/index.js';
import type { Client } from './client.js';

export type { InputOf, OperationName, OutputOf } from '../api/operations/index.js';
export { DreamdError, type ErrorCode } from '../util/errors.js';
export { Client, type ConnectOptions, connect, type FitResult } from './client.js';

export type MemoryToolHandlers = Record<MemoryCommand['command'], (input: MemoryCommand) => Promise<string>>;

/**
 * A backend for Anthropic's memory tool, to pass to the SDK's `betaMemoryTool`. The model sees this scope alone.
 * A refused command throws, which the SDK's tool runner hands to the model as an error.
 */
export function memoryToolHandlers(
  client: Client,
  scope: Omit<InputOf<'memoryTool.run'>, 'input'>,
): MemoryToolHandlers {
  const run = async (input: MemoryCommand): Promise<string> =>
    (await client.call('memoryTool.run', { ...scope, input })).text;
  return { view: run, create: run, str_replace: run, insert: run, delete: run, rename: run };
}
