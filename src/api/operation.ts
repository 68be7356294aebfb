import { z } from 'zod';
import type { Bytes } from '../ingest/decode.js';
import { folderSchema, nameSchema } from '../util/validate.js';
import type { ReadServices } from './read-services.js';
import type { WriterServices } from './writer-services.js';

export type Method = 'GET' | 'POST' | 'PATCH' | 'DELETE';

/** What the HTTP server needs to know of an operation. It is plain data, so the writer thread can send its own. */
export interface Route {
  /** The JSON-RPC method. */
  name: string;
  methods: Method[];
  /** With `{name}` for each input that is part of the path. */
  path: string;
  /** The HTTP status of a success, if not 200. */
  status?: 201 | 202 | undefined;
  /** Over HTTP the body is a file, which `handle` gets as `upload`, and the input is the query. */
  takesFile?: boolean | undefined;
  /** The most bytes that its body may have, if not the usual limit. */
  bodyLimit?: number | undefined;
}

/** `Uses` is the services of the thread on which it runs. */
export interface Operation<Uses = never, Input extends z.ZodObject = z.ZodObject, Output extends z.ZodType = z.ZodType>
  extends Route {
  summary: string;
  input: Input;
  output: Output;
  /** It may occupy the writer for long. See `BulkWork`. */
  isBulk?: boolean;
  handle(services: Uses, input: z.output<Input>, upload?: Bytes): z.input<Output> | Promise<z.input<Output>>;
}

const operationWith =
  <Uses>() =>
  <const Name extends string, Input extends z.ZodObject, Output extends z.ZodType>(
    definition: Operation<Uses, Input, Output> & { name: Name },
  ): Operation<Uses, Input, Output> & { name: Name } =>
    definition;

/** Defines an operation that runs on the writer thread. */
export const operation = operationWith<WriterServices>();

/** Defines an operation that agents wait for, and that therefore runs on the serving thread. It cannot write. */
export const readOperation = operationWith<ReadServices>();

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
