import { z } from 'zod';
import type { Bytes } from '../ingest/decode.js';
import { folderSchema, nameSchema, validate } from '../util/validate.js';

import type { Services } from './services.js';

export type Method = 'GET' | 'POST' | 'PATCH' | 'DELETE';

export interface Operation<Input extends z.ZodObject = z.ZodObject, Output extends z.ZodType = z.ZodType> {
  /** The JSON-RPC method. */
  name: string;
  methods: Method[];
  /** With `{name}` for each input that is part of the path. */
  path: string;
  summary: string;
  input: Input;
  output: Output;
  /** The HTTP status of a success, if not 200. */
  status?: 201 | 202;
  /** Over HTTP the body is a file, which `handle` gets as `upload`, and the input is the query. */
  takesFile?: boolean;
  /** The most bytes that its body may have, if not the usual limit. */
  bodyLimit?: number;
  handle(parts: Services, input: z.output<Input>, upload?: Bytes): z.input<Output> | Promise<z.input<Output>>;
}

export const operation = <const Name extends string, Input extends z.ZodObject, Output extends z.ZodType>(
  definition: Operation<Input, Output> & { name: Name },
): Operation<Input, Output> & { name: Name } => definition;

/** Checks the input, runs the operation, and returns only what its output schema names. */
export async function invoke(operation: Operation, parts: Services, given: unknown, upload?: Bytes): Promise<unknown> {
  const names = Object.keys(operation.input.shape);
  const input = validate(operation.input, given, `${operation.name} takes ${names.join(', ') || 'no parameters'}.`);
  return operation.output.parse(await operation.handle(parts, input, upload));
}

export const idField = { id: z.string().min(1) };

export const scopeFields = {
  project: nameSchema.optional().describe('The project. Wins over `cwd`.'),
  cwd: folderSchema.optional().describe('A folder from which to find the project.'),
  subagent: nameSchema.optional().describe('A sub-agent, which has notes of its own.'),
};

export const readScopeFields = {
  ...scopeFields,
  only: z.enum(['project', 'user']).optional().describe("Only the project's notes, or only the user's."),
};
