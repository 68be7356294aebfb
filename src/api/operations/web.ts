import { z } from 'zod';
import { operation } from '../operation.js';
import { webLearnedOperations } from './web-learned.js';
import { webMemoryOperations } from './web-memories.js';
import { webSessionOperations } from './web-sessions.js';

export const webOperations = [
  operation({
    name: 'web.state',
    methods: ['GET'],
    path: '/v1/web/state',
    summary: 'What the web page polls: whether anything has changed, and what waits for a person',
    input: z.strictObject({}),
    output: z.object({
      stamp: z.string().describe('Changes when notes, sessions or dreams do.'),
      budget: z.int().describe('The setting `context.budget`.'),
      notesToReview: z.int(),
      dreamsToReview: z.int(),
    }),
    handle: ({ overview }) => overview.state(),
  }),
  operation({
    name: 'web.activity',
    methods: ['GET'],
    path: '/v1/web/activity',
    summary: 'Memory size, recalls and token spend by day, in UTC and oldest first',
    input: z.strictObject({ days: z.int().min(1).max(366).default(30) }),
    output: z.object({
      days: z.array(
        z.object({
          day: z.string(),
          memories: z.int().describe('Notes at the end of the day, with those that wait for review.'),
          bytes: z.int().describe('Of their files.'),
          recalls: z.int().describe('Contexts, searches and reads. Those of the web page do not count.'),
          tokens: z.int().describe('Counted against `model.dailyTokens`.'),
        }),
      ),
    }),
    handle: ({ overview }, { days }) => ({ days: overview.activity(days) }),
  }),
  ...webLearnedOperations,
  ...webMemoryOperations,
  ...webSessionOperations,
] as const;
