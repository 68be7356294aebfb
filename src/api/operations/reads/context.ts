import { z } from 'zod';
import { AGENTS } from '../../../agents/adapters/index.js';
import { DreamdError } from '../../../util/errors.js';
import { nameSchema } from '../../../util/validate.js';
import { readOperation, readScopeFields } from '../../operation.js';

export const contextOperations = [
  readOperation({
    name: 'context.get',
    methods: ['GET', 'POST'],
    path: '/v1/context',
    summary: 'The text that a session should start with',
    input: z.strictObject({
      ...readScopeFields,
      goal: z
        .string()
        .optional()
        .describe('What the session is about to do. Adds the notes and past messages that match it well.'),
      budget: z.int().min(1).optional().describe('In tokens of four bytes. By default `context.budget`.'),
      maxChars: z.int().min(1).optional(),
      recent: z.int().min(0).max(100).optional().describe('Also say where this many past sessions stopped.'),
      session: nameSchema
        .optional()
        .describe('The session that asks, which is never quoted and is not one of the recent ones.'),
      agent: nameSchema.optional().describe('The program that asks. All agents get the same text.'),
      as: z
        .enum(AGENTS)
        .optional()
        .describe("Exactly what this agent's hook would give a new session. It takes only a scope."),
      format: z.enum(['json', 'text']).optional().describe('Over HTTP, `text` answers with the text alone.'),
    }),
    output: z.object({
      text: z.string(),
      tokens: z.int(),
      included: z.array(z.string()),
      omittedCount: z.int(),
      omitted: z.array(z.object({ id: z.string(), reason: z.string() })).describe('The first 100.'),
    }),
    handle({ recall }, input) {
      if (!input.as) return recall.context(input);
      const other = (['goal', 'budget', 'maxChars', 'recent', 'only'] as const).find(
        (name) => input[name] !== undefined,
      );
      if (other)
        throw new DreamdError(
          'invalid_request',
          `\`as\` cannot go with \`${other}\`.`,
          'A hook has no such setting. Leave one out.',
        );
      return recall.contextAs(input.as, input);
    },
  }),
] as const;
