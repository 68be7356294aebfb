import { z } from 'zod';
import type { Bytes } from '../ingest/compression.js';
import { memoize } from '../util/collections.js';
import { asObject, type JsonObject } from '../util/json.js';
import { validate } from '../util/validate.js';
import type { Operation, Route } from './operation.js';

/** One call of an operation, over any protocol. */
export interface Call {
  name: string;
  params: JsonObject;
  /** Of an HTTP request. They win over `params`, and the path wins over the query. */
  query?: JsonObject | undefined;
  pathParams?: JsonObject | undefined;
  /** It comes from the web page, so its reads do not count as recalls. */
  isBrowsing?: boolean | undefined;
}

/** All operations, whichever thread runs them. */
export interface Api {
  routes: Route[];
  call(call: Call, upload?: Bytes): Promise<unknown>;
}

export const routeOf = ({ name, methods, path, status, takesFile, bodyLimit }: Route): Route => ({
  name,
  methods,
  path,
  status,
  takesFile,
  bodyLimit,
});

/** Checks the input, runs the operation, and returns only what its output schema names. */
export async function invoke<Uses>(
  operation: Operation<Uses>,
  services: Uses,
  { params, query, pathParams }: Call,
  upload?: Bytes,
): Promise<unknown> {
  const given = { ...params, ...(query && typedQuery(operation, query)), ...pathParams };
  const names = Object.keys(operation.input.shape);
  const input = validate(operation.input, given, `${operation.name} takes ${names.join(', ') || 'no parameters'}.`);
  return operation.output.parse(await operation.handle(services, input, upload));
}

const inputSchemaOf = memoize((operation: Operation) => z.toJSONSchema(operation.input, { io: 'input' }));

const FLAGS: Record<string, boolean> = { true: true, 1: true, false: false, 0: false };

/** Gives the strings of a query the types that the operation expects. What does not convert is left for validation to name. */
function typedQuery(operation: Operation, query: JsonObject): JsonObject {
  const { properties } = inputSchemaOf(operation);
  const entries = Object.entries(query).map(([name, value]): [string, unknown] => {
    const { type } = asObject(properties?.[name]);
    if (typeof value !== 'string') return [name, value];
    if (type === 'integer' && /^-?\d+(\.\d+)?$/.test(value)) return [name, Number(value)];
    if (type === 'boolean' && Object.hasOwn(FLAGS, value)) return [name, FLAGS[value]];
    return [name, type === 'array' ? [value] : value];
  });
  return Object.fromEntries(entries);
}
