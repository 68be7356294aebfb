import { z } from 'zod';
import { operation } from '../operation.js';

export const upkeepOperations = [
  operation({
    name: 'retention.run',
    methods: ['POST'],
    path: '/v1/retention/run',
    summary: 'Remove now what the retention settings no longer keep. This cannot be undone',
    input: z.strictObject({}),
    output: z.object({ messages: z.int(), toolResults: z.int() }),
    handle: ({ upkeep }) => upkeep.expire(),
  }),
] as const;
