import { z } from 'zod';
import { operation } from '../operation.js';

export const maintenanceOperations = [
  operation({
    name: 'retention.run',
    methods: ['POST'],
    path: '/v1/retention/run',
    summary: 'Remove now what the retention settings no longer keep. This cannot be undone',
    isBulk: true,
    input: z.strictObject({}),
    output: z.object({ messages: z.int(), toolResults: z.int() }),
    handle: ({ maintenance }) => maintenance.expire(),
  }),
  operation({
    name: 'search.rebuild',
    methods: ['POST'],
    path: '/v1/search/rebuild',
    summary: 'Build the search index again from the stored messages',
    isBulk: true,
    input: z.strictObject({}),
    output: z.object({ messages: z.int().describe('How many were indexed.') }),
    handle: async ({ maintenance }) => ({ messages: await maintenance.rebuildSearchIndex() }),
  }),
] as const;
