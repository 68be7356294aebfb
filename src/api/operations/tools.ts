import { z } from 'zod';
import { memoryCommand } from '../../agents/memory-tool.js';
import { operation, scopeFields } from '../operation.js';
import { toolAnswer, toolRoute } from '../tool-route.js';
import { TOOLS } from '../tools.js';

const MAX_QUOTE_CHARS = 2000;

export const toolOperations = [
  operation({
    ...toolRoute('remember'),
    input: z.strictObject({
      ...TOOLS.remember.input.shape,
      quote: z.string().max(MAX_QUOTE_CHARS).optional(),
      ...scopeFields,
    }),
    output: toolAnswer.extend({ id: z.string().nullable() }),
    handle: ({ agentWrites }, input) => agentWrites.remember(input),
  }),
  operation({
    ...toolRoute('forget'),
    input: z.strictObject({ ...TOOLS.forget.input.shape, ...scopeFields }),
    output: toolAnswer,
    handle: ({ agentWrites }, input) => ({ text: agentWrites.forget(input) }),
  }),
  operation({
    name: 'memoryTool.run',
    methods: ['POST'],
    path: '/v1/memory-tool',
    summary: "Run one command of Anthropic's memory tool, within one scope",
    input: z.strictObject({ ...scopeFields, input: memoryCommand.describe('The input of the tool call.') }),
    output: toolAnswer,
    handle: ({ agentWrites }, { input, ...scope }) => ({ text: agentWrites.runMemoryTool(scope, input) }),
  }),
] as const;
