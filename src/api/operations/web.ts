import { z } from 'zod';
import { reviewItems } from '../../learn/review.js';
import { operation } from '../operation.js';
import { activityByDay } from '../web-activity.js';
import { webLearnedOperations } from './web-learned.js';
import { webMemoryOperations } from './web-memories.js';
import { webSessionOperations } from './web-sessions.js';

const PROGRESS = `SELECT (SELECT max(pk) FROM messages), (SELECT max(pk) FROM receipts), (SELECT count(*) FROM sessions),
  (SELECT count(*) || '.' || total(leased + attempts) FROM jobs), (SELECT max(pk) FROM dreams),
  (SELECT count(*) FROM dreams WHERE status IN ('pending', 'running'))`;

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
    async handle({ db, store, settings }) {
      const notesToReview = (await reviewItems(store, undefined)).length;
      const dreamsToReview = db.value<number>("SELECT count(*) FROM dreams WHERE outcome = 'proposed'") ?? 0;
      return {
        stamp: [store.catalog.version, dreamsToReview, ...Object.values(db.get<object>(PROGRESS) ?? {})].join('-'),
        budget: settings['context.budget'],
        notesToReview,
        dreamsToReview,
      };
    },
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
    handle: (parts, { days }) => ({ days: activityByDay(parts, days) }),
  }),
  ...webLearnedOperations,
  ...webMemoryOperations,
  ...webSessionOperations,
] as const;
