import { z } from 'zod';
import { CHOICES, settle } from '../../sync/review.js';
import { idField, operation } from '../operation.js';
import { current } from './memory-view.js';

export const syncOperations = [
  operation({
    name: 'memories.settle',
    methods: ['POST'],
    path: '/v1/memories/{id}/settle',
    summary: 'Decide on a note that waits for review',
    input: z.strictObject({
      ...idField,
      keep: z
        .enum(CHOICES)
        .describe('`this` puts its words in the note that it conflicts with, `other` forgets it, `both` serves both.'),
    }),
    output: z.object({ kept: z.array(z.string()), change: z.string().nullable() }),
    handle: (parts, { id, keep }) => settle(parts.store, current(parts, id), keep),
  }),
] as const;
