import { z } from 'zod';
import { readOperation, scopeFields } from '../../operation.js';
import { toolAnswer, toolRoute } from '../../tool-route.js';
import { TOOLS } from '../../tools.js';

export const readToolOperations = [
  readOperation({
    ...toolRoute('context'),
    input: z.strictObject({ ...TOOLS.context.input.shape, ...scopeFields }),
    output: toolAnswer,
    handle: async ({ agentReads }, input) => ({ text: await agentReads.context(input) }),
  }),
  readOperation({
    ...toolRoute('search'),
    input: z.strictObject({ ...TOOLS.search.input.shape, ...scopeFields }),
    output: toolAnswer,
    handle: async ({ agentReads }, input) => ({ text: await agentReads.search(input) }),
  }),
  readOperation({
    ...toolRoute('read'),
    input: z.strictObject({ ...TOOLS.read.input.shape, ...scopeFields }),
    output: toolAnswer,
    handle: ({ agentReads }, input) => ({ text: agentReads.read(input) }),
  }),
] as const;
