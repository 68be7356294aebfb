import type { z } from 'zod';
import type { Operation } from '../operation.js';
import { READ_OPERATIONS, type ReadOperation } from './reads/index.js';
import { WRITER_OPERATIONS, type WriterOperation } from './writer.js';

/** The HTTP routes, the JSON-RPC methods, the MCP tools, the client's types and openapi.yaml all come from these. */
export const OPERATIONS: readonly Operation[] = [...READ_OPERATIONS, ...WRITER_OPERATIONS];

export type OperationName = (ReadOperation | WriterOperation)['name'];
type Named<Name extends OperationName> = Extract<ReadOperation | WriterOperation, { name: Name }>;
export type InputOf<Name extends OperationName> = z.input<Named<Name>['input']>;
export type OutputOf<Name extends OperationName> = z.output<Named<Name>['output']> &
  ('project' extends keyof InputOf<Name> ? { warning?: string } : unknown);
