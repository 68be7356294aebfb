import { z } from 'zod';
import { adapterFor } from '../../../agents/adapters/index.js';
import { folderSchema, nameSchema } from '../../../util/validate.js';
import { readOperation } from '../../operation.js';

export const hookOperations = [
  readOperation({
    name: 'hooks.event',
    methods: ['POST'],
    path: '/v1/hooks',
    summary: "Tell the daemon of an agent's hook event. It reads the spool, and answers with the text to inject",
    input: z.strictObject({
      agent: nameSchema,
      event: z.string(),
      cwd: folderSchema,
      session: nameSchema.optional(),
      subagent: nameSchema.optional(),
      subagentId: nameSchema.optional().describe('Tells one running sub-agent from another.'),
      prompt: z.string().optional(),
      source: z.string().optional().describe('Why a session starts. With `resume`, it gets only what has changed.'),
      tool: z
        .strictObject({
          name: z.string(),
          input: z.record(z.string(), z.unknown()),
          result: z.unknown().optional().describe("As the agent gave it. On an event for failures, the error's text."),
        })
        .optional()
        .describe('The call that has just ended.'),
    }),
    output: z.object({
      context: z.string(),
      reply: z
        .record(z.string(), z.unknown())
        .optional()
        .describe('What to print, for an agent that does not read `hookSpecificOutput`.'),
    }),
    async handle({ hooks }, event) {
      const context = await hooks.handle(event);
      return { context, reply: context ? adapterFor(event.agent).reply?.(context) : undefined };
    },
  }),
] as const;
