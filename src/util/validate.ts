import { z } from 'zod';
import { DreamdError } from './errors.js';
import { readTime } from './time.js';

/** A name that a caller chooses: a session, project or sub-agent. Any text will do, since none is used as a path. */
export const nameSchema = z
  .string()
  .max(512)
  .regex(/\S/, 'must not be empty')
  .refine((value) => value.isWellFormed() && !/\p{Cc}/u.test(value), 'must not hold control characters');

export const folderSchema = z
  .string()
  .max(4096)
  .regex(/^(?:[/\\]|[A-Za-z]:[/\\])[^\0]*$/, 'must be an absolute path');

export const timeSchema = z.string().refine((value) => readTime(value) !== undefined, 'must be an ISO 8601 time');

export function validate<Schema extends z.ZodType>(schema: Schema, value: unknown, hint: string): z.output<Schema> {
  const result = schema.safeParse(value, {
    error: (issue) => (issue.input === undefined ? 'is required' : undefined),
  });
  if (result.success) return result.data;
  const causes = result.error.issues
    .slice(0, 5)
    .map(({ path, message }) => (path.length ? `${z.core.toDotPath(path)}: ${message}` : message));
  throw new DreamdError('invalid_request', `${causes.join('; ')}.`, hint);
}
