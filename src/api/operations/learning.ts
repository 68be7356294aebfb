import { z } from 'zod';
import { REVIEW_KINDS } from '../../learn/review.js';
import { sliceOf } from '../../services/paging.js';
import { CHOICES } from '../../sync/review.js';
import { idField, operation, readScopeFields } from '../operation.js';
import { sliceFields, sliceSchema } from '../paging.js';
import { memory, memoryView, revisionField } from './memory-view.js';

const reviewItem = z
  .object({
    kind: z
      .enum(REVIEW_KINDS)
      .describe(
        '`pair`: two served notes that may be at odds. `repeated`: an agent had it, and the person had to say it again. `unconfirmed`: learned by older rules, and still served.',
      ),
    memory,
    other: memory.nullable().describe('The note that it conflicts with, or may replace.'),
  })
  .meta({ id: 'ReviewItem' });

export const learningOperations = [
  operation({
    name: 'review.list',
    methods: ['GET'],
    path: '/v1/review',
    summary: 'What waits for a person, best first: conflicts, doubtful pairs, team notes and suggestions',
    input: z.strictObject({ ...readScopeFields, limit: z.int().min(1).optional(), offset: sliceFields.offset }),
    output: sliceSchema(reviewItem),
    async handle({ review }, { limit, offset, ...scope }) {
      const items = await review.list(scope);
      return sliceOf({ limit: limit ?? items.length + 1, offset }, items, ({ kind, note, other }) => ({
        kind,
        memory: memoryView(note),
        other: other ? memoryView(other) : null,
      }));
    },
  }),
  operation({
    name: 'memories.settle',
    methods: ['POST'],
    path: '/v1/memories/{id}/settle',
    summary: 'Decide on a note that waits for review',
    input: z.strictObject({
      ...idField,
      ...revisionField,
      ifOtherRevision: z.int().optional().describe('Refuse with 409 unless this is the revision of the other note.'),
      keep: z
        .enum(CHOICES)
        .describe(
          '`this` serves it in place of the other note, if there is one. `other` forgets it. `both` serves both.',
        ),
    }),
    output: z.object({ kept: z.array(z.string()), change: z.string().nullable() }),
    handle: ({ review }, decision) => review.settle(decision),
  }),
  operation({
    name: 'backlog.estimate',
    methods: ['GET'],
    path: '/v1/backlog',
    summary: 'What a model would take to read the past sessions that only rules have read, and a day of work',
    input: z.strictObject({}),
    output: z.object({
      sessions: z.int(),
      tokens: z.int(),
      tokensPerDay: z.int().describe('For a day with sessions, dreams included, going by the last month.'),
    }),
    handle: ({ backlog }) => backlog.estimate(),
  }),
  operation({
    name: 'backlog.read',
    methods: ['POST'],
    path: '/v1/backlog',
    summary: 'Have the model read those sessions in the background, newest first, under the daily cap',
    input: z.strictObject({}),
    output: z.object({ sessions: z.int().describe('How many were added to the backlog.') }),
    handle: ({ backlog }) => ({ sessions: backlog.read() }),
  }),
] as const;
